package p

type List struct{ next *List }
type Visitor interface{ Visit() Walker }
type Walker interface{ Visitor }
type Adder[A Adder[A]] interface{ Add(A) A }
type Boxed struct{ box Box[Boxed] }
type Box[T any] struct{ item *T }

type Inline[T any] struct{ item T }
type Endless struct{ inner Inline[Endless] } // ERROR invalid recursive type
type Self [1]Self                            // ERROR invalid recursive type: Self refers to itself
type Alias = []Alias                         // ERROR invalid recursive type

const first = second // ERROR initialization cycle
const second = first

var value int = read() // ERROR initialization cycle for value\n.*value refers to read\n.*read refers to value

func read() int { return value }

// A constant depends on all that it mentions, even in the body of a function literal.
const direct = len([1]func(){func() { _ = direct }}) // ERROR initialization cycle: direct refers to itself

const indirect = len([1]func(){mentionsIndirect}) // ERROR initialization cycle for indirect

func mentionsIndirect() { _ = indirect }

var measured [2]int = [2]int{measure} // ERROR initialization cycle for measured

const measure = len(measured)

// These need only the size of something that is not finished.
func ownSize([len([1]any{ownSize})]int) {}

func _() {
	type ring chan [len([1]any{func(r ring) { <-r }})]byte
}
