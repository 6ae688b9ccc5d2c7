// Package grid solves sudoku puzzles by backtracking.
package grid

import (
	"fmt"
	"iter"
	"math/bits"
	"strings"
)

// A Grid holds the cells row by row. An empty cell is 0.
type Grid [81]uint8

// Parse reads 81 cells, each a digit or a dot. Blanks are ignored.
func Parse(text string) (Grid, error) {
	var g Grid
	cells := strings.Join(strings.Fields(text), "")
	if len(cells) != len(g) {
		return g, fmt.Errorf("have %d cells, want %d", len(cells), len(g))
	}
	for i, c := range cells {
		switch {
		case c == '.':
		case c < '1' || c > '9':
			return g, fmt.Errorf("cell %d is %q, not a digit or a dot", i+1, c)
		case g.candidates(i)&(1<<(c-'0')) == 0:
			return g, fmt.Errorf("cell %d repeats the digit %c", i+1, c)
		default:
			g[i] = uint8(c - '0')
		}
	}
	return g, nil
}

// candidates has bit d set if the digit d is not yet in the cell's row, column or box.
func (g *Grid) candidates(cell int) uint16 {
	row, column := cell/9, cell%9
	box := row/3*27 + column/3*3
	var used uint16
	for i := range 9 {
		used |= 1<<g[row*9+i] | 1<<g[i*9+column] | 1<<g[box+i/3*9+i%3]
	}
	return ^used & 0b11_1111_1110
}

// Solutions yields each way to fill the empty cells.
func (g Grid) Solutions() iter.Seq[Grid] {
	return func(yield func(Grid) bool) { g.search(yield) }
}

func (g Grid) search(yield func(Grid) bool) bool {
	// The cell with the fewest candidates keeps the search narrow.
	best, choices := -1, ^uint16(0)
	for cell, digit := range g {
		if digit != 0 {
			continue
		}
		if c := g.candidates(cell); bits.OnesCount16(c) < bits.OnesCount16(choices) {
			best, choices = cell, c
		}
	}
	if best < 0 {
		return yield(g)
	}
	for ; choices != 0; choices &= choices - 1 {
		g[best] = uint8(bits.TrailingZeros16(choices))
		if !g.search(yield) {
			return false
		}
	}
	return true
}

// Row returns one row as text, with dots for empty cells.
func (g Grid) Row(row int) string {
	var text strings.Builder
	for i, digit := range g[row*9:][:9] {
		if i > 0 && i%3 == 0 {
			text.WriteByte(' ')
		}
		text.WriteByte(".123456789"[digit])
	}
	return text.String()
}
