// Sudoku solves the puzzles in puzzles.txt, each on a goroutine of its own.
package main

import (
	_ "embed"
	"fmt"
	"log"
	"runtime"
	"strings"
	"sync"

	"example.com/sudoku/grid"
)

//go:embed puzzles.txt
var puzzles string

// parallelMap applies f to all items at once, and keeps their order.
func parallelMap[In, Out any](items []In, f func(In) Out) []Out {
	results := make([]Out, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { results[i] = f(item) })
	}
	group.Wait()
	return results
}

func solve(text string) [2]grid.Grid {
	puzzle, err := grid.Parse(text)
	if err != nil {
		log.Fatal(err)
	}
	for solution := range puzzle.Solutions() {
		return [2]grid.Grid{puzzle, solution}
	}
	log.Fatalf("%s has no solution", text)
	return [2]grid.Grid{}
}

func main() {
	results := parallelMap(strings.Fields(puzzles), solve)
	fmt.Printf("Solved %d puzzles on %s/%s.\n", len(results), runtime.GOOS, runtime.GOARCH)
	for row := range 9 {
		var columns []string
		for _, result := range results {
			columns = append(columns, result[0].Row(row)+" > "+result[1].Row(row))
		}
		fmt.Println(strings.Join(columns, "  |  "))
	}
}
