//go:build linux

// The kernel's code for the clock gets an aligned stack that is not the goroutine's.
package main

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"syscall"
	"time"
	"unsafe"
)

//go:linkname clock runtime.vdsoClockGettime
var clock unsafe.Pointer

// Each gives the caller's SP for the seconds, and 0 for the rest.
var impostors = map[string][]uint32{
	"amd64":   {0x24548d48, 0x16894808, 0x8948c031, 0x90c30846},
	"arm64":   {0x910003e2, 0xa9007c22, 0xd65f03c0},
	"riscv64": {0x0025b023, 0x0005b423, 0x00008067},
	"loong64": {0x29c000a3, 0x29c020a0, 0x4c000020},
}

//go:noinline
func check(code []byte, depth int) bool {
	if depth > 0 {
		return check(code, depth-1) && check(code, 0)
	}
	old := clock
	clock = unsafe.Pointer(&code[0])
	sp := time.Now().Unix()
	clock = old
	distance := sp - int64(uintptr(unsafe.Pointer(&old)))
	return sp%16 == 0 && max(distance, -distance) > 1<<20
}

func main() {
	words, known := impostors[runtime.GOARCH]
	code, _ := syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	binary.Encode(code, binary.LittleEndian, words)
	syscall.Mprotect(code, syscall.PROT_READ|syscall.PROT_EXEC)
	fmt.Println(!known || check(code, 5))
}
