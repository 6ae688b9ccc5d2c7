// Bodies for functions that the standard library and golang.org/x/sys/cpu have only in assembly. The processor claims no features here, since only assembly
// could use them. Package internal/vector asks it for the overlay.

package runtime

import _ "unsafe"

//go:linkname cpuid internal/cpu.cpuid
func cpuid(_, _ uint32) (a, b, c, d uint32) { return }

//go:linkname xgetbv internal/cpu.xgetbv
func xgetbv() (a, d uint32) { return }

//go:linkname featureLevel internal/cpu.getGOAMD64level
func featureLevel() int32 { return 1 }

//go:linkname markFIPSOnly crypto/internal/boring/sig.FIPSOnly
func markFIPSOnly() {}

//go:linkname markBoringCrypto crypto/internal/boring/sig.BoringCrypto
func markBoringCrypto() {}

//go:linkname markStandardCrypto crypto/internal/boring/sig.StandardCrypto
func markStandardCrypto() {}

//go:linkname chachaPortableBlock internal/chacha8rand.block_generic
func chachaPortableBlock(seed *[4]uint64, blocks *[32]uint64, counter uint32)

//go:linkname chachaBlock internal/chacha8rand.block
func chachaBlock(seed *[4]uint64, blocks *[32]uint64, counter uint32) {
	chachaPortableBlock(seed, blocks, counter)
}

//go:linkname xsysCPUID golang.org/x/sys/cpu.cpuid
func xsysCPUID(_, _ uint32) (a, b, c, d uint32) { return }

//go:linkname xsysXgetbv golang.org/x/sys/cpu.xgetbv
func xsysXgetbv() (a, d uint32) { return }

//go:linkname xsysIsar0 golang.org/x/sys/cpu.getisar0
func xsysIsar0() uint64 { return 0 }

//go:linkname xsysIsar1 golang.org/x/sys/cpu.getisar1
func xsysIsar1() uint64 { return 0 }

//go:linkname xsysPfr0 golang.org/x/sys/cpu.getpfr0
func xsysPfr0() uint64 { return 0 }

//go:linkname xsysZfr0 golang.org/x/sys/cpu.getzfr0
func xsysZfr0() uint64 { return 0 }
