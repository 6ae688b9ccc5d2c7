// Operands keep the value that they had when they were evaluated.
package main

import "runtime"

type inner struct{ n int }
type middle struct{ *inner }
type outer struct {
	pad int
	middle
}

func promotedTargets() {
	first, second := &inner{}, &inner{}
	p := &outer{middle: middle{first}}
	p.inner, p.n = second, 1
	v := *p
	v.inner, v.n = first, 2
	println(first.n, second.n)
}

func operandsOfConstantLength() {
	var nothing any
	var rows [][2]int
	count := 0
	for range nothing.(*[3]int) {
		count++
	}
	for i := range rows[1:][0] {
		count += i
	}
	println(count)
}

func elementsOfTheSameMap() {
	m := map[[3]int][3]int{{0}: {1}}
	for i := range 200 {
		m[m[[3]int{i}]] = m[[3]int{0}]
		m[[3]int{i + 1}] = [3]int{i + 2}
		if i%50 == 0 {
			runtime.GC()
		}
	}
	println(len(m), m[[3]int{200}][0])
}

func appendedFromItself() {
	list := [][3]int{{1}, {2}, {3}}
	list = append(list[:0], list[2], list[0], list[1])
	println(list[0][0], list[1][0], list[2][0])
}

func literalOfItsTarget() {
	a := [3][2]int{{1, 2}, {3, 4}, {5, 6}}
	p := &a
	*p = [3][2]int{a[2], {a[0][1], a[0][0]}, p[1]}
	println(a[0][0], a[1][0], a[1][1], a[2][0])
}

func swapped(a, b [9]int) (x, y [9]int) {
	x, y = a, b
	return y, x
}

func copies() {
	var kept [][9]int
	a := [9]int{1}
	for range 2 {
		b := a
		a[0]++
		c := b
		kept = append(kept, c)
	}
	x, y := swapped(kept[0], kept[1])
	println(x[0], y[0])
}

func repeatedKeys(key int) {
	println(map[int]int{key: 1, 0: 2}[0], map[int]int{0: 2, key: 1}[0])
}

func bothSidesPanic(list []int, p *int) {
	defer func() { println(recover().(error).Error()) }()
	list[1] += *p
}

func main() {
	bothSidesPanic(nil, nil)
	promotedTargets()
	operandsOfConstantLength()
	elementsOfTheSameMap()
	appendedFromItself()
	literalOfItsTarget()
	copies()
	repeatedKeys(0)
}
