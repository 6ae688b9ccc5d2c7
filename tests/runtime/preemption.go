//go:build linux

// Goroutines that never call are stopped by signals. They keep their registers, and hold no thread meanwhile.
package main

import (
	"fmt"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"syscall"
)

const busy = 48

var started atomic.Int32

type state struct {
	a, b, c uint64
	x, y    float64
}

func (s state) step() state {
	return state{s.b*5 + 1, s.c ^ s.a>>7, s.a + s.b, s.y/2 + 1, float64(s.a&255) - s.x/4}
}

// spin ends only once all are in it, so all but the last few are preempted.
//
//go:noinline
func spin(s state) (state, int) {
	steps := 0
	for started.Add(1); started.Load() < busy; steps++ {
		s = s.step()
	}
	return s, steps
}

func main() {
	runtime.GOMAXPROCS(2)
	var group sync.WaitGroup
	var damaged, moved atomic.Int32
	for i := range busy {
		group.Go(func() {
			locked := i%16 == 0
			if locked {
				runtime.LockOSThread()
				defer runtime.UnlockOSThread()
			}
			thread, want := syscall.Gettid(), state{a: uint64(i)}
			got, steps := spin(want)
			if locked && syscall.Gettid() != thread {
				moved.Add(1)
			}
			for range steps {
				want = want.step()
			}
			if got != want {
				damaged.Add(1)
			}
		})
	}
	group.Wait()
	fmt.Println("damaged", damaged.Load(), "moved while locked", moved.Load())
	fmt.Println("few threads", pprof.Lookup("threadcreate").Count() < busy/2)
}
