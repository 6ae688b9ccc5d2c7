// Package runtime is Goral's runtime. It has the API of the standard package of that name.
//
// Three records carry the scheduler: a g is a goroutine, an m is a thread, and a p is the right to run Go
// code, of which there are GOMAXPROCS. Any call may move the caller's stack, and may also stop the caller and
// continue it on another thread unless m.locks is positive. Nothing else interrupts a function of this
// package, but its copy inlined in another package has no such protection.
package runtime
