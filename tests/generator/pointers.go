package main

import (
	"fmt"
	"slices"
	"strings"
)

// This part of a program moves values with pointers between locals, parameters, package variables and old objects,
// while collections go on. Its functions are short, since a wrong answer of escape analysis shows only where nothing
// else makes the same pointer escape.

// A spot is an addressable expression that has no effects and never panics.
type spot struct {
	text string
	*layout
}

type mover struct {
	*generator
	kinds     []int // Of statements.
	layouts   []*layout
	lasting   []spot // In package variables and old objects.
	locals    []spot
	functions []signature
	depth     int
}

// A signature stands for func(k int64, value, *pointer) result.
type signature struct {
	name                   string
	value, pointer, result *layout
}

func (g *generator) pointerPart() {
	m := &mover{generator: g}
	// Each program keeps to a few kinds of leaves and of statements, so that rare combinations of them come about.
	palette := []*layout{choose(g, []*layout{nodeLeaf, choose(g, leaves[:pointerLeaves])})}
	for range g.IntN(2) * g.IntN(6) {
		palette = append(palette, choose(g, leaves))
	}
	for range 3 + g.IntN(12) {
		m.kinds = append(m.kinds, g.IntN(18))
	}
	for range 2 + g.IntN(2) {
		m.layouts = append(m.layouts, g.declareLayout(palette, m.layouts))
	}
	// One leaf also stands alone.
	m.layouts = append(m.layouts, choose(g, []*layout{nodeLeaf, textLeaf, listLeaf}))
	g.line("run(\"pointers\", func() {")
	for i, t := range m.layouts {
		name := g.global("g", i)
		if g.IntN(2) == 0 {
			g.declare(func() { g.line("var %s %s", name, t.name) })
			m.lasting = append(m.lasting, spot{name, t})
		} else {
			g.declare(func() { g.line("var %s *[2]%s", name, t.name) })
			g.line("%s = new([2]%s)", name, t.name)
			m.lasting = append(m.lasting, spot{name + "[0]", t}, spot{name + "[1]", t})
		}
	}
	for range 4 {
		g.declare(m.function)
	}
	m.locals = nil
	g.line("k := hide(int64(%d))\nown := nodeOf(k)\n_ = own", g.IntN(100))
	for _, s := range m.lasting {
		if g.IntN(3) > 0 {
			g.line("%s = %s", s.text, g.build(s.layout))
		}
	}
	for _, f := range m.functions {
		g.line("%s(%s)", f.result.see, m.call(f))
	}
	g.line("mix(deep(20))\nruntime.GC()\ncollect()")
	for _, s := range m.lasting {
		g.line("%s(%s)", s.see, s.text)
	}
	for _, s := range m.lasting {
		g.line("%s = %s", s.text, s.zero())
	}
	g.line("})")
	m.overlap()
	if g.IntN(8) == 0 {
		m.relay()
	}
}

func (m *mover) function() {
	f := signature{m.global("m", len(m.functions)), choose(m.generator, m.layouts), choose(m.generator, m.layouts), choose(m.generator, m.layouts)}
	m.line("%sfunc %s(k int64, value %s, pointer *%s) (result %s) {", m.oneOf(m.mayInline(), "//go:noinline\n"), f.name, f.value.name, f.pointer.name, f.result.name)
	m.line("own := nodeOf(k)\n_ = own\n%s", m.oneOf("", "collect()"))
	m.locals = []spot{{"value", f.value}, {"(*pointer)", f.pointer}, {"result", f.result}}
	m.block(1 + m.IntN(1+m.IntN(6)))
	m.line("return %s\n}", m.oneOf("", m.value(f.result)))
	m.functions = append(m.functions, f)
}

func (m *mover) call(f signature) string {
	pointer := "new(" + m.build(f.pointer) + ")"
	if s, ok := m.spotOf(f.pointer); ok && m.IntN(2) == 0 {
		pointer = "&" + s.text
	}
	return fmt.Sprintf("%s(k+%d, %s, %s)", f.name, m.IntN(9), m.value(f.value), pointer)
}

// inside gives a spot and its parts, with one element for each array.
func (m *mover) inside(s spot) []spot {
	all := []spot{s}
	for i := range s.parts {
		if s.length > 0 {
			i = m.IntN(s.length)
		}
		all = append(all, m.inside(m.part(s, i))...)
	}
	return all
}

// anySpot prefers whole values and recent variables.
func (m *mover) anySpot() spot {
	s := choose(m.generator, m.lasting)
	if len(m.locals) > 0 && m.IntN(5) < 3 {
		s = m.locals[len(m.locals)-1-m.IntN(1+m.IntN(len(m.locals)))]
	}
	if m.IntN(3) == 0 {
		return choose(m.generator, m.inside(s))
	}
	return s
}

func (m *mover) spotOf(t *layout) (spot, bool) {
	var all []spot
	for _, root := range slices.Concat(m.lasting, m.locals) {
		all = append(all, m.inside(root)...)
	}
	all = slices.DeleteFunc(all, func(s spot) bool { return s.layout != t })
	if len(all) == 0 {
		return spot{}, false
	}
	return choose(m.generator, all), true
}

func (m *mover) value(t *layout) string {
	if s, ok := m.spotOf(t); ok && m.IntN(2) == 0 {
		return m.alias(s).text
	}
	return m.build(t)
}

// local declares a variable, which the end of the block looks at.
func (m *mover) local(t *layout, value string) spot {
	s := spot{m.fresh(), t}
	m.line("%s := %s", s.text, value)
	m.locals = append(m.locals, s)
	return s
}

func (m *mover) block(statements int) {
	if m.depth > 2 {
		return
	}
	m.depth++
	defer func() { m.depth-- }()
	outer := len(m.locals)
	for range statements {
		m.statement()
	}
	if len(m.locals) > outer {
		m.line("%s", m.oneOf("collect()", "collect()", "runtime.GC()", ""))
	}
	for _, s := range m.locals[outer:] {
		if t, ok := m.spotOf(s.layout); ok && t != s && m.IntN(3) > 0 {
			m.line("%s = %s", t.text, s.text)
		} else {
			m.line("%s(%s)", s.see, s.text)
		}
	}
	m.locals = m.locals[:outer]
}

func (m *mover) compare(s spot) {
	if !s.comparable {
		return
	}
	other := m.oneOf(s.zero(), m.value(s.layout))
	if m.IntN(6) == 0 {
		other = "any(" + other + ")"
	}
	m.line("if %s %s %s {", s.text, m.oneOf("==", "!=", "!="), other)
	m.line("mix(1)")
	m.block(m.IntN(3) / 2)
	m.line("}")
}

func (m *mover) statement() {
	s := m.anySpot()
	switch choose(m.generator, m.kinds) {
	case 0, 1, 2, 3, 12, 13:
		// The copy may be all that keeps its objects alive.
		copied := m.local(s.layout, m.alias(s).text)
		if m.IntN(3) > 0 {
			m.compare(copied)
		}
		if m.IntN(2) == 0 {
			m.line("%s = %s", m.alias(s).text, m.oneOf(s.zero(), m.build(s.layout)))
		}
	case 4, 5:
		m.line("%s = %s", m.alias(s).text, m.value(s.layout))
	case 6:
		if t, ok := m.spotOf(s.layout); ok {
			m.line("%s, %s = %[2]s, %s", s.text, t.text, m.oneOf(s.text, s.zero()))
		}
	case 7:
		m.compare(s)
	case 8:
		if len(m.functions) > 0 {
			f := choose(m.generator, m.functions)
			m.local(f.result, m.call(f))
		}
	case 9:
		before, after, _ := strings.Cut(m.oneOf("defer #()", "#()", "hide(#)()"), "#")
		m.line("%sfunc() {\n%s(%s)", before, s.see, s.text)
		m.block(m.IntN(3) / 2)
		m.line("}%s", after)
	case 10:
		carrier := m.oneOf("hide(%[2]s)", "hide[any](%[2]s).(struct{ v %[1]s }).v", "append([]%s(nil), %s)[0]",
			"map[int]%s{1: %s}[1]", "func() func() %[1]s { v := %[2]s; return func() %[1]s { collect(); return v } }()()")
		operand := s.text
		if strings.Contains(carrier, "[any]") {
			operand = fmt.Sprintf("struct{ v %s }{%s}", s.name, s.text)
		}
		m.local(s.layout, fmt.Sprintf(carrier, s.name, operand))
	case 11:
		m.line("for range %s {", m.oneOf("2", "k & 3", "upTo(2)"))
		m.block(1 + m.IntN(2))
		m.line("}")
	default:
		m.unsafeStatement()
	}
}

// overlap assigns arrays that share elements.
func (m *mover) overlap() {
	t := choose(m.generator, append(m.layouts[:1:1], nodeLeaf, textLeaf, wordLeaf, wordLeaf, halfLeaf, byteLeaf))
	longest, slack := max(2, 1100/t.size), 1+m.IntN(4)
	m.line("run(\"overlap\", func() {\nvar room [%d]%s\nall := %s", longest+slack, t.name, m.oneOf("room[:]", "hide(room[:])"))
	if t.pointers {
		m.line("for k := range int64(5) {\nown := nodeOf(k)\n_ = own\nv := %s", m.build(t))
		m.line("for i := int(k); i < len(all); i += 5 { all[i] = v }\n}")
	} else {
		m.line("for i := range all { all[i] = %s(i) }", t.name)
	}
	window := func() string {
		return fmt.Sprintf(m.oneOf("(*T)(all[%d:])", "(*T)(all[hide(%d):])", "(*T)(hide(all[%d:]))"), m.IntN(slack+1))
	}
	for range 2 + m.IntN(3) {
		m.line("{\ntype T = [%d]%s\np, q := %s, %s", max(2, m.byteCount()/t.size), t.name, window(), window())
		m.line("%s\n}", m.oneOf("*p = *q", "*p = *q", "*p = *q", "*p = T(q[:])", "*p = same(*q)", "*p, *q = *q, *p",
			"v := *q; *p = T{}; *q = v", "v := *q; p[1] = p[0]; *p = v", "copy(p[:], q[:])", "for i, e := range *q { p[i] = e }"))
	}
	m.line("for _, e := range all { %s(e) }\n})", t.see)
}

// relay hands a young value from one old object to the next. Most of its time goes by between two stores to one
// object, with no call, so that is where signals arrive.
func (m *mover) relay() {
	t := choose(m.generator, m.layouts)
	m.line("run(\"relay\", func() {\ntype load struct { a %s; owner *node; work float64; _ [%d]int }", t.name, m.IntN(16))
	m.line("type station struct { load; _ [%d]byte }", 500+m.IntN(200))
	m.line("line, owner := make([]station, %d), onHeap(1)\nretained = line\nruntime.GC()", 60+m.IntN(100))
	m.line("repeat(func() {\nk := int64(3)\nown := nodeOf(k)\n_ = own\nline[0].a = %s", m.build(t))
	m.line("for i := 1; i < len(line); i++ {\nto, from := &line[i].load, &line[i-1].load")
	m.line("%s\nfrom.a = %s\nwork := from.work", m.oneOf("*to = *from", "to.a = from.a"), t.zero())
	for range 2 + m.IntN(8) {
		m.line("work = slow(slow(slow(slow(work))))")
	}
	m.line("to.work = work\n%s\n}", m.oneOf("to.owner = owner", "to.owner = from.owner"))
	m.line("%s(line[len(line)-1].a)\n})\nmix(int64(line[9].work * 1e6))\nseeNode(owner)\nretained = nil\n})", t.see)
}
