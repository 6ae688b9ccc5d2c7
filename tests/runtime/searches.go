//go:build linux

// A loop that looks for an element finds the first, wherever pages end, and reads no page beyond it: a slice that
// package unsafe has made may be longer than its memory.
package main

import (
	"fmt"
	"os"
	"syscall"
	"unsafe"
)

type element interface{ uint8 | uint16 | uint32 }

//go:noinline
func index[T element](list []T, wanted T) int {
	for i := range list {
		if list[i] == wanted {
			return i
		}
	}
	return -1
}

//go:noinline
func mismatch[T element](a, b []T) int {
	for i := range a {
		if a[i] != b[i] {
			return i
		}
	}
	return -1
}

//go:noinline
func needsEscape(text []byte) int {
	for i, c := range text {
		if c < ' ' || c == '"' || c >= 0x7f {
			return i
		}
	}
	return -1
}

// guarded gives two pages that are followed by one that cannot be read.
func guarded[T element](filling T) []T {
	page := os.Getpagesize()
	bytes, err := syscall.Mmap(-1, 0, 3*page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil || syscall.Mprotect(bytes[2*page:], syscall.PROT_NONE) != nil {
		panic("no guarded memory")
	}
	list := unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), 2*page/int(unsafe.Sizeof(filling)))
	for i := range list {
		list[i] = filling
	}
	return list
}

func overlong[T element](list []T) []T { return unsafe.Slice(&list[0], 1<<20) }

// The filling has all bytes of the wanted value, but in other places.
func try[T element](filling, wanted T) (wrong int) {
	a, b := guarded(filling), guarded(filling)
	for _, end := range []int{len(a) / 2, len(a)} {
		for at := end - 20; at < min(end+20, len(a)); at++ {
			a[at] = wanted
			for distance := range 60 {
				from := a[at-distance:]
				if index(overlong(from), wanted) != distance || index(from[:distance], wanted) != -1 ||
					mismatch(overlong(from), overlong(b[len(b)-1-distance:])) != distance {
					wrong++
				}
			}
			a[at] = filling
		}
	}
	return wrong
}

func main() {
	fmt.Println(try[uint8]('a', 0), try[uint16](0x0102, 0x0201), try[uint32](0x01020304, 0x03040102))
	text, found := guarded[uint8]('a'), 0
	for c := range 256 {
		text[40] = byte(c)
		if at := needsEscape(text[:100]); (at == 40) != (c < ' ' || c == '"' || c >= 0x7f) {
			fmt.Println("wrong for", c, at)
		} else if at >= 0 {
			found++
		}
	}
	fmt.Println(found)
	defer func() { fmt.Println(recover()) }()
	mismatch(text[100:200], text[100:170:170])
}
