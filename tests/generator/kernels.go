package main

import "fmt"

// lanes is a loop that may be vectorized, over arrays that may overlap each other, a factor or their own headers.
func (g *generator) lanes() {
	kind := g.oneOf(g.anyInteger(), g.anyInteger(), "uint8", "float32", "float64")
	isFloat := kind[0] == 'f'
	g.line("func() {\nvar total %s = 3\nwhole := numbers[%[1]s](90)", kind)
	part := func() string {
		return g.oneOf(fmt.Sprintf("whole[%s%%20:]", g.leaf("uint")), "whole[:70]", "whole[40:]",
			fmt.Sprintf("numbers[%s](%s %% 80)", kind, g.leaf("uint")))
	}
	g.line("h := hide(&holder[%s]{a: %s, b: %s, rows: [][]%[1]s{%[4]s, nil}})", kind, part(), part(), part())
	g.line("a, b, f, k := h.a, h.b, hide(%s), hide(int(%s %% 9 / 8))", g.oneOf("&whole[17]", "&whole[85]", "&h.n"), g.leaf("uint8"))
	g.line("_, _, _, _ = a, b, f, k\nc := *f\n_ = c")
	g.line("defer func() { mix(pick(recover() == nil, 1, 2)); mixNumbers(whole, h.a, h.b, h.rows[0], []%s{total, h.n}) }()", kind)
	g.line("{\nsum := total")
	g.line("for %s {\n_ = i", g.oneOf("i := range a", "i := range b", "i := 0; i < len(h.a); i++", "i := 2; i < len(a)-1; i++", "i := range 40"))
	element := func() string {
		return g.oneOf("a[i]", "a[i]", "b[i]", "b[i]", "h.a[i]", "h.b[i]", "h.rows[k][i]", "b[i+1]", "a[i+16]")
	}
	operand := func() string { return g.oneOf(element(), element(), "c", "*f", "3", "h.n") }
	term := func() string {
		if isFloat {
			return g.oneOf(element(), fmt.Sprintf("%s(%s %s %s)", kind, element(), g.oneOf("+", "-", "*"), operand()), element()+"/7")
		}
		return g.oneOf(element(), fmt.Sprintf("(%s %s %s)", element(), g.oneOf("+", "-", "&", "|", "^"), operand()),
			fmt.Sprintf("(%s %s %d)", element(), g.oneOf("<<", ">>"), g.IntN(8)))
	}
	for range 1 + g.IntN(2) {
		assign := g.oneOf("+=", "-=", "^=", "|=", "&=")
		if isFloat {
			assign = g.oneOf("+=", "-=")
		}
		switch g.IntN(8) {
		case 0, 1:
			g.line("sum %s %s", assign, term())
		case 2:
			g.line("%s", g.oneOf("h.n++", element()+" = c"))
		default:
			g.line("%s %s %s", element(), g.oneOf("=", assign), term())
		}
	}
	g.line("}\ntotal = sum\n}\n}()")
}

// growth appends to slices where they are kept, and copies a few bytes.
func (g *generator) growth() {
	kind, item := "byte", g.leaf("uint8")
	if g.IntN(2) == 0 {
		kind, item = "*int64", g.oneOf("new(x)", "&q.d", "hide(new(x + 1))")
	}
	g.line("func() {\nvar own holder[%s]\nh := %s", kind, g.oneOf("&own", "hide(&own)"))
	g.line("h.rows = make([][]%s, 2)\nk := hide(1)\n_ = k", kind)
	g.line("for range %d {", 1+g.IntN(9))
	for range 1 + g.IntN(4) {
		to := g.oneOf("h.a", "h.a", "own.a", "h.b", "h.rows[k]", "(*h).b")
		switch g.IntN(7) {
		case 0:
			g.line("%s = append(%[1]s, %s[:min(len(%[2]s), 3)]...)", to, g.oneOf("h.a", "h.b", to))
		case 1:
			g.line("%s = %[1]s[:len(%[1]s)/2]", to)
		case 2:
			g.line("%s = append(%[1]s, func() %s { h.a, h.b = h.b, h.a; return %s }())", to, kind, item)
		case 3:
			if kind == "byte" {
				g.line("%s = append(%[1]s, %q...)", to, "0123456789abcdefghijklmnopqrstuvwxyz"[:g.IntN(24)])
			}
		case 4:
			g.line("if len(%s) >= 12 { %s }", to, fmt.Sprintf(g.oneOf("copy(%s[1:4], %[1]s[:3])", "copy(%s[:9], %[1]s[3:12])", "copy(%s[2:4], %[1]s[7:9])"), to))
		default:
			g.line("%s = append(%[1]s, %s)", to, g.oneOf(item, item+", "+item))
		}
	}
	g.line("}\nfor _, each := range [][]%s{h.a, h.b, h.rows[1]} {", kind)
	g.line("mix(len(each))\nfor _, e := range each { mix(%s) }\n}\n}()", map[string]string{"byte": "e", "*int64": "*e"}[kind])
}

// search is a loop that may skip a vector at a time, in arrays that may end early or cross a page.
func (g *generator) search() {
	kind := g.oneOf("uint8", "uint8", "uint8", "int8", "uint16", "int32", "uint32", "int64")
	g.line("func() {\ndefer func() { mix(pick(recover() == nil, 1, 2)) }()")
	g.line("a, b := haystacks[%s](%s %% 90, %d, %s %% 99, %d)", kind, g.leaf("uint"), g.IntN(24), g.leaf("uint"), g.IntN(256))
	g.line("c := hide(%s(%s))\n_, _ = b, c\nfound := -1", kind, g.oneOf("'c'", "0", "127", g.leaf("uint8")))
	test := func() string {
		bound := g.oneOf("0", "1", "31", "32", "33", "126", "127")
		if kind == "uint8" {
			bound = g.oneOf(bound, "128", "129", "200", "255")
		}
		return g.oneOf("e == c", "c == e", "e == "+bound, "e != b[i]", "e < "+bound, "e <= "+bound, "e > "+bound, "e >= "+bound,
			bound+" > e", "b[i] == c", "e != 'a'")
	}
	g.line("for %s {\ne := a[i]\n_ = e", g.oneOf("i := range a", "i := range a", "i := range b", "i := 3; i < len(a); i++", "i := hide(-1) + len(a)&1; i < 70; i++"))
	for range 1 + g.IntN(3)/2 {
		g.line("if %s { found = i; break }", g.oneOf(test(), test(), test()+" || "+test(), "!("+test()+")"))
	}
	g.line("}\nmix(found)\n}()")
}
