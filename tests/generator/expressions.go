package main

import (
	"fmt"
	"strconv"
	"strings"
)

// Expressions have no effects and never panic, so the order of their evaluation does not matter.

var integers = []string{"int8", "int16", "int32", "int64", "int", "int", "uint8", "uint16", "uint32", "uint64", "uint"}

func widthOf(kind string) int {
	if width, err := strconv.Atoi(strings.TrimLeft(kind, "uint")); err == nil {
		return width
	}
	return wordBits
}

// literal favours the values at which rules change: small ones, powers of two and the ends of the range.
func (g *generator) literal(kind string) string {
	width := widthOf(kind)
	var value uint64
	switch g.IntN(5) {
	case 0, 1:
		value = uint64(g.IntN(20) - 4)
	case 2:
		value = 1<<g.IntN(width) + uint64(g.IntN(3)-1)
	case 3:
		value = -(1 << g.IntN(width)) + uint64(g.IntN(3)-1)
	default:
		value = g.Uint64() >> g.IntN(64)
	}
	if kind[0] == 'u' {
		return strconv.FormatUint(value<<(64-width)>>(64-width), 10)
	}
	return strconv.FormatInt(int64(value)<<(64-width)>>(64-width), 10)
}

func (g *generator) nonZero(kind string) string {
	for {
		if text := g.literal(kind); text != "0" {
			return text
		}
	}
}

func (g *generator) anyInteger() string { return g.oneOf(integers...) }

// leaf is never a constant of the language, so that nothing overflows at compile time.
func (g *generator) leaf(kind string) string {
	if g.IntN(8) == 0 {
		return fmt.Sprintf("%s(%s(%s))", g.oneOf("same", "hide"), kind, g.literal(kind))
	}
	if g.IntN(5) == 0 {
		return fmt.Sprintf("%s(%s)", kind, g.place(1).name)
	}
	recent := g.variables[max(0, len(g.variables)-4-g.IntN(20)):]
	return fmt.Sprintf("%s(%s)", kind, recent[g.IntN(len(recent))].name)
}

func (g *generator) index(length string, depth int) string {
	return fmt.Sprintf("%s %% uint(%s)", g.integer("uint", depth), length)
}

// place is a part of one of the aggregates that every function has.
func (g *generator) place(depth int) variable {
	switch g.IntN(11) {
	case 0:
		return variable{name: g.oneOf("r.a", "q.a", "s.a"), kind: "int8"}
	case 1:
		return variable{name: g.oneOf("r.b", "q.b", "s.b"), kind: "uint32"}
	case 2:
		return variable{name: g.oneOf("r.c", "q.c", "distant.gap[8999]"), kind: "uint16"}
	case 3:
		return variable{name: g.oneOf("r.d", "q.d", "distant.tail", "(*r.p)", "(*s.p)"), kind: "int64"}
	case 4:
		return variable{name: fmt.Sprintf("%s.row[%d]", g.oneOf("r", "q"), g.IntN(5)), kind: "int32"}
	case 5, 6:
		return variable{name: fmt.Sprintf("bytes[%d]", g.IntN(8)), kind: "uint8"}
	case 7:
		return variable{name: fmt.Sprintf("list[%s]", g.index("len(list)", depth-1)), kind: "int32"}
	case 8:
		return variable{name: fmt.Sprintf("distant.gap[%s]", g.index("9000", depth-1)), kind: "uint16"}
	case 9:
		return variable{name: fmt.Sprintf("table[%s&3]", g.integer("int", depth-1)), kind: "int16"}
	default:
		return variable{name: fmt.Sprintf("q.row[%s]", g.index("5", depth-1)), kind: "int32"}
	}
}

func (g *generator) integer(kind string, depth int) string {
	if depth <= 0 {
		return g.leaf(kind)
	}
	x := g.integer(kind, depth-1-g.IntN(2))
	other := func() string { return g.integer(kind, depth-1-g.IntN(2)) }
	operator := g.oneOf("+", "+", "-", "*", "&", "|", "^", "&^")
	switch g.IntN(17) {
	case 0, 1, 2:
		return fmt.Sprintf("(%s %s %s)", x, operator, other())
	case 3, 4, 5:
		return fmt.Sprintf("(%s %s %s)", x, operator, g.literal(kind))
	case 6:
		return fmt.Sprintf("(%s %s %s)", g.literal(kind), operator, x)
	case 7:
		return fmt.Sprintf("(%s %s %s)", x, g.oneOf("/", "%"), g.nonZero(kind))
	case 8:
		return fmt.Sprintf("(%s %s (%s | 1))", x, g.oneOf("/", "%"), other())
	case 9:
		return fmt.Sprintf("(%s %s %d)", x, g.oneOf("<<", ">>"), g.IntN(widthOf(kind)+2))
	case 10:
		count := g.integer(g.oneOf("uint8", "uint32", "uint"), depth-2)
		return fmt.Sprintf("(%s %s (%s%s))", x, g.oneOf("<<", ">>"), count, g.oneOf("", "&7", "&31", "&63", "%70"))
	case 11:
		return fmt.Sprintf("(%s%s)", g.oneOf("-", "^"), x)
	case 12:
		return fmt.Sprintf("%s(%s)", kind, g.integer(g.anyInteger(), depth-1))
	case 13:
		return fmt.Sprintf("pick(%s, %s, %s)", g.condition(depth-1), x, other())
	case 14:
		return fmt.Sprintf("%s(%s, %s)", g.oneOf("min", "max"), x, other())
	case 15:
		return fmt.Sprintf("%s(int64(tame(float64(%s))))", kind, g.float(g.oneOf("float32", "float64"), depth-1))
	default:
		width := g.oneOf("8", "16", "32", "64")
		operand := g.integer("uint"+width, depth-1)
		if g.IntN(3) == 0 {
			return fmt.Sprintf("%s(bits.RotateLeft%s(%s, %s))", kind, width, operand, g.oneOf(g.leaf("int"), g.literal("int8")))
		}
		return fmt.Sprintf("%s(bits.%s%s(%s))", kind, g.oneOf("Len", "LeadingZeros", "TrailingZeros", "OnesCount"), width, operand)
	}
}

// Each operation is converted, which keeps any compiler from fusing it with the next.
func (g *generator) float(kind string, depth int) string {
	if depth <= 0 {
		return fmt.Sprintf("%s(%s)", kind, g.leaf(g.anyInteger()))
	}
	return fmt.Sprintf("%s(%s %s %s)", kind, g.float(kind, depth-1), g.oneOf("+", "-", "*", "/"), g.float(kind, depth-2))
}

func (g *generator) condition(depth int) string {
	kind := g.anyInteger()
	comparison := g.oneOf("==", "!=", "<", "<=", ">", ">=")
	switch choice := g.IntN(10); {
	case choice == 9:
		return g.interval()
	case choice == 0 && depth > 0:
		return fmt.Sprintf("(%s %s %s)", g.condition(depth-1), g.oneOf("&&", "||", "!="), g.condition(depth-1))
	case choice == 1:
		return fmt.Sprintf("!(%s %s %s)", g.float("float64", depth), comparison, g.float("float64", depth-1))
	case choice < 5:
		// Comparisons of the same few variables give the optimizer facts to combine.
		v := g.variables[len(g.variables)-1-g.IntN(3)]
		bound := g.oneOf(g.literal(v.kind), g.leaf(v.kind))
		return fmt.Sprintf("(%s%s %s %s)", v.name, g.oneOf("", "", "+1", "-2"), comparison, bound)
	case choice < 7:
		return fmt.Sprintf("(%s %s %s)", g.integer(kind, depth), comparison, g.literal(kind))
	default:
		return fmt.Sprintf("(%s %s %s)", g.integer(kind, depth), comparison, g.integer(kind, depth-1))
	}
}

// interval compares one variable with two constants, which may leave it no value, or all.
func (g *generator) interval() string {
	v := g.variables[len(g.variables)-1-g.IntN(3)]
	end := func() string {
		sides := []string{v.name, g.literal(v.kind)}
		first := g.IntN(2)
		return fmt.Sprintf("%s(%s %s %s)", g.oneOf("", "", "!"), sides[first], g.oneOf("<", "<=", ">", ">="), sides[1-first])
	}
	return fmt.Sprintf("(%s %s %s)", end(), g.oneOf("&&", "||"), end())
}
