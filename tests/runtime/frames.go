// What Callers reports, where calls are inlined and where a panic is under way.
package main

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
)

// site returns the PC of the call in its caller's caller.
//
//go:noinline
func site() uintptr {
	var pcs [1]uintptr
	runtime.Callers(3, pcs[:])
	return pcs[0]
}

func either(first bool) uintptr {
	if first {
		return site()
	}
	return site()
}

//go:noinline
func twice(first bool) (uintptr, uintptr) { return either(first), either(first) }

func describe(pc uintptr) string {
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	f := runtime.FuncForPC(pc - 1)
	_, line := f.FileLine(pc - 1)
	return fmt.Sprint(frame.Function, " ", frame.Line, " ", f.Name(), " ", line, " ", f.Entry() == frame.Entry)
}

func square(n int) int { return n * n }

func startsInlined(n int) int { return square(n) }

// chain prints the frames between a deferred call and try.
func chain() {
	recover()
	pcs := make([]uintptr, 20)
	var names []string
	for frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs)]); ; {
		frame, _ := frames.Next()
		if frame.Function == "main.try" {
			break
		}
		names = append(names, frame.Function)
	}
	fmt.Println(strings.Join(names, " "))
}

//go:noinline
func try(f func()) {
	defer chain()
	f()
}

type value struct{ n int }
type outer struct{ *value }
type getter interface{ get() int }

func (v value) get() int { return v.n }

var (
	none    *value
	far     *[1 << 20]int
	zero    int
	nothing getter
)

func main() {
	a, b := twice(true)
	c, d := twice(false)
	fmt.Println(a == c, b == d, a == b)
	fmt.Println(describe(a))
	start := reflect.ValueOf(startsInlined).Pointer()
	frame, _ := runtime.CallersFrames([]uintptr{start}).Next()
	_, line := runtime.FuncForPC(start).FileLine(start)
	fmt.Println(runtime.FuncForPC(start).Name(), line, frame.Function, frame.Line)
	fmt.Println(runtime.FuncForPC(1<<31-1) == nil, runtime.FuncForPC(^uintptr(0)) == nil)

	try(func() { zero = none.n })
	try(func() { zero = far[1<<19] })
	try(func() { zero = nothing.get() })
	try(func() { zero = 1 / zero })
	try(func() { zero = 1 << (zero - 1) })
	try(func() { zero = make([]int, zero)[zero] })
	try(func() { zero = nothing.(value).n })
	nothing = none
	try(func() { zero = nothing.get() })
	nothing = outer{}
	try(func() { zero = nothing.get() })
}
