// An untyped constant takes the type that its context gives it, wherever it stands.
package main

import "fmt"

type celsius float32

var (
	scale float64    = 3
	pair  [2]float32 = [2]float32{1, 'a'}
	boxed any        = 2.0
)

func half[T ~float32 | ~int8](x T) T {
	x /= 2
	return x + 1
}

func one() complex64 { return 1 }

func main() {
	f, small, c := 1.5, uint8(200), complex(1, 2)
	f += 1 << 2
	small += 100.0
	c *= 2
	table := map[float64]celsius{1: 2}
	table[1] -= 5
	fmt.Println(f, small, c, table, scale, pair, boxed, half(celsius(5)), half(int8(5)), one())

	channel := make(chan float32, 2.0)
	channel <- 7
	switch <-channel {
	case 7:
		fmt.Println(append([]float64{}, 1, 2), min(f, 3), "abc"[1.0:])
	}
	for small = range 3 {
	}
	fmt.Printf("%T %v\n", small, small)
}
