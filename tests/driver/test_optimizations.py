"""That an optimization takes place, by the listing. The program generator tries whether it is right."""

import re
import unittest

from harness import MODULE, TreeTest


class Listings(TreeTest):
    def listing(self, source, function, goarch="amd64"):
        self.write({"go.mod": MODULE, "app.go": f"package app\n\n{source}\n"})
        text = self.ok("build", "-gcflags=-S", GOOS="linux", GOARCH=goarch)
        return re.search(rf"(?m)^\S+/app\.{function} .*\n(\t.*\n)+", text)[0]

    def test_near_calls_are_direct_on_riscv64(self):
        self.write({"go.mod": MODULE, "main.go": "package main\n//go:noinline\nfunc f() { println(7) }\nfunc main() { f() }\n"})
        self.ok("build", "-o", "app", GOOS="linux", GOARCH="riscv64")
        self.assertEqual(self.execute(["qemu-riscv64", self.root / "app"]), (0, "7\n"))
        code = self.execute(["llvm-objdump-19", "--disassemble-symbols=main.main", self.root / "app"])[1]
        self.assertRegex(code, r"nop\n.*jal\s.*<main\.f>")

    def test_registers_survive_a_call_of_a_leaf(self):
        source = """
            //go:noinline
            func callee(p *int) int { %s; return *p }
            func sum(list []*int, scale float64) (total float64) {
                for _, p := range list { total += scale * float64(callee(p)) }
                return total
            }
        """
        for goarch, slot in (("amd64", r"\[rsp"), ("arm64", r"(ldr|str) [xd](?!30)\d+, \[sp")):
            with self.subTest(goarch):
                self.assertNotRegex(self.listing(source % "*p++", "sum", goarch), slot + "|morestack")
                with_safe_point = self.listing(source % "println()", "sum", goarch)
                self.assertRegex(with_safe_point, slot)
                self.assertIn("morestack", with_safe_point)

    def test_searches_use_vectors(self):
        source = "func find(s string, c byte) int { for i := 0; i < len(s); i++ { if %s { return i } }; return -1 }"
        for condition in ("s[i] == c", "s[i] >= 0x80", "s[i] < ' ' || s[i] == c"):
            self.assertIn("pmovmskb", self.listing(source % condition, "find"), condition)
        # These end soon in most text.
        for condition in ("s[i] != c", "s[i] > '9'"):
            self.assertNotIn("pmovmskb", self.listing(source % condition, "find"), condition)

    def test_few_implementations_are_inlined_in_loops(self):
        source = """
            type shape interface{ area() int }
            func total(all []shape) (n int) { for _, s := range all { n += s.area() }; return n }
            func first(all []shape) int { return all[0].area() }
        """

        def with_types(count):
            types = (f"type t{i} int\nfunc (t t{i}) area() int {{ return int(t) + 7700{i} }}\n" for i in range(count))
            return source + "".join(types)

        self.assertRegex(self.listing(with_types(2), "total"), r"(?s)77000.*77001|77001.*77000")
        self.assertNotIn("7700", self.listing(with_types(2), "first"))
        self.assertNotIn("7700", self.listing(with_types(4), "total"))

    def test_an_unused_implementation_brings_in_nothing(self):
        source = """
            var counter int
            //go:noinline
            func rare() int { return 1 }
            type shape interface{ area() int }
            type calling struct{}
            type reading struct{}
            func (calling) area() int { return rare() + 77000 }
            func (reading) area() int { return counter + 77001 }
            func total(all []shape) (n int) { for _, s := range all { n += s.area() }; return n }
        """
        self.assertNotRegex(self.listing(source, "total"), "7700|calling|reading")


if __name__ == "__main__":
    unittest.main()
