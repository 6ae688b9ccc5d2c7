// The order of evaluation, where the spec fixes it and where programs rely on gc's.
package main

import "reflect"

var trace string

func note(s string, n int) int {
	trace += s
	return n
}

func panics(f func()) (did bool) {
	defer func() { did = recover() != nil }()
	f()
	return
}

func nilArray() *[4]int { return nil }

func readAfterCall() (int, int) {
	x := 1
	return x, func() int { x = 2; return 0 }()
}

type method struct{}

func (method) Hello() string { return "hello" }

var findMethod = reflect.Type.Method

type mixed struct {
	s string
	i any
	n int
}

func main() {
	println(readAfterCall())

	a := []int{0, 1, 2}
	i := 0
	i, a[i] = 2, 7
	println(i, a[0], a[2])

	m := map[int]int{note("k", 1): note("v", 2), note("K", 3): note("V", 4)}
	m[note("i", 5)] += note("r", 6)
	println(trace, m[5])
	println(panics(func() { m[9] /= i - 2 }), len(m))

	var none *[4]int
	println(panics(func() {
		for range *none {
		}
	}), panics(func() {
		for range *nilArray() {
		}
	}))

	// Fields are compared in order as far as a panic can show.
	println(panics(func() { _ = mixed{"a", a, 1} == mixed{"b", a, 1} }), panics(func() { _ = mixed{"a", a, 1} == mixed{"a", a, 2} }))

	var loop []func() int
	for i := 0; i < 3; i++ {
		loop = append(loop, func() int { i += 10; return i })
	}
	println(loop[0](), loop[0](), loop[2]())

	println(findMethod(reflect.TypeFor[method](), 0).Func.Interface().(func(method) string)(method{}))
}
