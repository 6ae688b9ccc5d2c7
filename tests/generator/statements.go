package main

import (
	"fmt"
	"strings"
)

// scalarPart is about arithmetic, control flow, loops and the calling convention.
func (g *generator) scalarPart() {
	functions := 1
	if g.large {
		functions = 3
	}
	for g.function = range functions {
		g.declare(g.declaration)
		name := g.global("f", g.function)
		g.line("for _, in := range [...]struct{ x int64; y uint32; z int8 }{")
		for range 2 {
			g.line("{%s, %s, %s},", g.literal("int64"), g.literal("uint32"), g.literal("int8"))
		}
		g.line("} { run(%q, func() { mix(%[1]s(in.x, in.y, in.z)) }) }", name)
	}
}

func (g *generator) declaration() {
	g.variables = []variable{{name: "x", kind: "int64"}, {name: "y", kind: "uint32"}, {name: "z", kind: "int8"}}
	g.line("func %s(x int64, y uint32, z int8) (result int64) {", g.global("f", g.function))
	g.line("var cell, other int64 = x, 1")
	g.line("r := record{pair: pair{z, y, &cell}, d: x}")
	g.line("q, s := %s, pair{1, y, &%s}", g.oneOf("&r", "hide(&r)", "&record{pair: r.pair}"), g.oneOf("cell", "other"))
	g.line("list, bytes, table := %s, hide(make([]byte, 12)), map[int]int16{}", g.oneOf("r.row[:]", "[]int32{1, 2, 3}"))
	g.line("word := text[y&3:]")
	g.line("_, _, _, _, _, _ = q, s, list, bytes, table, other")
	if g.large {
		g.block(3, 4+g.IntN(12))
	} else {
		g.block(1+g.IntN(2), 2+g.IntN(3))
	}
	g.line("for _, e := range list { mix(e) }")
	g.line("mixAll([]byte(word))")
	g.line("return result + x + cell + r.d + int64(s.b) + int64(q.row[2])")
	g.line("}")
}

// Every variable is used at the end of its block, so that many are live at once.
func (g *generator) block(depth, statements int) {
	outer := len(g.variables)
	for range statements {
		g.statement(depth)
	}
	for _, v := range g.variables[outer:] {
		g.line("mix(%s)", v.name)
	}
	g.variables = g.variables[:outer]
}

func (g *generator) nested(depth int, declared ...variable) {
	outer := len(g.variables)
	for _, v := range declared {
		g.variables = append(g.variables, v)
		g.line("_ = %s", v.name)
	}
	g.block(depth-1, 1+g.IntN(4))
	g.variables = g.variables[:outer]
}

func (g *generator) target() variable {
	if v := g.variables[g.IntN(len(g.variables))]; !v.fixed && g.IntN(3) > 0 {
		return v
	}
	return g.place(1)
}

func (g *generator) statement(depth int) {
	if depth > 0 && g.IntN(5) < 2 {
		g.compound(depth)
		return
	}
	switch to := g.target(); g.IntN(27) {
	case 0, 1, 2, 3:
		v := variable{name: g.fresh(), kind: g.anyInteger()}
		g.line("%s := %s", v.name, g.integer(v.kind, g.IntN(4)))
		g.variables = append(g.variables, v)
	case 4, 5, 6:
		g.line("%s %s %s", to.name, g.oneOf("=", "=", "+=", "-=", "^=", "|=", "*="), g.integer(to.kind, g.IntN(3)))
	case 7:
		second := g.target()
		g.line("%s, %s = %s, %s", to.name, second.name, g.integer(to.kind, 1), g.integer(second.kind, 1))
	case 8:
		g.line("%s", g.oneOf("r = *q", "*q = same(r)", "s = r.pair", "s, r.pair = r.pair, s", "q.row = hide(r.row)",
			"r.row = [5]int32{}", "s.p = &q.d", "r.p = new(x)", "q = &record{pair: s}", "copy(list, list[1:])", "mix(deep(60))",
			"list = append(list[:1:1], r.row[:3]...)", "list = q.row[1:]", "if r == *q || s == r.pair { result++ }"))
	case 9:
		g.line("if i := %s; i >= %d && i < len(list)%s { mix(list[i]) }", g.integer("int", 1), g.IntN(2), g.oneOf("", "-1"))
	case 10:
		at := g.IntN(8)
		if g.IntN(2) == 0 {
			g.line("mix(uint32(bytes[%d]) | uint32(bytes[%d])<<8 | uint32(bytes[%d])<<16 | uint32(bytes[%d])<<24)", at, at+1, at+2, at+3)
		} else {
			g.line("bytes[%d], bytes[%d] = byte(y%s), byte(y%s)", at, at+1, g.oneOf("", ">>8"), g.oneOf(">>8", "", ">>16"))
		}
	case 11:
		if g.loops > 0 {
			g.line("if %s { %s }", g.condition(1), g.oneOf("break", "continue"))
		} else if g.function > 0 && depth == 3 && g.IntN(3) == 0 {
			g.line("mix(%s(x, y, z))", g.global("f", g.IntN(g.function)))
		}
	case 12:
		// These may panic, and must do so in every build or in none.
		risky := g.oneOf("list[%s&7]", "len(bytes[%s%%14:])", "100/(%s&15)")
		g.line("func() { defer func() { mix(pick(recover() == nil, 1, 2)) }(); result++; mix("+risky+"); result++ }()", g.integer("int", 1))
	case 13:
		g.aggregate()
	case 14:
		g.shuffle()
	case 15, 16:
		g.kernel()
	case 17:
		g.textStatement()
	case 18, 19:
		g.lanes()
	case 20:
		g.growth()
	case 21:
		g.callback()
	case 22, 23:
		g.search()
	case 24:
		g.leafCalls()
	case 25:
		g.guessedCalls()
	default:
		g.line("mix(%s)", g.integer(g.anyInteger(), 4))
	}
}

func (g *generator) compound(depth int) {
	switch g.IntN(9) {
	case 0, 1:
		g.line("if %s {", g.condition(2))
		g.nested(depth)
		if g.IntN(2) == 0 {
			g.line("} else {")
			g.nested(depth)
		}
		g.line("}")
	case 2, 3, 4:
		g.loop(depth)
	case 5:
		g.line("switch %s %% 12 {", g.integer("int32", 1))
		for value := -2; value < 11; value += 1 + g.IntN(3) {
			g.line("case %d:", value)
			g.nested(1)
			g.line("%s", g.oneOf("", "", "fallthrough"))
		}
		g.line("default:\n}")
	case 6:
		loops := g.loops
		g.loops = 0
		g.line("%s {", g.oneOf("func()", "defer func()"))
		g.nested(depth)
		g.line("}()")
		g.loops = loops
	case 7:
		g.typeSwitch()
	default:
		// A loop with two ways in.
		name := g.fresh()
		g.line("{\n%s := 0\nif %s { goto %[1]sb }\n%[1]sa:\n{", name, g.condition(1))
		g.nested(1)
		g.line("}\n%sb:\n{", name)
		g.nested(1)
		g.line("}\nif %s++; %[1]s < 3 { goto %[1]sa }\n}", name)
	}
}

// typeSwitch has up to two dozen cases, and tries a value of each type and of some that it lacks.
func (g *generator) typeSwitch() {
	values := []string{"nil"}
	var cases []string
	for length := range 3 + g.IntN(22) {
		kind := fmt.Sprintf("%s[%d]%s", g.oneOf("*", "[]", "chan "), length, g.anyInteger())
		values = append(values, fmt.Sprintf("(%s)(nil)", kind))
		if g.IntN(5) > 0 {
			cases = append(cases, kind)
		}
	}
	g.line("for _, boxed := range hide([]any{%s}) {\nswitch boxed.(type) {", strings.Join(values, ", "))
	for index, kind := range cases {
		g.line("case %s:\nmix(%d)", kind, index)
	}
	g.line("%s:\nmix(-1)\n}\n}", g.oneOf("default", "case nil"))
}

func (g *generator) loop(depth int) {
	counter := variable{name: g.fresh(), kind: "int", fixed: true}
	switch i := counter.name; g.IntN(6) {
	case 0:
		g.line("for %s := range %s {", i, g.oneOf("list", "upTo(3)", "r.row", "int(y % 4)", `"añb"`))
	case 1:
		g.line("for %s := len(list) - 1; %[1]s >= 0; %[1]s-- {", i)
	case 2:
		counter.kind = "int32"
		g.line("for _, %s := range %s {", i, g.oneOf("list", "r.row", "&q.row"))
	default:
		// The counter may wrap around.
		counter.kind = g.anyInteger()
		steps := g.fresh()
		g.line("for %s, %s := %s, 0; %[1]s %[4]s %[5]s; %[1]s %[6]s %[7]d {", i, steps, g.leaf(counter.kind),
			g.oneOf("<", "<=", "!=", ">", ">="), g.oneOf(g.literal(counter.kind), g.leaf(counter.kind)), g.oneOf("+=", "-="), 1+g.IntN(3))
		g.line("if %s++; %[1]s > 4 { break }", steps)
	}
	g.loops++
	g.nested(depth, counter)
	g.loops--
	g.line("}")
}
