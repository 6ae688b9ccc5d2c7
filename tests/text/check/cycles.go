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
