// Objects of every shape survive collections, and dead ones reach their finalizers, cleanups and weak pointers.
package main

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"time"
	"unsafe"
	"weak"
)

type node struct {
	value       int
	left, right *node
}

type wide struct {
	pad   [70]int
	first *int
	more  [300]int
	last  *int
}

func build(depth int) *node {
	if depth == 0 {
		return nil
	}
	return &node{depth, build(depth - 1), build(depth - 1)}
}

func (n *node) sum() int {
	if n == nil {
		return 0
	}
	return n.value + n.left.sum() + n.right.sum()
}

func boxed(n int) *int { return &n }

var sink []byte

func churn() {
	for i := range 2000 {
		sink = make([]byte, i%300)
		sink = append(sink, 0xff)
	}
	runtime.GC()
}

func shapes() {
	total := 0
	for _, length := range []int{1, 3, 64, 65, 500, 4095, 4096, 10000} {
		pointers, wides := make([]*int, length), make([]wide, length%23+1)
		for i := range pointers {
			pointers[i] = boxed(i)
		}
		for i := range wides {
			wides[i].first, wides[i].last = boxed(i), boxed(-2*i)
		}
		made := reflect.New(reflect.ArrayOf(length, reflect.TypeFor[*int]())).Elem()
		made.Index(length - 1).Set(reflect.ValueOf(boxed(length)))
		churn()
		for _, p := range pointers {
			total += *p
		}
		for i := range wides {
			total += *wides[i].first + *wides[i].last
		}
		total += int(made.Index(length - 1).Elem().Int())
	}
	fmt.Println("shapes", total)
}

type huge struct {
	pad   [3]int
	items [20000]struct {
		n int
		p *int
	}
}

// The masks of types this large are worked out when a value is first allocated.
func largeTypes() {
	var source huge
	source.items[19999].p = boxed(100)
	var asInterface any = source
	source.items[19999].p = nil
	made := reflect.New(reflect.TypeOf(asInterface)).Interface().(*huge)
	made.items[7].p = boxed(20)
	grown := reflect.Append(reflect.ValueOf([]huge(nil)), reflect.ValueOf(source), reflect.ValueOf(source)).Interface().([]huge)
	grown[1].items[19998].p = boxed(3)
	outer := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "H", Type: reflect.TypeOf(asInterface)}}))
	inner := outer.Elem().Field(0).Addr().Interface().(*huge)
	inner.items[12345].p = boxed(4000)
	churn()
	for i := range 100000 {
		escaped = boxed(i)
	}
	fmt.Println("large", *asInterface.(huge).items[19999].p+*made.items[7].p+*grown[1].items[19998].p+*inner.items[12345].p)
}

var escaped *int

func threads() {
	var group sync.WaitGroup
	sums := make([]int, 8)
	for i := range sums {
		group.Go(func() {
			kept := build(13)
			for range 20 {
				sums[i] += build(11).sum()
			}
			sums[i] += kept.sum()
		})
	}
	group.Wait()
	fmt.Println("threads", sums)
}

//go:noinline
func abandon(events chan string) weak.Pointer[node] {
	n := build(3)
	runtime.SetFinalizer(n, func(n *node) { events <- fmt.Sprint("finalizer ", n.sum()) })
	runtime.AddCleanup(n, func(text string) { events <- text }, "cleanup")
	runtime.AddCleanup(n, func(text string) { events <- text }, "stopped").Stop()
	return weak.Make(n)
}

func deaths() {
	events := make(chan string, 3)
	kept := build(2)
	alive, dead := weak.Make(kept), abandon(events)
	for seen := 0; seen < 2; {
		runtime.GC()
		select {
		case event := <-events:
			fmt.Println(event)
			seen++
		case <-time.After(time.Millisecond):
		}
	}
	fmt.Println("weak", alive.Value() == kept, alive == weak.Make(kept), dead.Value() == nil)
}

// addresses checks that a number from reflect is a pointer again before the next argument is evaluated.
func addresses() {
	var watch weak.Pointer[wide]
	made := func() reflect.Value {
		w := new(wide)
		watch = weak.Make(w)
		return reflect.ValueOf(w)
	}
	survives := func() bool {
		runtime.GC()
		return watch.Value() != nil
	}
	fmt.Println("address", (*wide)(unsafe.Pointer(made().Pointer())).first, survives())
}

func stuckCleanup() {
	entered, finalized := make(chan bool), make(chan bool, 1)
	runtime.AddCleanup(new(node), func(int) { entered <- true; select {} }, 0)
	runtime.GC()
	<-entered
	runtime.SetFinalizer(new(node), func(*node) { finalized <- true })
	runtime.GC()
	buffer := make([]byte, 1<<16)
	fmt.Println("stuck", <-finalized, strings.Contains(string(buffer[:runtime.Stack(buffer, true)]), "stuckCleanup.func1"))

	defer func() { fmt.Println(recover()) }()
	n := new(node)
	runtime.AddCleanup(n, func(int) { n.value++ }, 0)
}

func main() {
	shapes()
	largeTypes()
	threads()
	deaths()
	addresses()
	stuckCleanup()
}
