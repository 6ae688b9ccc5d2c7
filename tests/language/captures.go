// A closure may copy a variable only if no assignment can follow its creation.
package main

var kept func() int

func keep(f func() int) int { kept = f; return 0 }

func upTo(n int) func(func(int, int) bool) {
	return func(yield func(int, int) bool) {
		for i := 0; i < n && yield(i+5, i); i++ {
		}
	}
}

func laterTarget() {
	n, m := 1, map[int]int{}
	n, m[keep(func() int { return n })] = 2, 3
}

func laterTargetOfCall() {
	n, slots := 1, []bool{false}
	n, slots[keep(func() int { return n })] = map[int]int{0: 2}[0]
}

// gc copies n in these three, against the spec, and prints 1.

func earlierDefault() {
	n := 1
	switch {
	default:
		n = 2
	case keep(func() int { return n }) != 0:
	}
}

func earlierClause() {
	n := 1
	ready, never := make(chan int, 1), []chan int{nil}
	ready <- 2
	select {
	case n = <-ready:
	case <-never[keep(func() int { return n })]:
	}
}

func earlierBody() {
	n := 1
	select {
	default:
		n = 2
	case chan int(nil) <- keep(func() int { return n }):
	}
}

func rangeTargets() {
	var n int
	var slots [1]int
	for n, slots[keep(func() int { return n })] = range upTo(1) {
	}
}

func backwardJump() {
	n := 0
again:
	if n++; n == 2 {
		return
	}
	keep(func() int { return n })
	goto again
}

func postStatement() {
	for i, j := 0, 0; i < 1; i, j = i+1, keep(func() int { return i }) {
		_ = j
	}
}

func condition() {
	for i := 0; keep(func() int { return i }) == 0; {
		i = 2
		break
	}
}

func result() (n int) {
	for range upTo(1) {
		return 2 + keep(func() int { return n })
	}
	return
}

func deferred() {
	n := 1
	defer func() { n = 2 }()
	keep(func() int { return n })
}

var initializer = func() int {
	n, m := 1, map[int]int{}
	n, m[keep(func() int { return n })] = 2, 3
	return kept()
}()

func main() {
	println(initializer)
	for _, f := range []func(){laterTarget, laterTargetOfCall, earlierDefault, earlierClause, earlierBody, rangeTargets,
		backwardJump, postStatement, condition, func() { result() }, deferred} {
		f()
		println(kept())
	}
}
