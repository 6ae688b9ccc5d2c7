package main

import (
	"fmt"
	"slices"
	"strings"
)

// Each program has types of its own, whose values travel through calls, interfaces, maps and channels. That
// tries the calling convention, equality, hashing and the splitting of values.

const aggregates = 3

// A shape is a struct or an array. Its leaves are the paths to its scalars.
type shape struct {
	name   string
	leaves []variable
}

func (g *generator) member() shape {
	if len(g.shapes) > 0 && g.IntN(4) == 0 {
		if inner := g.shapes[g.IntN(len(g.shapes))]; len(inner.leaves) < 8 {
			return inner
		}
	}
	kind := g.oneOf(g.anyInteger(), g.anyInteger(), g.anyInteger(), "bool", "float32", "float64", "complex64", "string", "any", "*int64")
	scalar := shape{kind, []variable{{kind: kind}}}
	if g.IntN(6) > 0 {
		return scalar
	}
	length := g.IntN(4)
	array := shape{name: fmt.Sprintf("[%d]%s", length, kind)}
	for i := range length {
		array.leaves = append(array.leaves, variable{name: fmt.Sprintf("[%d]", i), kind: kind})
	}
	return array
}

// Types are declared as they are needed.
func (g *generator) anyShape() shape {
	if len(g.shapes) < aggregates && g.IntN(1+len(g.shapes)) == 0 {
		g.declare(g.declareShape)
	}
	return choose(g, g.shapes)
}

func (g *generator) declareShape() {
	s := shape{name: g.global("t", len(g.shapes))}
	g.line("type %s struct {", s.name)
	for field := range 1 + g.IntN(1+g.IntN(9)) {
		member := g.member()
		if g.IntN(12) == 0 {
			g.line("_ %s", member.name)
			continue
		}
		g.line("m%d %s", field, member.name)
		for _, leaf := range member.leaves {
			s.leaves = append(s.leaves, variable{name: fmt.Sprintf(".m%d%s", field, leaf.name), kind: leaf.kind})
		}
	}
	g.line("}")
	g.line("%sfunc make_%s(n int64) (v %[2]s) {", g.mayInline(), s.name)
	for i, leaf := range s.leaves {
		g.line("v%s = %s", leaf.name, scalarOf(leaf.kind, fmt.Sprintf("(n + %d)", i)))
	}
	g.line("return\n}")
	g.line("%sfunc (v %s) show(k int8) {\nmix(k)", g.mayInline(), s.name)
	for _, leaf := range s.leaves {
		g.line("mix(%s)", integerOf(leaf.kind, "v"+leaf.name))
	}
	g.line("}")
	g.shapes = append(g.shapes, s)
}

// scalarOf makes a value from an int64, and integerOf goes the other way.
func scalarOf(kind, n string) string {
	switch kind {
	case "bool":
		return n + "&1 == 0"
	case "complex64":
		return fmt.Sprintf("complex(float32(int8(%s)), float32(%[1]s&7))", n)
	case "string":
		return fmt.Sprintf("text[%s&7:]", n)
	case "any":
		return fmt.Sprintf("pick[any](%s&2 == 0, %[1]s, nil)", n)
	case "*int64":
		return fmt.Sprintf("&cells[%s&3]", n)
	}
	return fmt.Sprintf("%s(%s)", kind, n)
}

func integerOf(kind, value string) string {
	switch kind {
	case "bool":
		return fmt.Sprintf("pick(%s, 1, 2)", value)
	case "complex64":
		return fmt.Sprintf("int64(real(%s) - imag(%[1]s))", value)
	case "float32", "float64":
		return fmt.Sprintf("int64(tame(float64(%s)))", value)
	case "string":
		return fmt.Sprintf("len(%s)", value)
	case "any":
		return fmt.Sprintf("unbox(%s)", value)
	case "*int64":
		return fmt.Sprintf("*pick(%s == nil, &cells[0], %[1]s)", value)
	}
	return value
}

// A shuffle returns its many arguments in the reverse order.
func (g *generator) declareShuffle() {
	var shapes []shape
	var params, types, names []string
	for i := range 1 + g.IntN(6) {
		s := g.anyShape()
		shapes = append(shapes, s)
		params = append(params, fmt.Sprintf("p%d %s", i, s.name))
		types = append([]string{s.name}, types...)
		names = append([]string{fmt.Sprint("p", i)}, names...)
	}
	g.line("%sfunc %s(%s) (%s) {", g.mayInline(), g.global("shuffle", len(g.shuffles)), strings.Join(params, ", "), strings.Join(types, ", "))
	g.line("%s", g.oneOf("", "", "mix(deep(40))", "defer p0.show(1)", "hide(&p0).show(2)"))
	g.line("return %s\n}", strings.Join(names, ", "))
	g.shuffles = append(g.shuffles, shapes)
}

func (g *generator) valueOf(s shape) string {
	return fmt.Sprintf("make_%s(%s)", s.name, g.integer("int64", g.IntN(2)))
}

func (g *generator) shuffle() {
	if len(g.shuffles) == 0 || g.IntN(2) == 0 {
		g.declare(g.declareShuffle)
	}
	which := g.IntN(len(g.shuffles))
	var arguments, results []string
	for _, s := range g.shuffles[which] {
		arguments = append(arguments, g.valueOf(s))
		results = append(results, g.fresh())
	}
	callee := fmt.Sprintf(g.oneOf("%s", "hide(%s)"), g.global("shuffle", which))
	g.line("{\n%s := %s(%s)", strings.Join(results, ", "), callee, strings.Join(arguments, ", "))
	for _, result := range results {
		g.line("%s.show(z)", result)
	}
	g.line("}")
}

// In these, a and b are values of the type T.
var aggregateUses = []string{
	"a, b = b, a",
	"mix(pick(a == b, 1, 2))",
	"mix(pick(any(a) == hide(any(b)), 1, 2))",
	"hide[shower](a).show(z)",
	"shower(&a).show(z)",
	"{ f := a.show; a = b; f(z) }",
	"T.show(b, z)",
	"hide((*T).show)(&b, z)",
	"func() { defer a.show(z); a = b }()",
	"{ m := map[T]T{a: b}; m[b] = a; a = m[a]; mix(len(m)) }",
	"{ c := make(chan T, 1); c <- a; select { case b = <-c: default: } }",
	"{ l := append([]T(nil), a, b); l[y&1] = l[1]; a = l[0] }",
	"{ l := [2]T{a, b}; for i, e := range l { l[1-i] = e }; a, b = l[0], l[1] }",
	"switch v := pick[any](y&1 == 0, a, &b).(type) { case T: b = v; case *T: a = *v }",
	"{ p := pick(y&2 == 0, &a, &b); *p = hide(b) }",
	"b = pick(z < 0, a, b)",
	"{ c := a; a = b; b = c; c.show(z) }",
	"{ c := a; b.show(z); a = c }",
	"{ var c T; for i := range 3 { d := c; c = a; if i == 1 { a = d } else { b = d } } }",
	"{ p := hide(&a); c := *p; *hide(&a) = b; b = c }",
	"{ p := hide(&a); c := *p; c.show(z); *p = T{} }",
	"{ l := hide([]T{a, b}); l[0], l[y&1] = l[y&1], l[0]; for _, e := range l { e.show(z) } }",
	"{ l := [2]T{a, b}; c := l; l[0] = b; a = c[y&1] }",
	"{ l := hide(&[3]T{a, b, a}); *l = [3]T{1: l[0]}; a, b = l[1], l[2] }",
	"a = func(v T) (w T) { w = v; v = b; if y&1 == 0 { return v }; return }(a)",
	"a, b = hide(func(v, w T) (T, T) { c := v; mix(deep(int(y & 63))); return w, c })(a, b)",
	"_, a = hide(func(v T, n int8) (T, T) { if n < 0 { return T{}, v }; return v, b })(a, z)",
	"{ p := &a; for range 2 { c := *p; p = &c; c, b = b, c }; a = *p }",
}

// literalOf takes some of the fields from a and b.
func (g *generator) literalOf(s shape) string {
	var fields []string
	for _, leaf := range s.leaves {
		end := strings.IndexAny(leaf.name[1:]+".", ".[") + 1
		name := leaf.name[1:end]
		field := name + ": "
		if slices.ContainsFunc(fields, func(f string) bool { return strings.HasPrefix(f, field) }) {
			continue
		}
		if g.IntN(2) == 0 {
			fields = append(fields, field+g.oneOf("a.", "b.")+name)
		}
	}
	return "T{" + strings.Join(fields, ", ") + "}"
}

func (g *generator) aggregate() {
	s := g.anyShape()
	g.line("{\ntype T = %s\nvar _ T\na := %s", s.name, g.valueOf(s))
	g.line("b := %s", g.oneOf("a", g.valueOf(s)))
	for range 1 + g.IntN(4) {
		if len(s.leaves) > 0 && g.IntN(3) == 0 {
			leaf := s.leaves[g.IntN(len(s.leaves))]
			g.line("%s%s = %s", g.oneOf("a", "b"), leaf.name, scalarOf(leaf.kind, g.leaf("int64")))
		}
		if g.IntN(6) == 0 {
			g.line("%s = %s", g.oneOf("a", "b", "*hide(&a)", "*hide(&b)"), g.literalOf(s))
		}
		g.line("%s", g.oneOf(aggregateUses...))
	}
	g.line("a.show(0)\nb.show(1)\n}")
}
