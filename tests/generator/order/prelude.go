package main

const prelude = `package main

import "unsafe"

type row [8]int
type pair struct{ a, b int }
type outer struct{ *pair }
type wrapper struct{ face }
type number int
type label string
type getter interface{ get(int) int }
type face interface {
	getter
	both(int, int) int
}

func (p pair) get(int) int   { return p.a }
func (p pair) both(int, int) int { return p.a }
func (p pair) tell(int)      { told <- p.a }
func (p *pair) at(int) int   { return p.a }
func (r row) get(int) int    { return r[0] }
func (r *row) at(int) int    { return r[0] }
func (n number) get(int) int { return int(n) }

const mark = 99

var (
	version, zero int
	rows          [8]row
	byteRows      [8][8]byte
	pairs         [8]pair
	maps          [8]map[int]int
	channels      [8]chan int
	closed = make(chan int)
	told          = make(chan int, 1)
	ramp          = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	rampText      = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09"
	target        row
	scratch       map[int]int

	badPointer *int
	badPair    *pair
	badRow     *row
	badList    []int
	badMap     map[int]int
	badFunc    func(int) int
	badFace    face
	badAny     any = []int{}
	badCount       = -1
	badDivisor int
)

var _ = func() int { close(closed); return 0 }()

func step() int {
	version++
	setAll(version)
	return version
}

func f() int             { step(); return 0 }
func two() (int, int)    { step(); return 0, 0 }
func yes() bool          { step(); return true }
func empty() string      { step(); return "" }
func through[T any](x T) T { step(); return x }

func same[T any](x T) T { return x }

func pick(b bool) int {
	if b {
		return 1
	}
	return 0
}

func unbox(x any) int {
	switch x := x.(type) {
	case getter:
		return x.get(0)
	case byte:
		return int(x)
	case int16:
		return int(x)
	case bool:
		return pick(x)
	case float32:
		return int(x)
	case float64:
		return int(x)
	case complex128:
		return int(real(x))
	case string:
		return int(x[0])
	case []byte:
		return int(x[0])
	case []int:
		return x[0]
	case [2]int32:
		return int(x[0])
	case [1]int:
		return x[0]
	case struct{ a int }:
		return x.a
	case map[int]int:
		return x[0]
	case func(int) int:
		return x(0)
	case chan int:
		return cap(x) - 2
	}
	return x.(int)
}

func boxed(_ int, x any, _ int) int { return unbox(x) }
func boxes(x ...any) int            { return unbox(x[1]) }

// marked says where the mark was put.
func marked() int {
	for v := range rows {
		if rows[v][1] >= mark || byteRows[v][1] >= mark || pairs[v].b >= mark || maps[v][1] >= mark ||
			len(maps[v]) == 0 || len(channels[v]) != 1 || target[v] >= mark || scratch[v] >= mark {
			return v
		}
	}
	return 9
}

func reset() int {
	for v := range rows {
		for i := range rows {
			rows[v][i], byteRows[v][i] = v, byte(v)
		}
		pairs[v], maps[v], channels[v] = pair{v, v}, map[int]int{0: v}, make(chan int, v+2)
		channels[v] <- v
	}
	version, target, scratch = 0, row{}, map[int]int{}
	setAll(0)
	return 0
}

func indexBy[K comparable](key func(int) K) map[K]int {
	reset()
	index := map[K]int{}
	for v := 7; v >= 0; v-- {
		index[key(v)] = v
	}
	return index
}

var (
	byInt    = indexBy(value_int)
	byByte   = indexBy(value_byte)
	byFloat  = indexBy(value_float)
	byText   = indexBy(value_text)
	byPair   = indexBy(value_pair)
	byRow    = indexBy(value_row)
	byPairp  = indexBy(value_pairp)
	byAny    = indexBy(value_any)
	byNumber = indexBy(func(v int) number { return number(v) })
	byInt32  = indexBy(func(v int) int32 { return int32(v) })
	byWide   = map[int][17]int{0: {0}, 1: {1}, 2: {2}, 3: {3}}
	byOne    = indexBy(func(v int) [1]int { return [1]int{v} })
	byTexts  = indexBy(func(v int) [1]string { return [1]string{value_text(v)} })
)

type cell struct {
	context, operand string
	run              func() int
	known            *int
}

func (c cell) outcome() (text string) {
	if c.run == nil {
		return string(rune('0' + *c.known))
	}
	defer func() {
		if recover() != nil {
			text = string(rune('a' + version))
		}
	}()
	reset()
	return string(rune('0' + c.run()))
}

func main() {
	for _, c := range cells {
		println(c.context + "\t" + c.operand + "\t" + c.outcome())
	}
}

var _ unsafe.Pointer
`

const preludeOfKind = `
type box$K struct {
	n int
	x $T
	m int
}
type user$K interface{ use(int, $T, int) int }

var (
	g$K, sink$K $T
	r$K         box$K
	p$K, local$K *$T
	q$K         *box$K
	a$K         [2]$T
	all$K       [8]$T
	l$K         []$T
	m$K         map[int]$T
	e$K         any
	c$K         chan $T
)

func value$K(v int) $T { return $value }
func see$K(x $T) int   { return $version }

func set$K(v int) {
	x, stale := value$K(v), value$K(v+4)
	if v == 0 {
		local$K = new($T)
	} else {
		*p$K, q$K.x, l$K[0], m$K[0] = stale, stale, stale, stale
	}
	*local$K, all$K[v] = x, x
	g$K, r$K.x, a$K[0], e$K = x, x, x, x
	p$K, q$K, l$K, m$K = new(x), &box$K{x: x}, []$T{x, x}, map[int]$T{0: x}
	c$K = make(chan $T, 1)
	c$K <- x
}

func use$K(_ int, x $T, _ int) int           { return see$K(x) }
func tell$K(_ int, x $T, _ int)              { told <- see$K(x) }
func (box$K) use(_ int, x $T, _ int) int     { return see$K(x) }
func before$K(_ int, x $T, _ ...int) int     { return see$K(x) }
func among$K(_ int, x ...$T) int             { return see$K(x[0]) }
func next$K() $T                             { step(); return value$K(7) }
func get$K() $T                              { return g$K }
`
