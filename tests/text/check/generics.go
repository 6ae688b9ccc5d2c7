package p

type Number interface{ ~int | ~float64 }
type Set[T comparable] = map[T]bool
type Meters int

func Sum[T Number](items ...T) (total T)                    { return }
func Map[S ~[]E, E, R any](items S, convert func(E) R) []R { return nil }
func Same[T any](x T) T                                     { return x }

var _ float64 = Sum(1, 2.5)
var _ Meters = Sum(Meters(1), 2)
var _ []int = Map([]int{}, Same)
var _ func(string) string = Same
var _ map[any]bool = Set[any]{}

var _ = Sum("a")            // ERROR string does not satisfy Number
var _ = Sum()               // ERROR cannot infer T
var _ = Sum(n, float64(n))  // ERROR type float64 of float64\(n\) does not match inferred type int for T
var _ = Same                // ERROR without instantiation
var _ Set[func()]           // ERROR func\(\) does not satisfy comparable
var _ Number                // ERROR outside a type constraint
var n int

type Shower interface{ Show() }

func narrow[T any](s Shower, x T) {
	_ = s.(T)
	_ = s.(Meters) // ERROR missing method Show
	_ = x == x     // ERROR incomparable types in type set
	_ = x.(int)    // ERROR cannot use type assertion on type parameter
}
