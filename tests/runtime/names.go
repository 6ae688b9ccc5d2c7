// The names of functions and types, which libraries parse.
package main

import (
	"fmt"
	"reflect"
	"runtime"
)

func nameOf(f any) string { return runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name() }

//go:noinline
func show(label string, all ...func()) []func() {
	fmt.Print(label, ":")
	for _, f := range all {
		fmt.Print(" ", nameOf(f))
	}
	fmt.Println()
	return all
}

//go:noinline
func once(body func() bool) {
	fmt.Println("range:", nameOf(body))
	body()
}

// Literals are numbered through the whole package, in the order of initialization.
var (
	static        = func() {}
	nesting, list = func() { show("inner", func() {}) }, []func(){func() {}, func() {}}
	late          = show("late", early[0], func() {})
	early         = show("early", func() {}, func() {})
)

// Nor may any two of these share a symbol.
var (
	_      = show("blank", func() {})
	_1, _2 = show("_1"), show("_2")
	_3, _4 = show("_3"), show("_4")
	_5, _6 = show("_5"), show("_6")
	_7, _8 = show("_7"), show("_8")
	_9     = show("_9")
	_10    = show("_10")
	_, _   = pair("blanks")
	_, _   = pair("more blanks")
)

func pair(label string) (int, int) { return len(show(label)), 0 }

func init() { show("first init", func() {}) }
func init() { show("second init", func() {}) }
func _()    { show("never") }
func _()    { show("never") }

type (
	Plain      struct{}
	Box[T any] struct{}
	Whole      = int
	Renamed    = Plain
	hidden     = Plain
	Pointer    = *Plain
)

func (Plain) Do() {}
func (Plain) do() {}
func (Plain) _()  {}
func (Plain) _()  {}

//go:noinline
func loops[T any]() {
	show("before", func() {})
	for range once {
		show("inside", func() {
			for range once {
			}
		})[0]()
		for range once {
			show("deeper", func() {})
		}
	}
	show("after", func() {})
}

func local() any {
	type Twin struct{ Plain }
	return Twin{}
}

func main() {
	show("static", static, nesting, list[0], list[1])
	nesting()
	loops[int]()

	type Twin struct{ Plain }
	fmt.Println(local() == any(Twin{}), nameOf(Twin.Do), nameOf(Twin{}.Do))
	fmt.Println(nameOf(struct{ Plain }.do), nameOf(interface{ do() }(Plain{}).do), nameOf(error.Error))
	fmt.Println(nameOf(reflect.Value.Method), nameOf(reflect.Type.MethodByName))

	for _, value := range []any{
		struct{ Whole }{}, struct{ *Renamed }{}, struct{ Pointer }{}, struct{ Box[int] }{}, struct{ any }{}, struct{ byte }{},
		Box[struct{ Whole }]{}, Box[struct{ int }]{}, Box[struct{ hidden }]{}, Box[struct{ Plain }]{}, Box[struct{ Twin }]{},
		Box[struct{ _ error }]{},
		struct {
			_ int "é\u00a0\xff\u2028\U0001F600\U000e0001\x7f"
		}{},
	} {
		fmt.Printf("%T\n", value)
	}
	fmt.Println(any(struct{ Whole }{}) == any(struct{ int }{}))
}
