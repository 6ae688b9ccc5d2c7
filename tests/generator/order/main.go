// Order prints a program that tabulates the order of evaluation: every operand in every context that takes its type.
//
// In that program f() moves all variables on to their next version, and each value shows the version at which it was
// read. A cell of the table is that version, or 4 more if a pointer was read before a call and its target after.
// A letter stands for a panic: "a" before any call, "b" after one, and so on.
package main

import (
	"fmt"
	"strings"
)

// A kind is a type, with the value that stands for version v and the way back from a value x.
type kind struct{ name, typ, value, version string }

var kinds = []kind{
	{"int", "int", "v", "x"},
	{"byte", "byte", "byte(v)", "int(x)"},
	{"bool", "bool", "v == 1", "pick(x)"},
	{"float", "float64", "float64(v)", "int(x)"},
	{"complex", "complex128", "complex(float64(v), 0)", "int(real(x))"},
	{"text", "string", "string(byteRows[v][:])", "int(x[0])"},
	{"bytes", "[]byte", "byteRows[v][:]", "int(x[0])"},
	{"list", "[]int", "rows[v][:]", "x[0]"},
	{"row", "row", "rows[v]", "x[0]"},
	{"rowp", "*row", "&rows[v]", "x[0]"},
	{"pair", "pair", "pair{v, v}", "x.a"},
	{"pairp", "*pair", "&pairs[v]", "x.a"},
	{"any", "any", "v", "unbox(x)"},
	{"face", "face", "pair{v, v}", "x.get(0)"},
	{"map", "map[int]int", "maps[v]", "x[0]"},
	{"func", "func(int) int", "func(int) int { return v }", "x(0)"},
	{"chan", "chan int", "channels[v]", "cap(x) - 2"},
}

// expand fills in $T, the type, and $K, the suffix of the names that each kind has.
func (k kind) expand(text string) string {
	return strings.NewReplacer("$T", k.typ, "$K", "_"+k.name, "$value", k.value, "$version", k.version).Replace(text)
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// operandsOf gives a kind's own operands, and those that any type has. Few of the latter go into the contexts that take
// any type, but for three kinds: a scalar, a value that is split and one that is held by address.
func operandsOf(k kind, all bool) []string {
	operands := lines(commonOperands)
	if !all && k.name != "int" && k.name != "row" && k.name != "pair" {
		operands = operands[:2]
	}
	return append(operands, lines(ownOperands[k.name])...)
}

func main() {
	var out, table strings.Builder
	out.WriteString(prelude)
	for _, k := range kinds {
		out.WriteString(k.expand(preludeOfKind))
	}
	cells := 0
	add := func(k kind, context, operand string) {
		setup, expression, hasSetup := strings.Cut(operand, " => ")
		if !hasSetup {
			setup, expression = "", operand
		}
		code := k.expand(strings.ReplaceAll(context, "$X", expression))
		cells++
		name := fmt.Sprint("cell", cells)
		if declaration, result, ok := strings.Cut(strings.ReplaceAll(code, "$N", name), " => "); ok {
			if hasSetup || strings.Contains(operand, "bad") {
				return
			}
			fmt.Fprintf(&out, "var _ = reset()\n%s\nvar %s = %s\n", declaration, name, result)
			fmt.Fprintf(&table, "{%q, %q, nil, &%s},\n", context, k.name+": "+operand, name)
			return
		}
		fmt.Fprintf(&out, "func %s() (result int) {\n%s\n%s\n}\n", name, k.expand(setup), code)
		fmt.Fprintf(&table, "{%q, %q, %s, nil},\n", context, k.name+": "+operand, name)
	}
	for _, context := range lines(commonContexts) {
		for _, k := range kinds {
			for _, operand := range operandsOf(k, false) {
				add(k, context, operand)
			}
		}
	}
	for _, k := range kinds {
		for _, context := range lines(ownContexts[k.name]) {
			for _, operand := range operandsOf(k, true) {
				add(k, context, operand)
			}
		}
	}
	out.WriteString("func setAll(v int) {\n")
	for _, k := range kinds {
		out.WriteString(k.expand("set$K(v)\n"))
	}
	fmt.Printf("%s}\nvar cells = []cell{\n%s}\n", out.String(), table.String())
}
