// Run-time errors have Go's texts, recover works only where the spec says, and frames have their source names.
package main

import (
	"fmt"
	"runtime"
	"strings"
)

type pair struct{ a, b int }

func try(f func()) {
	defer func() { fmt.Println(recover()) }()
	f()
}

func indirect() any { return recover() }

func inner() []uintptr {
	pcs := make([]uintptr, 8)
	return pcs[:runtime.Callers(1, pcs)]
}

func outer() []uintptr { return inner() }

func main() {
	var nilPair *pair
	var value any = "text"
	numbers, index, zero := make([]int, 2, 3), 5, 0
	try(func() { nilPair.b++ })
	try(func() { numbers[index]++ })
	try(func() { numbers[-index]++ })
	try(func() { _ = numbers[:index] })
	try(func() { _ = numbers[index:] })
	try(func() { _ = [3]int(numbers) })
	try(func() { index /= zero })
	try(func() { _ = value.(int) })
	try(func() { _ = value.(error) })
	try(func() { _ = map[any]int{numbers: 1} })
	try(func() { map[int]int(nil)[0] = 1 })
	try(func() { panic(nil) })
	try(func() {
		defer func() { fmt.Println("indirect", indirect()) }()
		panic("direct")
	})
	try(func() {
		defer panic("second")
		panic("first")
	})

	done := make(chan bool)
	go func() {
		defer close(done)
		defer func() { fmt.Println("during Goexit:", recover()) }()
		defer panic("recovered")
		runtime.Goexit()
	}()
	<-done

	for frames, more := runtime.CallersFrames(outer()), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "main.") {
			fmt.Println(frame.Function, frame.Line)
		}
	}
}
