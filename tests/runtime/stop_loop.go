// A goroutine that stops the world again and again leaves time for the others, whose threads end as they do.
package main

import (
	"runtime"
	"sync/atomic"
)

func main() {
	var ended atomic.Bool
	go func() {
		var stats runtime.MemStats
		for !ended.Load() {
			runtime.ReadMemStats(&stats)
			if runtime.GOARCH == "wasm" { // Nothing preempts there.
				runtime.Gosched()
			}
		}
	}()
	done := make(chan int)
	for n := range 8 {
		go func() {
			runtime.LockOSThread()
			done <- n
		}()
	}
	sum := 0
	for range 8 {
		sum += <-done
	}
	ended.Store(true)
	println(sum)
}
