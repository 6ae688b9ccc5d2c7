// A timer fires within a few time slices after a smaller GOMAXPROCS has retired its processor, though the rest are busy.
package main

import (
	"runtime"
	"sync/atomic"
	"time"
)

const sleepers = 3

// round reports whether all sleepers have woken a few slices after their time.
func round() bool {
	runtime.GOMAXPROCS(sleepers + 1)
	var started, woken atomic.Int32
	var ended atomic.Bool
	defer ended.Store(true)
	wait := func(isOver func() bool) {
		for !isOver() {
			if runtime.GOARCH == "wasm" { // Nothing preempts there.
				runtime.Gosched()
			}
		}
	}
	timers := make(chan *time.Timer, sleepers)
	for range sleepers {
		go func() {
			// Each keeps a processor until all have one.
			started.Add(1)
			wait(func() bool { return started.Load() == sleepers })
			timers <- time.AfterFunc(time.Hour, func() { woken.Add(1) })
		}()
	}
	wait(func() bool { return len(timers) == sleepers })
	runtime.GOMAXPROCS(1)
	go wait(ended.Load)
	for range sleepers {
		(<-timers).Reset(time.Millisecond)
	}
	for range 8 {
		time.Sleep(time.Millisecond)
	}
	return woken.Load() == sleepers
}

func main() { println(round(), round(), round()) }
