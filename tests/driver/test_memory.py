"""What the heap takes from the system, and when it gives it back."""

import unittest
from pathlib import Path

from harness import TreeTest, goral_only

PROLOGUE = """package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

var _, _, _, _, _ = runtime.GC, debug.FreeOSMemory, syscall.Mmap, time.Sleep, unsafe.Pointer(nil)

var kept [][]byte

// allocate writes to every stride-th byte of each buffer.
func allocate(mebibytes, size, stride int) {
	for range mebibytes << 20 / size {
		b := make([]byte, size)
		for i := 0; i < size; i += stride {
			b[i] = 1
		}
		kept = append(kept, b)
	}
}

func status(key string) (mebibytes int) {
	text, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(text), key+":")
	fmt.Sscan(rest, &mebibytes)
	return mebibytes >> 10
}

// mayBeHuge returns the size of the mappings that ask for huge pages.
func mayBeHuge() (mebibytes int) {
	text, _ := os.ReadFile("/proc/self/smaps")
	size := 0
	for line := range strings.Lines(string(text)) {
		fmt.Sscanf(line, "Size: %d", &size)
		if strings.HasPrefix(line, "VmFlags:") && strings.Contains(line, " hg") {
			mebibytes += size >> 10
		}
	}
	return mebibytes
}
"""

needs_huge_pages = unittest.skipUnless(Path("/sys/kernel/mm/transparent_hugepage").exists(), "the kernel has none")


@goral_only
class MemoryTest(TreeTest):
    def numbers(self, body, declarations="", **env):
        self.write({"main.go": f"{PROLOGUE}\n{declarations}\nfunc main() {{\n{body}\n}}\n"})
        return [int(word) for word in self.ok("run", "main.go", **env).split()]

    def test_untouched_memory_is_not_resident_even_after_dense_memory(self):
        dense, *sparse = self.numbers("""
            allocate(32, 1024, 512)
            println(status("VmRSS"))
            for _, size := range []int{32 << 10, 1 << 20, 256 << 20} {
                before := status("VmRSS")
                allocate(256, size, min(size, 4<<20))
                println(status("VmRSS") - before)
            }""")
        self.assertGreaterEqual(dense, 32)
        for growth, touched in zip(sparse, (32, 1, 1), strict=True):
            self.assertLess(growth, touched + 12)

    @needs_huge_pages
    def test_dense_memory_has_huge_pages_until_part_of_it_is_released(self):
        dense, released, resident = self.numbers("""
            allocate(64, 16<<10, 512)
            println(mayBeHuge())
            for i := range kept {
                if i%64 != 0 {
                    kept[i] = nil
                }
            }
            debug.FreeOSMemory()
            println(mayBeHuge(), status("VmRSS"))""")
        self.assertGreater(dense, 48)
        self.assertEqual(released, 0)
        self.assertLess(resident, 16)

    @needs_huge_pages
    def test_a_large_object_may_have_huge_pages_once_it_has_been_filled(self):
        before, after = self.numbers("""
            allocate(32, 32<<20, 512)
            println(mayBeHuge())
            runtime.GC()
            println(mayBeHuge())""", GOGC="off")
        self.assertEqual(before, 0)
        self.assertGreaterEqual(after, 28)

    def test_the_limit_holds_when_free_pages_are_scattered(self):
        for size, keep_every in (32 << 10, 64), (8 << 10, 4):
            with self.subTest(size=size):
                peak, = self.numbers(f"""
                    allocate(85, {size}, 512)
                    for i := range kept {{
                        if i%{keep_every} != 0 {{
                            kept[i] = nil
                        }}
                    }}
                    allocate(64, 64<<20, 512)
                    println(status("VmHWM"))""", GOMEMLIMIT="100MiB")
                self.assertLess(peak, 110)

    def test_the_heap_goes_around_a_mapping_of_the_program(self):
        self.assertEqual(self.numbers("""
            allocate(1, 1<<20, 512)
            var foreign []*byte
            for _, distance := range []uintptr{9 << 20, 10 << 20, 40 << 20} {
                want := (uintptr(unsafe.Pointer(&kept[0][0])) + distance) &^ 0xffff
                got, _, _ := syscall.Syscall6(syscall.SYS_MMAP, want, 4096, syscall.PROT_READ|syscall.PROT_WRITE,
                    syscall.MAP_PRIVATE|syscall.MAP_ANON, ^uintptr(0), 0)
                foreign = append(foreign, (*byte)(unsafe.Pointer(got)))
                *foreign[len(foreign)-1] = 7
                println(got - want)
            }
            allocate(20, 4096, 1)
            allocate(32, 32<<20, 1)
            kept = nil
            debug.FreeOSMemory()
            println(*foreign[0], *foreign[1], *foreign[2])"""), [0, 0, 0, 7, 7, 7])

    def test_an_idle_program_runs_its_cleanups(self):
        shorten = "//go:linkname period runtime.collectionPeriod\nvar period int64"
        add = "runtime.AddCleanup(new([64]byte), func(n int) { println(n); os.Exit(0) }, 5)"
        for body in (f"{add}; time.Sleep(time.Hour)",
                     f"{add}; var p [2]int; syscall.Pipe(p[:]); syscall.Read(p[0], make([]byte, 1))",
                     f"go func() {{ {add} }}(); for range 1 << 35 {{ kept = nil }}"):
            with self.subTest(body=body):
                self.assertEqual(self.numbers("period = 50e6; " + body, shorten, GOMAXPROCS="1"), [5])

    def test_zeroing_is_ordered_before_later_stores_on_arm64(self):
        self.write({"main.go": "package main\nvar p *int\nfunc main() { p = new(int) }\n"})
        listing = self.ok("build", "-gcflags=runtime=-S", "main.go", GOOS="linux", GOARCH="arm64")
        for function in "refill", "allocLarge":
            code = listing.split(f"runtime.(*allocCache).{function} size=")[1].split(" size=")[0]
            self.assertRegex(code, r"(?s)stlxr.*ldar ")


if __name__ == "__main__":
    unittest.main()
