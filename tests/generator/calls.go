package main

import (
	"fmt"
	"strings"
)

// callback passes a function or an interface to code that may be copied for it.
func (g *generator) callback() {
	g.line("{\nitems := ramp[int32](%s %% 30)\nbias := int32(%s)\n_ = bias", g.leaf("uint"), g.leaf("int8"))
	less := func() string {
		return g.oneOf("ascending", "func(a, b int32) bool { return a > b }", "func(a, b int32) bool { return a^bias < b^bias }",
			"func(a, b int32) bool { bias++; return a&7 < b&7 }", "hide(ascending)")
	}
	switch g.IntN(3) {
	case 0:
		g.line("arrange(%s(items))", g.oneOf("upwards", "downwards"))
	default:
		g.line("arrangeBy(items, %s, %s, 2)", less(), less())
	}
	g.line("mixAll(items)\nmix(bias)\n}")
}

// leafCalls keeps numbers and pointers, to the stack and the heap, across calls that have no safe point and others
// that do. A leaf may need few registers or all, call the leaves before it, or panic.
func (g *generator) leafCalls() {
	var leaves []string
	for range 1 + g.IntN(4) {
		name := g.global("leaf"+g.fresh(), 0)
		g.declare(func() { g.leafFunction(name, leaves) })
		leaves = append(leaves, name)
	}
	g.line("func() {\nvar own node\nlist := ramp[int64](%s %% 12 + 6)", g.leaf("uint"))
	g.line("defer func() { collect(); mix(pick(recover() == nil, 1, 2)); mix(own.id); mixAll(list) }()")
	count := 1 + g.IntN(12)
	for i := range count {
		g.line("n%d, f%[1]d, p%[1]d := int64(%s), hide(%[1]d.5), %[3]s", i, g.leaf("int8"), g.oneOf("hide(&own)", "&own", "onHeap(4)"))
	}
	g.line("for i := range int64(%d) {", 1+g.IntN(9))
	for range 1 + g.IntN(5) {
		a, b := g.IntN(count), g.IntN(count)
		g.line("if %s {", g.oneOf("true", "true", "i == 3", fmt.Sprintf("n%d&1 == 0", b)))
		switch g.IntN(8) {
		case 0:
			g.line("%s", g.oneOf("collect()", "mix(deep(60))", fmt.Sprintf("p%d = onHeap(i)", a)))
		case 1:
			g.line("copy(list[i&3:], list[n%d&3:])", a)
		default:
			g.line("n%d, f%d = %s(p%[1]d, list, n%[2]d+i, f%[1]d)", a, b, g.oneOf(leaves...))
		}
		g.line("}\np%d.id += n%d + i", b, a)
	}
	g.line("}")
	for i := range count {
		g.line("mix(n%d + p%[1]d.id + int64(tame(f%[1]d)))", i)
	}
	g.line("}()")
}

func (g *generator) leafFunction(name string, earlier []string) {
	g.line("//go:noinline\nfunc %s(p *node, list []int64, n int64, f float64) (int64, float64) {", name)
	terms := []string{"n"}
	for i := range g.IntN(2) * g.IntN(28) {
		g.line("t%d := list[%d] * (n + %[1]d)\nlist[%[3]d] ^= t%[1]d", i, g.IntN(6), g.IntN(6))
		terms = append(terms, fmt.Sprintf("t%d", i))
	}
	for range 1 + g.IntN(3) {
		if len(earlier) > 0 && g.IntN(2) == 0 {
			g.line("n, f = %s(p, list, n+1, f)", g.oneOf(earlier...))
		}
		g.line("%s", g.oneOf("p.id += n", "f = float64(f*0.5) + float64(n&7)", "n = n/(p.id|1) + n<<(p.id&7)", "n += list[n&7]",
			"copy(list[1:], list[n&3:])", "for _, e := range list { n = 3*n + e }", "if n&63 == 5 { p = nil }; n += p.id"))
	}
	g.line("return %s, f\n}", strings.Join(terms, " ^ "))
}

// guessedCalls goes through an interface that few types of the package implement, and others that it cannot list.
func (g *generator) guessedCalls() {
	values := []string{"stride(3)", "&tally{}", "&tally{n: 5}", "new(stride(2))", "relay[int]{stride(7)}", "struct{ stepper }{stride(1)}"}
	g.line("func() {\ndefer func() { mix(pick(recover() == nil, 1, 2)) }()")
	g.line("steppers := hide([]stepper{%s, %s, %s})", g.oneOf(values...), g.oneOf(values...),
		g.oneOf(g.oneOf(values...), g.oneOf(values...), "nil", "(*stride)(nil)", "(*tally)(nil)"))
	g.line("n := int64(%s)\nfor i := range %d {", g.leaf("int16"), 1+g.IntN(5))
	g.line("n = %s\nmix(n)\n}\n}()", g.oneOf("steppers[i%3].step(n)", "stepTwice(steppers[i%3], n)", "steppers[0].step(steppers[i%3].step(n))"))
}
