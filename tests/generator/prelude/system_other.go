//go:build !linux

package main

import "unsafe"

const uname = 0

//go:uintptrescapes
func systemCall(_, buffer, _, _ uintptr) { copy((*[400]byte)(unsafe.Pointer(buffer))[:], "Linux") }
