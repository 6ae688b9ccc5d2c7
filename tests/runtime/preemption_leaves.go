//go:build linux

// A loop that spends nearly all its time in the runtime's routines still gives way.
package main

import (
	"fmt"
	"hash/maphash"
	"runtime"
	"strings"
	"sync/atomic"
)

var sink int

//go:nosplit
//go:noinline
func sum(text string) (n int) {
	for i := range len(text) {
		n = n*31 + int(text[i])
	}
	return n
}

//go:noinline
func sumThrough(text string) int { return sum(text) + 1 }

func main() {
	runtime.GOMAXPROCS(1)
	text, seed := strings.Repeat("é", 1<<20), maphash.MakeSeed()
	table := map[string]int{text: 1}
	var stop atomic.Bool
	for _, loop := range []func(){
		func() {
			for !stop.Load() {
				sink += int(maphash.String(seed, text))
			}
		},
		func() {
			for !stop.Load() {
				sink += int(maphash.Comparable(seed, text))
			}
		},
		func() {
			for !stop.Load() {
				sink += len([]rune(text))
			}
		},
		func() {
			for !stop.Load() {
				sink += table[text]
			}
		},
		func() {
			for !stop.Load() {
				sink += sumThrough(text)
			}
		},
	} {
		stop.Store(false)
		done := make(chan bool)
		go func() {
			loop()
			close(done)
		}()
		for range 5 {
			runtime.Gosched()
			runtime.GC()
		}
		stop.Store(true)
		<-done
		fmt.Println("stopped")
	}
}
