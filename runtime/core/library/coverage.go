// What a program built with -cover registers, for internal/coverage/cfile to write out.

package runtime

import (
	"internal/coverage/rtcov"
	"internal/runtime/exithook"
	"unsafe"
)

var coverageCounters []rtcov.CovCounterBlob

// addCoverage is the first initializer of each covered package. It returns the package's number.
//
//go:linkname addCoverage
func addCoverage(path string, meta []byte, hash string, mode uint8, counters [][]uint32) uint32 {
	const noFixedNumber, perBlock = -1, 1
	for _, ofFunction := range counters {
		coverageCounters = append(coverageCounters, rtcov.CovCounterBlob{Counters: &ofFunction[0], Len: uint64(len(ofFunction))})
	}
	return rtcov.AddMeta(unsafe.Pointer(&meta[0]), uint32(len(meta)), [16]byte([]byte(hash)), path, noFixedNumber, mode, perBlock)
}

//go:linkname listCoverageCounters internal/coverage/cfile.getCovCounterList
func listCoverageCounters() []rtcov.CovCounterBlob { return coverageCounters }

// runExitHooks is nil in a program that has none, which therefore does not carry their code.
var runExitHooks func(status int)

//go:linkname enableExitHooks
func enableExitHooks() {
	exithook.Gosched = Gosched
	exithook.Goid = func() uint64 { return getg().id }
	exithook.Throw = throw
	runExitHooks = exithook.Run
}
