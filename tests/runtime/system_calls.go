//go:build linux

// An address in a system call's arguments stays right, whichever call among them moves the stack.
package main

import (
	"syscall"
	"unsafe"
)

var lengths = map[any]uintptr{"word": 4}

//go:noinline
func one() uintptr { return 1 }

//go:noinline
func wrapper(fd int, address uintptr) { syscall.Syscall(syscall.SYS_READ, uintptr(fd), address, 4) }

var reads = []func(fd int) [5]byte{
	func(fd int) (b [5]byte) {
		syscall.Syscall(syscall.SYS_READ, uintptr(fd), uintptr(unsafe.Pointer(&b))+one(), lengths["word"])
		return
	},
	func(fd int) (b [5]byte) {
		syscall.RawSyscall6(syscall.SYS_READ, uintptr(fd), uintptr(unsafe.Pointer(&b[1])), lengths["word"], 0, 0, 0)
		return
	},
	func(fd int) (b [5]byte) {
		defer syscall.Syscall6(syscall.SYS_READ, uintptr(fd), uintptr(unsafe.Pointer(&b[1])), lengths["word"], 0, 0, 0)
		return
	},
	func(fd int) (b [5]byte) {
		wrapper(fd, uintptr(unsafe.Pointer(&b[1])))
		return
	},
	func(fd int) (b [5]byte) {
		syscall.Read(fd, b[1:])
		return
	},
}

//go:noinline
func below(depth int, f func() bool) bool {
	if depth == 0 {
		return f()
	}
	return below(depth-1, f) && depth > 0
}

func main() {
	var pipe [2]int
	syscall.Pipe(pipe[:])
	for _, read := range reads {
		wrong := 0
		for depth := range 300 {
			syscall.Write(pipe[1], []byte("abcd"))
			done := make(chan bool)
			go func() { done <- below(depth, func() bool { return read(pipe[0]) == [5]byte{0, 'a', 'b', 'c', 'd'} }) }()
			if !<-done {
				wrong++
			}
		}
		println("wrong:", wrong)
	}
}
