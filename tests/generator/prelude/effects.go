package main

// A state is changed all over by each call of bump, so any read shows how many calls came before it.
type state struct {
	n     int
	point point
	cells [4]int
	list  []int
	table map[int]int
	next  *state
	boxed any
	adder adder
	add   func(int) int
}

type point struct{ x, y int }

type adder interface{ plus(int) int }

func (p point) plus(n int) int { return p.x + 3*p.y + 5*n }

var (
	counter int
	kept    []func() int
	steps   = []int{3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3}
	byPoint = map[point]int{{0, 0}: 2, {0, 1}: 3, {1, 0}: 5, {1, 1}: 7}
	byAny   = map[any]int{0: 2, 1: 3, 2: 5, 3: 7}
)

func newState() *state {
	s := &state{list: make([]int, 4), table: map[int]int{}}
	s.next = &state{list: make([]int, 4), table: map[int]int{}, next: s}
	s.next.bump()
	s.bump()
	return s
}

//go:noinline
func (s *state) bump() int {
	counter++
	n := counter
	s.n += 3
	s.point = point{n, s.n}
	s.cells[n&3]++
	s.list, s.next.list = s.next.list, s.list
	s.list[n&3] += n
	s.table[n&1] += n
	s.boxed, s.adder, s.add = n&127, &s.next.point, adders[n&1]
	if n&1 == 0 {
		s.adder = s.point
	}
	return n
}

var adders = [2]func(int) int{func(n int) int { return n + 1 }, func(n int) int { return 2 * n }}

func twice(s *state) (int, int) { return s.bump(), s.bump() }
func weigh(a, b int) int        { return 3*a + b }

//go:noinline
func weighAll(values ...any) (total int) {
	for _, value := range values {
		switch value := value.(type) {
		case int:
			total = 3*total + value
		case uint8:
			total = 3*total + int(value)
		case adder:
			total = value.plus(total)
		}
	}
	return total
}

// The closures that keep was given run when their variables have their last values.
func keep(f func() int) int {
	kept = append(kept, f)
	return len(kept)
}

func (s *state) finish() {
	for _, f := range kept {
		mix(f())
	}
	kept = nil
	mix(s.n + s.point.y + s.next.n)
	mixAll(s.cells[:])
	mixAll(s.list)
	mixAll(s.next.list)
	for key := range 4 {
		mix(s.table[key])
	}
}
