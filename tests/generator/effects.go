package main

import "strings"

// In this part of a program calls change what other operands read, and closures capture what the statement assigns.
// The spec leaves much of the outcome open, so the answer is gc's.

// In these, E stands for an expression, V for a local variable and S for a state.
var (
	reads = []string{"V", "V", "V", "shared", "counter", "S.n", "S.point.x", "S.cells[1]", "S.list[2]", "S.table[1]",
		"S.boxed.(int)", "len(S.table)"}
	effects = []string{"s.bump()", "s.bump()", "S.bump()", "change()", "change()", "keep(func() int { return V })",
		"keep(func() int { return V - 2*V })",
		"weigh(twice(s))"}
	states     = []string{"s", "s", "s", "s.next", "same(s)", "s.next.next"}
	operations = []string{"(E + E)", "(E - 3*E)", "(E ^ E<<(E&3))", "steps[E&15]", "S.list[E&3]", "S.cells[E&3]", "S.table[E&3]",
		"len(steps[E&7 : 8+E&7])", "steps[E&3 : 5+E&3 : 9+E&3][0]", "int(text[E&3 : 4+E&3][0])", "S.list[:1+E&3][0]",
		"weigh(E, E)", "weighAll(E, point{E, E}, E)", "weighAll(S.point, uint8(E), &point{E, 1}, E)", "S.point.plus(E)",
		"S.adder.plus(E)", "S.add(E)", "adders[E&1](E)", "adder(S.point).plus(E)", "max(E, E)", "(point{E, E}).x",
		"([]int{E, E, E})[E&1]", "(map[int]int{E & 1: E, 1: E})[1]", "byPoint[point{E & 1, E & 1}]", "byAny[E&3]",
		"append([]int{E}, E, E)[1]", "*new(E)", "pick(E&1 == 0 && E&2 == 0, E, E)", "pick(S.point == point{counter, E}, E, 1)",
		"int([]byte(text[E&3:])[0])", "int(float64(E&255) * 1.5)"}
	targets          = []string{"V", "V", "V", "V", "shared", "S.n", "S.point.y", "S.cells[E&3]", "S.cells[E&3]", "S.list[E&3]", "S.table[E&3]"}
	effectStatements = []string{"mix(E)", "T = E", "T += E", "T, T = E, E", "T, T = E, E", "T, T, T = E, E, E", "T, T = twice(s)",
		"T, _ = S.table[E&3]", "s, T = S.next, E", "S.point = point{E, E}", "if E&1 == 0 { T = E }",
		"for i := 0; i < 2; i, T = i+1, E { keep(func() int { return i + V }) }", "for T, T = range steps[:2] { mix(E) }",
		"for _, e := range [2]int{E, E} { T ^= e }", "for range upTo(2) { T -= E }", "defer mix(E - E)",
		"{ c := make(chan int, 1); same(c) <- E; T = <-c }", "T, T = func() (int, int) { return E, E }()",
		"switch E & 3 { case s.bump() & 3: T++; case shared & 3: T-- }"}
)

// expand replaces each capital letter that stands alone.
func (g *generator) expand(template string, depth int) string {
	var out strings.Builder
	for i, c := range template {
		if i > 0 && template[i-1] >= 'a' && template[i-1] <= 'z' {
			c = -c
		}
		switch {
		case c == 'V':
			out.WriteString(g.oneOf("a", "a", "b"))
		case c == 'S':
			out.WriteString(g.oneOf(states...))
		case c == 'T':
			out.WriteString(g.expand(g.oneOf(targets...), depth-1))
		case c == 'E' && depth > 0 && g.IntN(2) == 0:
			out.WriteString("(" + g.expand(g.oneOf(operations...), depth-1) + ")")
		case c == 'E' && g.IntN(5) < 2:
			out.WriteString(g.expand(g.oneOf(effects...), 0))
		case c == 'E':
			out.WriteString(g.expand(g.oneOf(reads...), 0))
		default:
			out.WriteRune(max(c, -c))
		}
	}
	return out.String()
}

func (g *generator) effectPart() {
	g.line("run(\"effects\", func() {\ns, shared := newState(), 1\ndefer s.finish()")
	g.line("change := func() int { shared += 5; return s.bump() }\n_ = change")
	// Each statement has variables of its own, so that no later one decides how a closure must capture them.
	for range 3 + g.IntN(4) {
		g.line("{\na, b := counter, shared\n%s\nmix(a + 3*b)\n}", g.expand(g.oneOf(effectStatements...), 2))
	}
	g.line("})")
}
