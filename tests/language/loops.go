// Loops that are unrolled or flattened must do what they do when a call in the body keeps them as written,
// up to the iteration that panics.
package main

import (
	"fmt"
	"math"
)

type hook interface{ visit() }

type free struct{}

func (free) visit() {}

type pinned struct{}

//go:noinline
func (pinned) visit() {}

type kernel struct {
	name string
	run  func(a, b []int, from, to int) int
}

func kernels[H hook](h H) []kernel {
	return []kernel{
		{"sum", func(a, b []int, from, to int) (sum int) {
			for i := from; i < to; i++ {
				h.visit()
				sum = sum*3 + a[i]*b[i]
			}
			return sum
		}},
		{"carry", func(a, b []int, from, to int) int {
			for i := from; i < to; i++ {
				h.visit()
				a[i+1] += a[i] + b[i-1]
			}
			return 0
		}},
		{"reverse", func(a, b []int, from, to int) int {
			for i := from; i < to; i++ {
				h.visit()
				a[i] = b[to-1-i]
			}
			return 0
		}},
		{"stride", func(a, b []int, from, to int) int {
			i := from
			for ; i < to; i += 2 {
				h.visit()
				a[i], b[2*i] = b[i+1], i
			}
			return i
		}},
		{"swap", func(a, b []int, from, to int) int {
			x, y := 1, 2
			for i := from; i < to; i++ {
				h.visit()
				x, y = y, x
				a[i] = x
			}
			return x - y
		}},
		{"extremes", func(a, b []int, from, to int) (count int) {
			for _, base := range []int{math.MaxInt - 24, math.MinInt + 2} {
				for i := base + from; i < base+to+4; i++ {
					h.visit()
					count = count*5 + i
					a[i-base] = count
				}
			}
			return count
		}},
		{"grid", func(a, b []int, from, to int) int {
			var grid [3][3]int
			for i := range 3 {
				for j := 2; j >= 0; j-- {
					h.visit()
					grid[i][j] = a[i+from] * b[j]
				}
			}
			return grid[0][1] + 7*grid[2][0]
		}},
		{"exits", func(a, b []int, from, to int) int {
			var i uint8
			for i = 250; i < 255; i++ {
				h.visit()
				if int(i)-250 == from {
					continue
				}
				if a[i-250]++; int(i)-250 == to {
					break
				}
			}
			for j := int8(125); j <= 127; j++ {
				h.visit()
				if b[0]++; j == -127 {
					return int(j) + int(i)
				}
			}
			return 0
		}},
	}
}

func outcome(k kernel, lengthA, lengthB, from, to int) (text string) {
	memory := make([]int, 48)
	for i := range memory {
		memory[i] = i*i + 1
	}
	defer func() { text += fmt.Sprint(recover(), memory) }()
	return fmt.Sprint(k.run(memory[2:2+lengthA], memory[26:26+lengthB], from, to))
}

func main() {
	plain := kernels(pinned{})
	for index, fast := range kernels(free{}) {
		differences := 0
		for _, lengthA := range []int{0, 4, 5, 9, 13, 20} {
			for _, lengthB := range []int{1, 6, 10, 20} {
				for from := -1; from < 3; from++ {
					for to := 0; to < 20; to++ {
						if outcome(fast, lengthA, lengthB, from, to) != outcome(plain[index], lengthA, lengthB, from, to) {
							differences++
						}
					}
				}
			}
		}
		fmt.Println(fast.name, differences)
	}
}
