// Pointers that programs turn into numbers, and memory that they see as another type. Each case runs at many
// depths of the stack, so that the stack moves at each of its calls in turn.
package main

import (
	"reflect"
	"runtime"
	"unsafe"
)

//go:noinline
func hide[T any](x T) T { return x }

//go:noinline
func overwriteFrames(n int) int {
	var words [48]int
	for i := range words {
		words[i] = -1
	}
	if n == 0 {
		return words[hide(3)]
	}
	return overwriteFrames(n-1) + words[n%48]
}

var sink *[4]int

// disturb moves the stack, and fills what the collector frees.
//
//go:noinline
func disturb() {
	overwriteFrames(40)
	runtime.GC()
	for range 200 {
		sink = &[4]int{-1, -1, -1, -1}
	}
}

//go:noinline
func below(depth int, f func() bool) bool {
	if depth == 0 {
		return f()
	}
	return below(depth-1, f) && depth > 0
}

func check(name string, step int, f func() bool) {
	right := true
	for depth := 0; depth < 260; depth += step {
		done := make(chan bool)
		go func() { done <- below(depth, f) }()
		right = <-done && right
	}
	println(name, right)
}

type pair struct{ left, right *[4]int }

var remembered [2]*[4]int

//go:noinline
func rememberIfNew(p *[2]*[4]int) {
	if both := *p; both != remembered {
		remembered = both
	}
}

func comparedPointersEscape() bool {
	func() { rememberIfNew(&[2]*[4]int{{1}, {2}}) }()
	disturb()
	return remembered[0][0] == 1 && remembered[1][0] == 2
}

func comparedPointersStayAlive() bool {
	owner := hide(&[3]*[4]int{hide(&[4]int{1}), nil, hide(&[4]int{3})})
	sink = owner[0]
	sink = owner[2]
	saved := *owner
	if saved == [3]*[4]int{} {
		return false
	}
	clear(owner[:])
	disturb()
	*owner = saved
	return hide(owner)[0][0] == 1 && owner[2][0] == 3
}

func pointerReadAsNumber() bool {
	sink = &[4]int{7}
	owner := hide(&[2]*[4]int{sink, nil})
	saved := *owner
	if *(*uintptr)(unsafe.Pointer(&saved)) == 0 {
		return false
	}
	owner[0] = nil
	disturb()
	*owner = saved
	return hide(owner)[0][0] == 7
}

//go:noinline
func bytesOf(a, b string) (bytes []byte) {
	text := a + b
	from, to := (*reflect.StringHeader)(unsafe.Pointer(&text)), (*reflect.SliceHeader)(unsafe.Pointer(&bytes))
	to.Data, to.Len, to.Cap = from.Data, from.Len, from.Len
	return bytes
}

//go:noinline
func firstOf(x int) *int {
	list := []int{x, 0}
	return (*int)(unsafe.Pointer((*reflect.SliceHeader)(unsafe.Pointer(&list)).Data))
}

//go:noinline
func halves(x uint32) []uint16 {
	list := []uint32{x<<16 | x}
	header := *(*reflect.SliceHeader)(unsafe.Pointer(&list))
	header.Len, header.Cap = 2, 2
	return *(*[]uint16)(unsafe.Pointer(&header))
}

type ownHeader struct {
	data   uintptr
	length int
}

//go:noinline
func textOf(c byte) string {
	bytes := [3]byte{c, c, c}
	header := ownHeader{uintptr(unsafe.Pointer(&bytes)), 3}
	return *(*string)(unsafe.Pointer(&header))
}

func headers() bool {
	bytes, first, parts, text := bytesOf("ab", "cd"), firstOf(5), halves(9), textOf('x')
	disturb()
	return string(bytes) == "abcd" && *first == 5 && parts[0] == 9 && parts[1] == 9 && text == "xxx"
}

var offsets = map[any]uintptr{"third": 2 * unsafe.Sizeof(0)}

func lookupWithinArithmetic() bool {
	var a [4]int
	*(*int)(unsafe.Pointer(uintptr(unsafe.Pointer(&a))&^3 + offsets["third"])) = 6
	*(*int)(unsafe.Pointer(uintptr(unsafe.Pointer(&a)) + 1<<20 - offsets["third"]/2 - 1<<20 + offsets["third"])) = 5
	return a == [4]int{0, 5, 6}
}

var prototype pair

func offsetBeforeBase() bool {
	var p pair
	at := (**[4]int)(unsafe.Pointer(uintptr(unsafe.Pointer(&prototype.right)) - uintptr(unsafe.Pointer(&prototype)) + uintptr(unsafe.Pointer(&p))))
	p.right = nil
	*at = &[4]int{8}
	disturb()
	return p.right != nil && p.right[0] == 8
}

func distanceBetweenObjects() bool {
	var a, b int
	distance := hide(uintptr(unsafe.Pointer(&b)) - uintptr(unsafe.Pointer(&a)))
	b = 1
	*(*int)(unsafe.Add(unsafe.Pointer(&a), distance)) = 2
	return b == 2
}

//go:noinline
func setThroughNumber(address uintptr, x int) {
	disturb()
	*(*int)(unsafe.Pointer(address)) = x
}

func numberPassedToWrapper() bool {
	var a [4]int
	setThroughNumber(uintptr(unsafe.Pointer(&a[1])), 4)
	return a[1] == 4
}

func numberKeptAcrossCalls() bool {
	a := [4]int{1, 2, 3, 4}
	address := uintptr(unsafe.Pointer(&a))
	disturb()
	return *(*[4]int)(unsafe.Pointer(address)) == [4]int{1, 2, 3, 4}
}

//go:noinline
func lettersFrom(c byte) string {
	var letters []byte
	for i := range hide(byte(3)) {
		letters = append(letters, c+i)
	}
	header := ownHeader{uintptr(unsafe.Pointer(&letters[0])), len(letters)}
	return unsafe.String((*byte)(unsafe.Pointer(header.data)), header.length)
}

func numberTurnedStraightBack() bool {
	letters := lettersFrom('a')
	disturb()
	return letters == "abc"
}

func narrowNumberKeptAcrossCalls() bool {
	if runtime.GOARCH != "wasm" {
		return true // Only there does an address fit.
	}
	a := [4]int{1, 2, 3, 4}
	address := hide(uint32(uintptr(unsafe.Pointer(&a))))
	overwriteFrames(40)
	a[0] = 5
	return *(*[4]int)(unsafe.Pointer(uintptr(address))) == [4]int{5, 2, 3, 4}
}

func reflectedAddresses() bool {
	p, q := (*[4]int)(unsafe.Pointer(reflect.ValueOf(&[4]int{1}).Pointer())),
		hide((*[4]int)(unsafe.Pointer(reflect.ValueOf(&[4]int{2}).Elem().UnsafeAddr())))
	disturb()
	return p[0] == 1 && q[0] == 2
}

//go:noinline
func copyByReflection(to []*int) {
	x, y := 1, 2
	reflect.Copy(reflect.ValueOf(to), reflect.ValueOf([]*int{&x}))
	reflect.AppendSlice(reflect.ValueOf(to[:1]), reflect.ValueOf([]*int{&y}))
}

func reflectedElementsEscape() bool {
	copied, z := hide(make([]*int, 2)), 3
	copyByReflection(copied)
	grown := []*int{&z}
	reflect.ValueOf(&grown).Elem().Grow(8)
	disturb()
	z++
	return *copied[0] == 1 && *copied[1] == 2 && *grown[0] == 4
}

type holder struct {
	p    *int
	list []int
}

//go:noinline
func wipe[T byte | uint32 | uint64 | float64](h *holder) bool {
	before := h.p != nil && len(h.list) == 1
	view := unsafe.Slice((*T)(unsafe.Pointer(h)), hide(unsafe.Sizeof(*h)/unsafe.Sizeof(T(0))))
	was := len(h.list)
	for i := 0; i < len(view); i++ {
		view[len(view)-1-i] = 0
	}
	return before && was == 1 && h.p == nil && len(h.list) == 0
}

func viewsOfAnyType() bool {
	full := func() *holder { return &holder{new(int), []int{1}} }
	return wipe[byte](full()) && wipe[uint32](full()) && wipe[uint64](full()) && wipe[float64](full())
}

type large struct{ words [12]int }

func boxChangedInPlace() bool {
	var small, big any = pair{left: hide(sink)}, large{[12]int{hide(1)}}
	dataOf := func(x *any) unsafe.Pointer { return (*[2]unsafe.Pointer)(unsafe.Pointer(x))[1] }
	copied := big.(large)
	(*large)(dataOf(&big)).words[0] = 2
	hide((*pair)(dataOf(&small))).left = nil
	return copied.words[0] == 1 && big.(large).words[0] == 2 && small.(pair).left == nil
}

var table [8]int

// A constant offset may be an index out of range, so the load must stay behind its check.
func loadBehindCheck() bool {
	list, far, sum := table[:hide(4)], 1<<27, 0
	var local [4]int
	own := local[:hide(2)]
	for i := range hide(3) {
		if i >= table[0] {
			break
		}
		sum += list[far] + own[far]
	}
	return sum == 0
}

func emptyArrayOfNilSlice() (panicked bool) {
	defer func() { panicked = recover() != nil }()
	sink := *(*[0]int)(hide([]int(nil))[hide(0):])
	return len(sink) != 0
}

func dataOfNilSlice() (panicked bool) {
	defer func() { panicked = recover() != nil }()
	return &unsafe.SliceData(hide([]pair(nil))[hide(0):]).right == nil
}

func boxOfVariableChanged() bool {
	var zero struct{ a, b int }
	box := hide[any](zero)
	*(*int)((*[2]unsafe.Pointer)(unsafe.Pointer(&box))[1]) = 1
	return hide(box) == struct{ a, b int }{1, 0}
}

type file struct {
	fd     uintptr
	buffer []byte
}

//go:noinline
func (f *file) descriptor() uintptr { return f.fd + uintptr(len(f.buffer)) }

//go:noinline
func offsetIn(whole, part []byte) uintptr {
	return uintptr(unsafe.Pointer(&part[0])) - uintptr(unsafe.Pointer(&whole[0]))
}

func plainNumbersAllocateNothing() bool {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	sum := uintptr(0)
	for range 1000 {
		var buffer [64]byte
		sum += (&file{1, buffer[:]}).descriptor() + offsetIn(buffer[:], buffer[3:])
	}
	runtime.ReadMemStats(&after)
	return sum == 68000 && after.Mallocs-before.Mallocs < 500
}

func main() {
	check("compared pointers escape", 50, comparedPointersEscape)
	check("compared pointers stay alive", 50, comparedPointersStayAlive)
	check("pointer read as a number", 50, pointerReadAsNumber)
	check("headers", 50, headers)
	check("lookup within arithmetic", 1, lookupWithinArithmetic)
	check("offset before base", 50, offsetBeforeBase)
	check("distance between objects", 1, distanceBetweenObjects)
	check("number passed to a wrapper", 50, numberPassedToWrapper)
	check("number kept across calls", 50, numberKeptAcrossCalls)
	check("number turned straight back", 50, numberTurnedStraightBack)
	check("narrow number kept across calls", 50, narrowNumberKeptAcrossCalls)
	check("reflected addresses", 50, reflectedAddresses)
	check("reflected elements escape", 50, reflectedElementsEscape)
	check("views of any type", 100, viewsOfAnyType)
	check("box changed in place", 100, boxChangedInPlace)
	check("load behind a check", 100, loadBehindCheck)
	check("empty array of a nil slice", 100, emptyArrayOfNilSlice)
	check("data of a nil slice", 100, dataOfNilSlice)
	check("box of a variable changed", 100, boxOfVariableChanged)
	check("plain numbers allocate nothing", 100, plainNumbersAllocateNothing)
}
