"""The build cache: whatever it holds, a build gives the bytes of a cold one."""

import json
import os
import random
import resource
import shutil
import signal
import struct
import subprocess
import time
import unittest

from harness import GORAL, MODULE, TARGETS, TreeTest, library, program

# Each ~name~ stands for one of its choices.
FILES = {
    "go.mod": MODULE,
    "base/base.go": """package base

const Limit = ~limit~

type Pair struct { ~padding~; A, B ~number~ }

var kept *int
var Label = "none"
var Order = note(~limit~)

func note(n int) int { println("note", n); return n }

func Small(x int) int { return ~small~ }

//go:noinline
func Keep(p *int) int { ~keep~; return *p }

//go:noinline
func Leaf(x, y int) int { return ~leaf~ }

type Stepper interface{ Step(int) int }
type Stride int

func (s Stride) Step(n int) int { return ~step~ }

func Even(n int, p *int) bool { if n == 0 { return true }; defer func() {}(); return Odd(n-1, p) }
func Odd(n int, p *int) bool { ~keep~; for range 3 { recover() }; return n != 0 && Even(n-1, p) }

func (p Pair) Sum() int { return int(p.A + p.B) }
func (p *Pair) Twice() int { return 2 * p.Sum() }
func Counter() func() int { n := Limit; return func() int { n++; return n } }
func Boxed() any { return struct{ x, y string }{"a", ~text~} }
""",
    "base/on.go": "//go:build extra\n\npackage base\n\nconst Extra = 1\n",
    "base/off.go": "//go:build !extra\n\npackage base\n\nconst Extra = 2\n",
    "generic.v2/generic.go": """package generic

type Summer interface{ Sum() int }

func Total[T Summer](items ...T) (n int) { for _, item := range items { n += ~total~ }; return n }

type Box[T comparable] struct{ Items map[T]int }

func (b *Box[T]) Add(item T) int { b.Items[item]++; return len(b.Items) + ~limit2~ }
""",
    "hook/hook.go": """package hook

import _ "unsafe"

//go:linkname pushed example.com/app/mid.pushed
func pushed(p *int) int { ~hook~; return *p }

func pulled() int { return ~pulled~ }

var kept *int
""",
    "mid/data/a.txt": "~embedded~",
    "mid/empty.s": "",
    "mid/mid.go": """package mid

import (
	"embed"
	_ "unsafe"

	"example.com/app/base"
	generic "example.com/app/generic.v2"
)

//go:embed data
var files embed.FS

//go:embed data/a.txt
var Text string

func pushed(*int) int

//go:linkname pulled example.com/app/hook.pulled
func pulled() int

type Wrapped struct{ base.Pair; name string }

func Work() int {
	x, y, z := base.Small(base.Limit), base.Extra, 1
	entries, _ := files.ReadDir("data")
	box := generic.Box[Wrapped]{Items: map[Wrapped]int{}}
	if base.Even(4, &z) { x++ }
	return base.Keep(&x) + pushed(&y) + pulled() + len(entries) + box.Add(Wrapped{}) + base.Counter()()
}

//go:noinline
func Walk(s base.Stepper, n int) (sum int) { for i := range n { sum += ~walk~ }; return sum }

func Any() any { return &Wrapped{Pair: base.Pair{A: 1, B: 2}} }
""",
    "main.go": """package main

import (
	"example.com/app/base"
	generic "example.com/app/generic.v2"
	_ "example.com/app/hook"
	"example.com/app/mid"
	~import~
)

type own struct{ n int }

func (o own) Sum() int { return o.n + ~own~ }

func main() {
	println(mid.Work(), mid.Text, base.Label, generic.Total(own{1}, own{2}), generic.Total(base.Pair{A: 3}))
	println(mid.Walk(base.Stride(2), 3))
	~use~
}
""",
}
CHOICES = {
    "limit": ["1", "2", "300"],
    "limit2": ["0", "7"],
    "padding": ["_ int8", "_ [3]*int", "_ string"],
    "number": ["int", "int16", "float64"],
    "small": ["x + 1", "x * 3", "Keep(&x)"],
    "keep": ["_ = p", "kept = p"],
    "leaf": ["x + y", "x / y << x", "Keep(&x)"],
    "step": ["n + int(s)", "Leaf(n, int(s))"],
    "walk": ["s.Step(i)", "base.Leaf(i, n)"],
    "text": ['"b"', '"c"'],
    "total": ["item.Sum()", "2 * item.Sum()"],
    "hook": ["_ = p", "kept = p", "*p++"],
    "pulled": ["4", "5"],
    "embedded": ["one", "two", "three"],
    "own": ["1", "2"],
    "import": ["", '_ "os"', '_ "reflect"'],
    "use": [
        "",
        "println(base.Leaf(1, 2), mid.Any().(interface{ Twice() int }).Twice())",
        "println(mid.Any().(generic.Summer).Sum(), base.Boxed() == base.Boxed())",
        "n := 1; println(base.Odd(3, &n), base.Counter()())",
    ],
    "flags": ["-tags=", "-tags=extra", "-ldflags=-X example.com/app/base.Label=set", "-gcflags=example.com/app/base=-l"],
    "arch": ["amd64", "amd64", "wasm"],
}


class CacheTest(TreeTest):
    def setUp(self):
        super().setUp()
        self.env["GOCACHE"] = str(self.root / ".cache")
        self.env["GOTMPDIR"] = str(self.root)

    def entries(self):
        return sorted(path for path in (self.root / ".cache/goral").glob("*") if path.is_file())

    def built(self, *flags, cwd=".", **env):
        self.ok("build", "-o", self.root / "out", *flags, cwd=cwd, **env)
        return (self.root / "out").read_bytes()

    def lay_out(self, chosen):
        for name, text in FILES.items():
            for key, value in chosen.items():
                text = text.replace(f"~{key}~", value)
            self.write({name: text})
            # No edit shows in a file's time.
            os.utime(self.root / name, (1e9, 1e9))

    def traced(self, *flags, **env):
        self.built("-debug-trace=trace.json", *flags, **env)
        return {(event["cat"], event["name"]) for event in json.loads((self.root / "trace.json").read_text())}


class Builds(CacheTest):
    def interfere(self, chance, flags, env):
        action = chance.randrange(5)
        if action == 0:
            with subprocess.Popen([GORAL, "build", "-o", "out", flags], cwd=self.root, env={**self.env, **env},
                                  start_new_session=True) as build:
                time.sleep(chance.uniform(0, 0.15))
                os.killpg(build.pid, signal.SIGKILL)
        for path in self.entries() if action == 1 else []:
            if chance.random() < 0.3:
                data = path.read_bytes()
                at = chance.randrange(len(data) + 1)
                path.write_bytes(chance.choice([data[:at], data[:at] + b"\x55" + data[at + 1:], b""]))

    def test_random_edits(self):
        chance = random.Random(int(os.environ.get("SEED", 1)))
        chosen = {key: values[0] for key, values in CHOICES.items()}
        for step in range(int(os.environ.get("STEPS", 50))):
            for key in chance.sample(sorted(CHOICES), chance.randint(1, 2)):
                chosen[key] = chance.choice(CHOICES[key])
            self.lay_out(chosen)
            env = {"GOARCH": chosen["arch"], "GOOS": "wasip1" if chosen["arch"] == "wasm" else "linux"}
            self.interfere(chance, chosen["flags"], env)
            warm, cold = self.built(chosen["flags"], **env), self.built(chosen["flags"], GOCACHE="off", **env)
            self.assertTrue(warm == cold, f"step {step}: {chosen}")

    def test_programs_share_the_library(self):
        for target in TARGETS:
            env = dict(zip(("GOOS", "GOARCH"), target.split("/")))
            self.built("cmd/test2json", **env)
            self.assertTrue(self.built("cmd/buildid", **env) == self.built("cmd/buildid", GOCACHE="off", **env), target)

    def test_variables_wait_for_what_a_table_names_and_not_for_a_constant(self):
        self.write({"go.mod": MODULE, "main.go": 'package main\nimport _ "example.com/app/lib"\nfunc main() {}\n',
                    "lib/lib.go": f"""package lib
                    func note(name string) int {{ print(name, " "); return 7 }}
                    const size = len(pair)
                    var counted = note("counted") + size
                    var user = note("user") + table[0]
                    var table = []int{{late, size{", 1" * 400}}}
                    var free = note("free")
                    var late = note("late")
                    var pair = [2]int{{note("pair")}}
                    func init() {{ print(counted, user) }}"""})
        self.ok("tool", "check", "./lib")  # From now on its tables are only scanned.
        for env in ({"GOCACHE": "off"}, {}, {}):
            self.assertEqual(self.ok("run", ".", **env), "counted free late user pair 914")

    def test_threads_and_folder_do_not_matter(self):
        self.lay_out({key: values[-1] for key, values in CHOICES.items()})
        shutil.copytree(self.root, self.root / "other place")
        one = self.built("-trimpath", "-p=1", GOCACHE="off")
        self.assertTrue(one == self.built("-trimpath", "-p=8"))
        self.assertTrue(one == self.built("-trimpath", "-p=8", cwd="other place"))

    def test_concurrent_builds(self):
        self.write({"go.mod": MODULE, **{f"c{n}/main.go": program(f"fmt.Println({n})", "fmt") for n in range(6)}})
        for _ in range(2):
            builds = [subprocess.Popen([GORAL, "build", "-o", f"p{n}", f"./c{n}"], cwd=self.root, env=self.env) for n in range(6)]
            self.assertEqual([build.wait() for build in builds], [0] * 6)
            for n in range(6):
                self.assertEqual(self.execute([self.root / f"p{n}"]), (0, f"{n}\n"))

    def test_tests_side_by_side_compile_their_imports_once(self):
        test = 'package p\nimport ("crypto/md5"; "testing")\nfunc TestA(t *testing.T) { t.Log(md5.Sum(nil)) }\n'
        self.write({"go.mod": MODULE, **{f"p{n}/p_test.go": test for n in range(4)}})
        # The assembler runs when a function is first compiled.
        commands = self.ok("test", "-x", "-p=4", "./...", GOARCH="amd64").splitlines()
        self.assertEqual(sum(line.endswith("md5block_amd64.s") for line in commands), 1)
        self.assertEqual(sum(line.startswith("ok") for line in commands), 4)

    def test_work_that_is_saved(self):
        self.write({"go.mod": MODULE, "main.go": program("fmt.Println(1)", "fmt")})
        compiled = ("function", "fmt.(*pp).printValue")
        self.assertIn(compiled, self.traced())
        self.assertNotIn(("phase", "parse"), self.traced())
        self.write({"main.go": program("fmt.Println(2)", "fmt")})
        self.assertNotIn(compiled, self.traced())
        self.assertIn(compiled, self.traced("-a"))
        self.ok("clean", "-cache")
        self.assertEqual(self.entries(), [])

    def test_only_what_sees_an_edit_gets_new_code(self):
        steps = "".join(f"x = x*{n} ^ a[{n}]; y += x; z ^= y\n" for n in range(3, 200))
        users = {"inlines": "low.Small(x)", "callsLeaf": "low.Leaf(x, y)", "ignores": "low.Other(x)"}
        main = "".join(f"func {name}(a []int) (x, y, z int) {{\n{steps}x += {call}\nreturn\n}}\n" for name, call in users.items())
        low = ("package low\nfunc Small(x int) int { return %s }\n//go:noinline\nfunc Leaf(x, y int) int { return %s }\n"
               "//go:noinline\nfunc Other(x int) int { println(); return x }\n")
        self.write({"go.mod": MODULE, "main.go": 'package main\nimport "example.com/app/low"\n' + main +
                    "func main() { a := make([]int, 200); inlines(a); callsLeaf(a); ignores(a) }\n"})
        many_registers = "x*y/(x+y)*(x-y)%(y+3)"
        for small, leaf, wanted in (("x", "x", set(users)), ("-x", "x", {"inlines"}), ("-x", many_registers, {"callsLeaf"})):
            self.write({"low/low.go": low % (small, leaf)})
            made = self.traced(GORAL_VERIFY="0", GOARCH="amd64")
            self.assertEqual({name for name in users if ("making code for", "main." + name) in made}, wanted)
            self.assertTrue((self.root / "out").read_bytes() == self.built(GOCACHE="off", GOARCH="amd64"))

    def test_systems_of_one_machine_share_code(self):
        self.write({"go.mod": MODULE, "main.go": program("fmt.Println(time.Now())", "fmt", "time")})
        for target, is_new in (("linux/arm64", True), ("darwin/arm64", False), ("windows/arm64", False), ("linux/amd64", True),
                               ("freebsd/amd64", False), ("darwin/amd64", True), ("windows/amd64", False)):
            env = dict(zip(("GOOS", "GOARCH"), target.split("/")))
            made = self.traced(GORAL_VERIFY="0", **env)
            self.assertEqual(("making code for", "time.Time.appendFormat") in made, is_new, target)
            self.assertTrue((self.root / "out").read_bytes() == self.built(GOCACHE="off", **env), target)

    def test_tests_that_are_up_to_date_are_not_built(self):
        test = 'package %s\nimport "testing"\nfunc Test%s(t *testing.T) {}\n'
        self.write({"go.mod": MODULE, "p.go": "package p\n", "a_test.go": test % ("p", "A"), "b_test.go": test % ("p_test", "B")})
        for flags in ([], ["-cover"]):
            self.ok("test", *flags, ".")
            self.assertIn("(cached)", self.ok("test", "-debug-trace=trace.json", *flags, "."))
            self.assertFalse('"parse"' in (self.root / "trace.json").read_text())
        self.write({"b_test.go": test % ("p_test", "C")})
        self.assertIn("PASS: TestC", self.ok("test", "-v", "."))

    def test_an_output_that_is_up_to_date(self):
        self.write({"go.mod": MODULE, "main.go": program("println(1)")})
        wanted, out = self.built(), self.root / "out"
        before = out.stat()
        self.built("-n")
        self.assertEqual(out.stat().st_mtime_ns, before.st_mtime_ns)
        self.built()
        self.assertEqual(out.stat().st_ino, before.st_ino)
        self.assertGreater(out.stat().st_mtime_ns, before.st_mtime_ns)
        out.write_bytes(wanted[:-1] + b"x")
        self.assertEqual(self.built(), wanted)

    def test_errors_are_reported_every_time(self):
        self.write({"go.mod": MODULE, "a/a.go": library("a", "x"),
                    "b/b.go": 'package b\nimport "example.com/app/a"\nfunc unused() { _ = a.Value + "" }\n'})
        self.write({"main.go": 'package main\nimport _ "example.com/app/b"\nfunc main() {}\n'})
        self.built()
        self.write({"a/a.go": "package a\nconst Value = 1\n"})
        for _ in range(2):
            self.fails(r"b\.go:3", "build")

    def test_local_types_of_a_package_that_was_checked_before(self):
        main = program("fmt.Printf(`%v %v %T`, p.F(), p.G(), p.V[0]())", "fmt", "example.com/app/p")
        self.write({"go.mod": MODULE, "main.go": main,
                    "p/p.go": "package p\ntype Box[T any] struct{}\nfunc F() any { type L int; return L(1) }\n"
                              "func G() any {\n\ttype(L string)\n\treturn L(`s`)\n}\n"
                              "var V = []func() any{func() any { /**/ type L int; return Box[L]{} }}\n"})
        self.ok("build", "./p")
        self.assertEqual(self.ok("run", "."), "1 s p.Box[example.com/app/p.L·3]")
        self.assertTrue(self.built() == self.built(GOCACHE="off"))

    def test_declarations_that_were_parsed_before(self):
        self.write({"go.mod": MODULE, "p/data": "embedded", "p/p.go": """package p
import _ "embed"
//go:embed data
var Data string
const (Half, Letter, Raw = 0.5, '\\u00e9', `a\r\nb`; A = iota + len([2]int{}); B)
type Tagged struct { X <-chan int `key:"value"`; Y func(...string) }
var Counted, Skipped = [...]int{3: 1}, []Tagged{{}}
var Called = func() int { type local [B]int; return len(local{}) }()
//line other.go:100
func Fail() { panic(1) }
"""})
        for step in range(3):
            self.write({"main.go": program(
                f"fmt.Printf(`%v %v %v %q %v %v %v %q\n`, {step}, p.Data, p.Half, p.Raw, p.Letter, p.Counted, p.Called, "
                "reflect.TypeOf(p.Skipped[0]).Field(0).Tag); p.Fail()", "fmt", "reflect", "example.com/app/p")})
            self.assertTrue(self.built(GOCACHE="off") == self.built())
            self.assertRegex(self.execute([self.root / "out"])[1],
                             rf'(?s){step} embedded 0.5 "a\\nb" 233 \[0 0 0 1\] 4 "key:\\"value\\"".*other.go:100')

    def test_a_dependency_that_was_indexed_is_edited(self):
        dependency = "vendor/example.org/dep/dep.go"
        self.write({"go.mod": MODULE + "require example.org/dep v1.0.0\n", dependency: library("dep", "old"),
                    "vendor/modules.txt": "# example.org/dep v1.0.0\n## explicit\nexample.org/dep\n",
                    "main.go": program("println(dep.Value)", "example.org/dep")})
        os.utime(self.root / dependency, (1e9, 1e9))
        time.sleep(3)  # Until then, the file is too young for the index.
        for _ in range(3):
            self.assertEqual(self.ok("run", "."), "old\n")
        self.write({dependency: library("dep", "new")})
        os.utime(self.root / dependency, (1e9, 1e9))
        self.assertEqual(self.ok("run", "."), "new\n")
        self.write({"vendor/example.org/dep/more.go": 'package dep\nfunc init() { println("more") }\n'})
        self.assertEqual(self.ok("run", "."), "more\nnew\n")

    def test_an_output_that_is_gone_or_goes_elsewhere(self):
        self.write({"go.mod": MODULE, "main.go": program("println(1)"), "other": "\x7fELF"})
        for env in ({}, {"GOOS": "wasip1", "GOARCH": "wasm"}):
            wanted = self.built(**env)
            (self.root / "out").unlink()
            self.assertEqual(self.built(**env), wanted)
            self.ok("build", "-o", "other", **env)
            self.assertEqual((self.root / "other").read_bytes(), wanted)
            self.assertTrue(os.access(self.root / "other", os.X_OK))
            self.assertEqual(list(self.root.glob("goral-*")), [])

    def test_an_output_takes_its_folder_s_access_list(self):
        self.write({"go.mod": MODULE, "main.go": program("println(1)"), "private/keep": ""})
        owner, group, others = (struct.pack("<HHi", tag, rights, -1) for tag, rights in ((1, 7), (4, 5), (32, 0)))
        try:
            os.setxattr(self.root / "private", "system.posix_acl_default", struct.pack("<I", 2) + owner + group + others)
        except OSError:
            self.skipTest("this file system has no access lists")
        self.ok("build", "-o", "private/out")
        self.assertEqual((self.root / "private/out").stat().st_mode & 0o777, 0o750)

    def test_cache_that_cannot_be_written(self):
        self.write({"go.mod": MODULE, "main.go": program("println(1)"), "file": ""})
        self.assertTrue(self.built(GOCACHE=str(self.root / "file")) == self.built())

    def test_full_disk(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.write({"go.mod": MODULE, "main.go": program("fmt.Println(1)", "fmt")})
        subprocess.run([GORAL, "build", "fmt", "."], cwd=self.root, env=self.env, preexec_fn=limit_files, check=True)
        self.assertTrue(self.built() == self.built(GOCACHE="off"))

    def test_old_entries_go(self):
        self.write({"go.mod": MODULE, "main.go": program("println(1)")})
        self.built()
        self.write({".cache/goral/stale": "x"})
        for path in self.entries():
            os.utime(path, (1e9, 1e9))
        self.write({"main.go": program("println(2)")})
        self.built()
        self.assertFalse((self.root / ".cache/goral/stale").exists())


class TestResults(CacheTest):
    def test_an_interrupt_ends_the_search_for_one(self):
        self.write({"go.mod": MODULE, "a_test.go": 'package app\nimport _ "example.com/app/slow"\n',
                    "slow/a.go": "package slow\n"})
        os.mkfifo(self.root / "slow/b.go")  # Opening it waits.
        with subprocess.Popen([GORAL, "test", "."], cwd=self.root, env=self.env, start_new_session=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as test:
            try:
                time.sleep(0.5)
                os.killpg(test.pid, signal.SIGINT)
                self.assertNotEqual(test.wait(30), 0)
            finally:
                if test.poll() is None:
                    os.killpg(test.pid, signal.SIGKILL)

    def test_kept_until_an_input_changes(self):
        self.write({"go.mod": MODULE, "testdata/in": "good", "a_test.go": """package app
import ("os"; "testing")
func TestIt(t *testing.T) {
	text, _ := os.ReadFile("testdata/in")
	if t.Log("saw", os.Getenv("COLOUR")); string(text) != "good" { t.Fail() }
}"""})
        for env in ({}, {"GOOS": "wasip1", "GOARCH": "wasm"}):
            self.assertNotIn("(cached)", self.ok("test", ".", **env))
            self.assertIn("(cached)", self.ok("test", ".", **env))
        self.assertNotIn("(cached)", self.ok("test"))
        self.assertNotIn("(cached)", self.ok("test", "-count=1", "."))
        self.assertEqual(self.ok("test", "-v", ".", COLOUR="red").count("saw red"), 1)
        self.assertRegex(self.ok("test", "-v", ".", COLOUR="red"), r"(?s)saw red.*\(cached\)")
        self.assertIn("saw blue", self.ok("test", "-v", ".", COLOUR="blue"))
        self.ok("clean", "-testcache")
        self.assertNotIn("(cached)", self.ok("test", "."))
        self.write({"testdata/in": "evil"})
        for _ in range(2):
            self.fails("FAIL: TestIt", "test", ".")


if __name__ == "__main__":
    unittest.main()
