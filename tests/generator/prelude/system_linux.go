package main

import (
	"syscall"
	_ "unsafe"
)

// This system call fills a buffer of at most 400 bytes, which then starts with "Linux".
const uname = syscall.SYS_UNAME

//go:linkname systemCall syscall.Syscall
func systemCall(number, a, b, c uintptr) (uintptr, uintptr, syscall.Errno)
