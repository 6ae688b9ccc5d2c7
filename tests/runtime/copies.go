// A signal may stop a copy anywhere. The pointers that it has moved survive, though their source has died.
package main

import (
	"fmt"
	"reflect"
	"runtime"
	"sync/atomic"
)

type item struct{ id, pad int }

func items(first, count int) []*item {
	list := make([]*item, count)
	for i := range list {
		list[i] = &item{id: first + i}
	}
	return list
}

var (
	old     = make([]*item, 4096)
	ballast = items(0, 100000) // Enough for minor collections.
	junk    *item
	done    atomic.Bool
)

func main() {
	go func() {
		for !done.Load() {
			junk = &item{id: -1}
			if runtime.GOARCH == "wasm" {
				runtime.Gosched()
			}
		}
	}()
	damaged := 0
	for round := range 3000 {
		count := [...]int{1, 2, 3, 7, 40, 600}[round%6]
		at := round * 67 % (len(old) - 1000)
		if round%4 == 0 {
			reflect.Copy(reflect.ValueOf(old[at:]), reflect.ValueOf(items(round, count)))
		} else {
			copy(old[at:], items(round, count))
		}
		// Overlapping copies carry them over the edges of cards, and back.
		const shift = 70
		for range 8 {
			copy(old[at+shift:], old[at:at+count])
			clear(old[at : at+min(count, shift)])
			copy(old[at:], old[at+shift:at+shift+count])
			clear(old[at+max(count, shift) : at+shift+count])
		}
		for i, it := range old[at : at+count] {
			if it.id != round+i {
				damaged++
			}
		}
	}
	done.Store(true)
	fmt.Println("damaged", damaged, "of", len(ballast))
}
