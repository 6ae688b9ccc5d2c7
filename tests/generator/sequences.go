package main

import "fmt"

// near is an index that moves with a counter, and may leave its slice.
func (g *generator) near(i string) string {
	return fmt.Sprintf(g.oneOf("%s", "%s", "%s", "%s+1", "%s-1", "%s+3", "2*%s", "n-1-%s", "%s+k", "%s*3+k", "%s&3", "%s/2"), i)
}

// kernel is a tight loop over slices that may overlap. If it panics, it must do so in the same iteration in
// every build.
func (g *generator) kernel() {
	kind := g.anyInteger()
	g.line("func() {\nvar total %s\nvar fixed [%d]%[1]s", kind, 4+g.IntN(14))
	g.line("a := ramp[%s](%s %% 40)", kind, g.leaf("uint"))
	g.line("b := %s", g.oneOf("a", "a[len(a)/3:]", "fixed[:]", "ramp["+kind+"](50)", "hide(a)"))
	g.line("n, k := %s, int(%s %% 5)\n_, _, _ = n, k, b", g.oneOf("len(a)", "len(b)", "len(fixed)", "min(len(a), len(b))", "int(y % 45)"), g.leaf("int8"))
	g.line("defer func() { mix(pick(recover() == nil, 1, 2)); mix(total); mixAll(a); mixAll(b); mixAll(fixed[:]) }()")
	if g.IntN(2) == 0 {
		g.line("{\ntotal := total\nfixed := fixed")
	} else {
		g.line("{")
	}
	counters := []string{"i", "j"}[:1+g.IntN(4)/3]
	for _, i := range counters {
		g.line("for %s {\n_ = %s", fmt.Sprintf(g.oneOf("%s := range a", "%s := range n", "%s := range fixed", "%s := range 4",
			"%s := 1; %[1]s < n; %[1]s++", "%s := k; %[1]s <= n; %[1]s += 2", "%s := 0; %[1]s+3 < len(b); %[1]s += 4",
			"%s := n-1; %[1]s >= 0; %[1]s--", "%s := n; %[1]s > k; %[1]s -= 3", "%s := 0; %[1]s < len(a)-1; %[1]s++"), i), i)
	}
	element := func() string {
		return fmt.Sprintf("%s[%s]", g.oneOf("a", "a", "b", "fixed"), g.near(g.oneOf(counters...)))
	}
	for range 1 + g.IntN(3) {
		switch g.IntN(7) {
		case 0, 1:
			g.line("total %s %s", g.oneOf("+=", "^=", "= total*3 +"), element())
		case 2, 3:
			g.line("%s %s %s", element(), g.oneOf("=", "+=", "^="), g.oneOf(element(), "0", "total", kind+"(i)", g.leaf(kind)))
		case 4:
			g.line("if e := %s; e > total { total = e } else { total-- }", element())
		case 5:
			g.line("{ p, q := &%s, &%s; *p, *q = *q, *p }", element(), element())
		default:
			g.line("if %s == %d { %s }", element(), g.IntN(30), g.oneOf("break", "continue", "return", "a = a[1:]", "k++"))
		}
	}
	for range counters {
		g.line("}")
	}
	g.line("mix(total)\nmix(fixed[1])\n}\n}()")
}

func (g *generator) text(depth int) string {
	if depth <= 0 {
		return g.oneOf("word", "word", `""`, `"a"`, `"añb"`, `"abcdefgh"`, fmt.Sprintf("text[%s%%12:]", g.leaf("uint")))
	}
	x := g.text(depth - 1)
	return g.oneOf(
		fmt.Sprintf("(%s + %s)", x, g.text(depth-1)),
		fmt.Sprintf("string([]%s(%s))", g.oneOf("byte", "rune"), x),
		fmt.Sprintf("string(rune(%s))", g.leaf("int16")),
		fmt.Sprintf("string(bytes[%d:%d])", g.IntN(4), 4+g.IntN(8)),
		fmt.Sprintf("%s(%s, word)", g.oneOf("min", "max"), x))
}

func (g *generator) textStatement() {
	switch g.IntN(5) {
	case 0, 1:
		g.line("word = %s\nword = word[:min(len(word), 40)]", g.text(2))
	case 2:
		g.line("mix(pick(%s %s %s, 1, 2))", g.text(1), g.oneOf("==", "!=", "<", ">="), g.text(g.IntN(2)))
	case 3:
		g.line(`switch %s { case "", "añb": result++; case "a", "abcdefgh", "b": result--; case word: result *= 3 }`, g.text(g.IntN(2)))
	default:
		g.line("{ b := append([]byte(word), %s...); for i, c := range string(b) { b[i]++; mix(c) }; mixAll(b) }", g.text(1))
	}
}
