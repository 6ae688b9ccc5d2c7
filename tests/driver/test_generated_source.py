"""Functions and types of the size that code generators write, for which the compiler takes other ways."""

import unittest

from harness import TreeTest

COUNT = 3000
TOTAL = COUNT * (COUNT - 1) // 2


def each(line):
    return "".join(line.replace("#", str(number)) + "\n" for number in range(COUNT))


class GeneratedSource(TreeTest):
    def prints(self, declarations, body, wanted):
        self.write({"main.go": f'package main\nimport "runtime"\n{declarations}\nfunc main() {{\nruntime.GC()\n{body}\n}}\n'})
        for env in ({}, {"GOOS": "wasip1", "GOARCH": "wasm"}):
            self.assertEqual(self.ok("run", "main.go", GORAL_VERIFY="1", **env), wanted)

    def test_values_that_live_across_many_exits(self):
        steps = each("v#, ok := step(#, stop)\nif !ok { return v# - first }")
        self.prints(f"""
            //go:noinline
            func step(n, stop int) (int, bool) {{ return n, n != stop }}
            //go:noinline
            func sum(stop int) (total int) {{
                first, _ := step(7, 0)
                {steps}{each("total += v#")}
                return total
            }}""", "println(sum(-1), sum(2500))", f"{TOTAL} 2493\n")

    def test_tables_that_are_read_again_whenever_needed(self):
        self.prints(f"""
            type row struct {{ n int; next *row; get func() int }}
            var first = rows[1].get() + late[2]
            var rows = []row{{{each("{#, &row{n: #}, func() int { return # + bias }},")}}}
            var late = map[int]int{{{each("#: twice(#),")}}}
            var bias = twice(50)
            var unused = [...]string{{{each('"#",')}}}
            func twice(n int) int {{ return 2 * n }}""",
                    "println(first, rows[7].next.n, len(late))", f"105 7 {COUNT}\n")

    def test_unused_tables_that_panic(self):
        padding = '"' + "x" * 100 + '"'
        for value, message in {
            "map[any]string{key: PAD}": "unhashable", "map[any]string{[]int{}: PAD}": "unhashable",
            "map[any]string{main: PAD}": "unhashable",
            "[]any{PAD, list[3]}": "out of range", "[]any{PAD, []int{}[index]}": "out of range",
            "[]any{PAD[index]}": "out of range",
            "[]any{PAD, [][]int{{}}[0][index]}": "out of range", "[]any{PAD, list[index:]}": "out of range",
            "[]any{PAD, *none}": "nil pointer", "[]any{PAD, none.x}": "nil pointer", "[]any{PAD, 1 / len(list)}": "divide",
            "[]any{PAD, key == key}": "uncomparable", "[]any{PAD, 1 << -index}": "negative shift",
        }.items():
            self.write({"main.go": "package main\nvar key any = func() {}\nvar list []int\nvar index = 200\n"
                                   f"var none *struct{{ x int }}\nvar _ = {value.replace('PAD', padding)}\nfunc main() {{}}\n"})
            self.fails(message, "run", "main.go")

    def test_variables_whose_addresses_live_across_many_calls(self):
        self.prints("""
            var junk []int
            //go:noinline
            func fill(list *[]int, n int) {
                if *list = []int{n}; n%500 == 0 {
                    runtime.GC()
                }
                junk = []int{-1}
            }""", f'{each("var v# []int; fill(&v#, #)")}total := 0\n{each("total += v#[0]")}println(total)', f"{TOTAL}\n")

    def test_copies_do_not_multiply_along_a_chain_of_calls(self):
        names = [f"f{n}" for n in range(8)]
        step = f"""func step#({", ".join(names)} func(int) int) (total int) {{
            for i := range limit {{ total += {" + ".join(f"{name}(i)*{name}(total%3)" for name in names)} }}
            return total + next(one, {", ".join(names[:-1])}) + next(two, {", ".join(names[:-1])})\n}}\n"""
        steps = "".join(step.replace("#", str(n)).replace("next", f"step{n + 1}") for n in range(8))
        self.prints(f"""var limit = 1
            func one(n int) int {{ return 1 }}
            func two(n int) int {{ return 0 }}
            {steps}func step8({", ".join(names)} func(int) int) int {{ return f0(0) }}""",
                    f"println(step0({', '.join(['two'] * 8)}))", "897\n")
        self.ok("build", "main.go")
        self.assertLess((self.root / "main").read_bytes().count(b"main.step7{"), 20)

    def test_a_struct_of_many_fields(self):
        self.prints(f"""type Inner struct {{ Last, F7 int }}
                    type T struct {{ {each("F# string")} Inner }}
                    var x, y T""",
                    """x.F2999, x.F7, x.Last = "a", "b", 1; y = x; println(x == y, y.F2999, y.F7, y.Last, y.Inner.F7)
                    y.F1500 = "c"; println(x == y)""", "true a b 1 0\nfalse\n")

    def test_only_what_outlives_its_iteration_among_many_loops_is_kept_apart(self):
        self.prints("""type T struct { next *T; n int }
                    //go:noinline
                    func value(t *T) int { return t.next.n }""",
                    f"""var head T
                    total := 0
                    {each("for i := range 2 { total += i * value(&T{next: &T{n: #}}) }")}
                    for i := range 3 {{ head.next = &T{{head.next, i}} }}
                    println(total, head.next.n, head.next.next.n, head.next.next.next.n)""", f"{TOTAL} 2 1 0\n")


if __name__ == "__main__":
    unittest.main()
