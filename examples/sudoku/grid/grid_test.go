package grid

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const solved = `123456789 456789123 789123456 231564897 564897231 897231564 312645978 645978312 978312645`

func TestParseRejects(t *testing.T) {
	for text, want := range map[string]string{
		"123":                          "have 3 cells, want 81",
		"x" + strings.Repeat(".", 80):  "cell 1 is 'x', not a digit or a dot",
		"11" + strings.Repeat(".", 79): "cell 2 repeats the digit 1",
	} {
		if _, err := Parse(text); err == nil || err.Error() != want {
			t.Errorf("Parse(%q) gives %v, want %s", text, err, want)
		}
	}
}

func TestOneMissingDigitHasOneSolution(t *testing.T) {
	want, _ := Parse(solved)
	puzzle, _ := Parse(strings.ReplaceAll(solved, "5", "."))
	if got := slices.Collect(puzzle.Solutions()); !slices.Equal(got, []Grid{want}) {
		t.Errorf("got %v", got)
	}
}

func ExampleGrid_Row() {
	g, _ := Parse(strings.Replace(solved, "5", ".", 1))
	fmt.Println(g.Row(0))
	// Output: 123 4.6 789
}
