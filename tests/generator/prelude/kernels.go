package main

import "unsafe"

type number interface {
	integer | ~float32 | ~float64
}

type holder[T any] struct {
	a, b []T
	rows [][]T
	n    T
}

func numbers[T number](n uint) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = T(i*37%101 + 1)
	}
	return list
}

//go:noinline
func mixNumbers[T number](lists ...[]T) {
	isFloat := T(1)/2 != 0
	for _, list := range lists {
		for _, e := range list {
			if isFloat {
				mix(int64(tame(float64(e)) * 1024))
			} else {
				mix(uint64(e))
			}
		}
	}
}

func ascending(a, b int32) bool { return a < b }

// arrangeBy is too large to inline, and hands its functions on in both orders.
func arrangeBy(items []int32, less, other func(a, b int32) bool, depth int) {
	for i := 1; i < len(items); i++ {
		for j := i; j > 0 && less(items[j], items[j-1]); j-- {
			items[j], items[j-1] = items[j-1], items[j]
		}
	}
	for i := range len(items) / 2 {
		if j := len(items) - 1 - i; other(items[i], items[j]) {
			items[i], items[j] = items[j]+1, items[i]-1
		}
	}
	for i := 2; i < len(items); i += 3 {
		if less(items[i], items[i-2]) != other(items[i-1], items[i]) {
			items[i], items[i-1], items[i-2] = items[i-2]*3, items[i]^5, items[i-1]+7
		}
	}
	if depth > 0 {
		arrangeBy(items[:len(items)/2], other, less, depth-1)
		arrangeBy(items[len(items)/2:], less, ascending, depth-1)
	}
}

type sortable interface {
	count() int
	less(i, j int) bool
	swap(i, j int)
}

type (
	upwards   []int32
	downwards []int32
)

func (s upwards) count() int           { return len(s) }
func (s upwards) less(i, j int) bool   { return s[i] < s[j] }
func (s upwards) swap(i, j int)        { s[i], s[j] = s[j], s[i] }
func (s downwards) count() int         { return len(s) }
func (s downwards) less(i, j int) bool { return s[i] > s[j] }
func (s downwards) swap(i, j int)      { s[i], s[j] = s[j], s[i] }

func arrange(s sortable) {
	for i := 1; i < s.count(); i++ {
		sift(s, i)
	}
	if up, ok := s.(upwards); ok && len(up) > 4 {
		arrange(downwards(up[2:]))
	}
}

func sift(s sortable, i int) {
	for ; i > 0 && s.less(i, i-1); i-- {
		s.swap(i, i-1)
	}
}

// haystacks gives two lists of letters that differ at one index, if they reach it. The first crosses a page after
// so many elements.
//
//go:noinline
func haystacks[T integer](length, before, odd uint, value uint8) (a, b []T) {
	const page = 4096
	room := make([]T, 3*page)
	size := unsafe.Sizeof(room[0])
	start := (2*page-uintptr(unsafe.Pointer(&room[0]))%page)/size - uintptr(before)
	a, b = room[start:][:length:length], make([]T, length-length/32)
	for i := range a {
		a[i] = 'a'
	}
	if copy(b, a); odd < length {
		a[odd] = T(value)
	}
	return a, b
}

type stepper interface{ step(int64) int64 }

type (
	stride       int64
	tally        struct{ n int64 }
	relay[T any] struct{ next stepper }
)

func (s stride) step(n int64) int64   { return n + int64(s) }
func (t *tally) step(n int64) int64   { t.n++; return n ^ t.n }
func (r relay[T]) step(n int64) int64 { return 3 * r.next.step(n) }

func stepTwice(s stepper, n int64) int64 { return s.step(s.step(n)) }
