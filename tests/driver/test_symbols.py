"""A symbol's spelling decides nothing, no two things share one, and reflect keeps the methods that it can reach."""

import unittest

from harness import MODULE, TreeTest, goral_only, program

SPINNER = """package work
import ("reflect"; "runtime/debug"; "sync/atomic")
//go:noinline
func Spin(stop *atomic.Bool) { for !stop.Load() {} }
//go:noinline
func Call(value any, name string) { reflect.ValueOf(value).MethodByName(name).Call(nil) }
//go:noinline
func trace() string { return string(debug.Stack()) }
func Trace() string { return trace() }
"""

USER = """package main
import ("os"; "runtime"; "strings"; "sync/atomic"; "time"; "%s/work")
type T struct{}
func (T) Hello() { print("called ") }
func main() {
    work.Call(T{}, append(os.Args[1:], "Hello")[0])
    var stop atomic.Bool
    go work.Spin(&stop)
    time.Sleep(10 * time.Millisecond)
    runtime.GC()
    stop.Store(true)
    println(strings.Contains(work.Trace(), "/work.trace("))
}
"""

REFLECTOR = """package main
import ("iter"; "reflect")
type T struct{}
func (T) Hello() { println("hello") }
var t, v = reflect.TypeOf(T{}), reflect.ValueOf(T{})
func run(m reflect.Method, _ ...bool) { m.Func.Call([]reflect.Value{v}) }
func byNumber[R any](x any) R { return x.(interface{ Method(int) R }).Method(0) }
func all[S any, X interface{ Methods() S }](x X) S { return x.Methods() }
type embedsType struct{ reflect.Type }
type embedsValue struct{ *reflect.Value }
type pairs = iter.Seq2[reflect.Method, reflect.Value]
type methods = iter.Seq[reflect.Method]
func main() { %s }
"""

WAYS = {
    "own_interface": "for m := range any(t).(interface{ Methods() methods }).Methods() { run(m) }",
    "pairs": "for _, f := range any(v).(interface{ Methods() pairs }).Methods() { f.Call(nil) }",
    "method_value": 'f := any(t).(interface{ MethodByName(string) (reflect.Method, bool) }).MethodByName; run(f("Hello"))',
    "expression": "f := interface{ Methods() methods }.Methods; for m := range f(t) { run(m) }",
    "pointer_expression": "f := (*reflect.Value).Method; f(&v, 0).Call(nil)",
    "embedded_type": "for m := range any(embedsType{t}).(interface{ Methods() methods }).Methods() { run(m) }",
    "embedded_value": "byNumber[reflect.Value](embedsValue{&v}).Call(nil)",
    "type_parameter": "for m := range all[methods](t) { run(m) }",
    "generic_result": "run(byNumber[reflect.Method](t))",
}


class Symbols(TreeTest):
    @goral_only
    def test_modules_named_like_the_library(self):
        for module in ("runtime.example", "reflect.example/app", "main.main"):
            with self.subTest(module):
                self.write({"go.mod": f"module {module}\ngo 1.26\n", "work/work.go": SPINNER})
                self.write({"main.go": USER % module})
                self.assertEqual(self.ok("run", ".", GOMAXPROCS="1"), "called true\n")

    def test_a_package_with_a_dot_against_a_method(self):
        self.write({
            "go.mod": MODULE,
            "a/a.go": 'package a\ntype B struct{}\n//go:noinline\nfunc (B) F() string { return "method" }\n',
            "a.B/b.go": 'package b\n//go:noinline\nfunc F() string { return "function" }\n',
            "main.go": program("println(a.B{}.F(), b.F())", "example.com/app/a", "example.com/app/a.B"),
        })
        self.assertEqual(self.ok("run", "."), "method function\n")

    @goral_only
    def test_a_promoted_method_against_a_closure(self):
        self.write({
            "go.mod": "module M\ngo 1.26\n",
            "m.go": 'package m\ntype Base struct{}\nfunc (Base) func1() string { return "promoted" }\n'
                    "//go:noinline\nfunc Call(x any) string { return x.(interface{ func1() string }).func1() }\n",
            "cmd/main.go": 'package main\nimport m "M"\ntype T struct{ m.Base; p *int }\n'
                           '//go:noinline\nfunc (T) M() func() string { return func() string { return "closure" } }\n'
                           "func main() { println(m.Call(T{}), T{}.M()()) }\n",
        })
        self.assertEqual(self.ok("run", "./cmd"), "promoted closure\n")

    def test_a_package_under_test_with_the_path_main(self):
        self.write({"go.mod": "module main\ngo 1.26\n", "main.go": program(""),
                    "main_test.go": 'package main\nimport "testing"\nfunc TestIt(t *testing.T) { t.Fail() }\n'})
        self.fails('cannot import "main"', "test", ".")

    def test_two_definitions_of_a_linkname(self):
        self.write({
            "go.mod": MODULE,
            "a/a.go": "package a\n//go:noinline\nfunc F() int { return 1 }\n",
            "g.go": 'package main\nimport _ "unsafe"\n//go:linkname g example.com/app/a.F\n'
                    "//go:noinline\nfunc g() int { return 2 }\n",
            "main.go": program("println(a.F(), g())", "example.com/app/a"),
        })
        self.fails("duplicated definition of symbol example.com/app/a.F", "build", ".")

    def test_ways_to_reach_a_method(self):
        for name, body in WAYS.items():
            with self.subTest(name):
                self.write({"go.mod": MODULE, "main.go": REFLECTOR % body})
                self.assertEqual(self.ok("run", "."), "hello\n")

    def test_other_programs_lose_their_unused_methods(self):
        body = 'type T struct{}\nfunc (T) Unused() { println("never needed") }\nfunc main'
        self.write({"go.mod": MODULE, "main.go": program("fmt.Println(T{})", "fmt").replace("func main", body)})
        self.ok("build", "-o", "app", ".")
        self.assertNotIn(b"never needed", (self.root / "app").read_bytes())


if __name__ == "__main__":
    unittest.main()
