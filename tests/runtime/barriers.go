// Pointers survive being moved, by every kind of write, from objects that marking has not reached to ones it has.
package main

import (
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
)

type item struct {
	id   int
	name *string
}

type cell struct {
	direct *item
	boxed  any
	atomic atomic.Pointer[item]
	pad    [70]int
	far    *item
	small  [12]*item
	large  [80]*item
	slice  []*item
	byKey  map[int]*item
	asKey  map[*item]bool
	queue  chan *item
}

const ways = 10

func (c *cell) put(way int, it *item) {
	switch way {
	case 0:
		c.direct = it
	case 1:
		c.boxed = it
	case 2:
		c.atomic.Swap(it)
	case 3:
		reflect.ValueOf(&c.far).Elem().Set(reflect.ValueOf(it))
	case 4:
		staged := c.small
		staged[11] = it
		c.small = staged
	case 5:
		staged := c.large
		staged[79] = it
		c.large = staged
	case 6:
		c.slice = append(c.slice[:1], []*item{nil, it}[:2:2]...)
		copy(c.slice, c.slice[2:])
		c.slice[2] = nil
	case 7:
		c.byKey[0] = it
	case 8:
		clear(c.asKey)
		c.asKey[it] = true
	default:
		if len(c.queue) > 0 {
			<-c.queue
		}
		c.queue <- it
	}
}

func (c *cell) get(way int) *item {
	switch way {
	case 8:
		for it := range c.asKey {
			return it
		}
	case 9:
		return <-c.queue
	}
	return [...]*item{c.direct, c.boxed.(*item), c.atomic.Load(), c.far, c.small[11], c.large[79], c.slice[0], c.byKey[0]}[way]
}

func newItem(id int) *item {
	name := fmt.Sprint(id)
	return &item{id, &name}
}

func shuffle(seed uint32) (damaged int) {
	cells := make([]*cell, 1500)
	for i := range cells {
		cells[i] = &cell{slice: make([]*item, 3), byKey: map[int]*item{}, asKey: map[*item]bool{}, queue: make(chan *item, 1)}
		for way := range ways {
			cells[i].put(way, newItem(i*ways+way))
		}
	}
	random := func(n int) int {
		seed = seed*1664525 + 1013904223
		return int(seed>>8) % n
	}
	for range 150000 {
		a, b, from, to := cells[random(len(cells))], cells[random(len(cells))], random(ways), random(ways)
		if a == b {
			continue
		}
		x, y := a.get(from), b.get(to)
		if *x.name != fmt.Sprint(x.id) {
			damaged++
		}
		a.put(from, y)
		b.put(to, x)
	}
	return damaged
}

func main() {
	var group sync.WaitGroup
	var damaged [3]int
	for i := range damaged {
		group.Go(func() { damaged[i] = shuffle(uint32(i)) })
	}
	group.Wait()
	fmt.Println("damaged", damaged)
}
