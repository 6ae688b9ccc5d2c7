"""DWARF, as gdb, Delve and LLVM's verifier read it."""

import collections
import json
import re
import shlex
import subprocess
import time
import unittest
from pathlib import Path

from harness import GORAL, ROOT, TARGETS, TreeTest, program

SOURCE = """package main

//go:noinline
func leaf(n int) {
    println(n)
}

func inlined(n int) { leaf(n + 1) }

//go:noinline
func outer(n int) {
    inlined(n)
    println("done")
}

func main() {
    outer(1)
}
"""
VARIABLES = """package main

type order struct {
	name  string
	items []int
}

var rate = 3.5

func ship(o *order, count int) {
	total, shared := count*2, 7
	seen, queue := map[string]bool{"x": true}, make(chan int, 2)
	queue <- 9
	go func() { shared = <-make(chan int) }()
	for i := range 1 {
		total := "inner"
		var boxed any = order{"box", nil}
		println(i, total, boxed, seen, queue, rate)
	}
	println("total", total, shared)
}

func main() { ship(&order{"tea", []int{4, 5}}, 21) }
"""
STEPPED = Path(__file__).parent / "debugging"
SHOWN = set("a wide text p f ok first sum second items factor total last i item index count n state half "
            "given local table boxed result".split())
HOST = subprocess.run([GORAL, "env", "GOHOSTARCH"], capture_output=True, text=True, check=True).stdout.strip()
DELVE = ROOT / "build/dlv"
NATIVE = [target.split("/")[1] for target in TARGETS if target.startswith("linux/")]


class Debugging(TreeTest):
    def setUp(self):
        super().setUp()
        self.write({"main.go": SOURCE})

    def gdb(self, arch, commands, *flags):
        with subprocess.Popen([GORAL, "run", "-debug", *flags, "main.go"], cwd=self.root, env={**self.env, "GOARCH": arch},
                              stderr=subprocess.PIPE, text=True) as run:
            self.assertIn("Waiting for the debugger", run.stderr.readline())
            attach = shlex.split(run.stderr.readline())
            while run.poll() is None and not Path(attach[-1].split()[-1]).exists():
                time.sleep(0.01)
            return self.execute([*attach, "-batch", "-nx", *(word for each in commands for word in ("-ex", each))])[1]

    def test_breakpoint_and_backtrace(self):
        for arch in NATIVE:
            output = self.gdb(arch, ["break main.go:5", "continue", "backtrace", "kill"])
            if "Could not load XML target description" in output:
                continue  # This gdb cannot talk to this QEMU about the machine.
            frames = re.findall(r"^#\d+ +(?:0x\w+ in )?(\S+) \(.*\) at \S*main\.go:(\d+)", output, re.M)
            self.assertEqual(frames, [("main.leaf", "5"), ("main.inlined", "8"), ("main.outer", "12"), ("main.main", "17")],
                             output)
            self.assertNotRegex(output, r"\?\? \(\)|corrupt")

    def test_breakpoint_in_the_copy_of_a_function(self):
        self.write({"main.go": 'package main\nimport "sort"\nfunc main() { sort.Sort(sort.IntSlice{3, 1, 2}) }'})
        self.ok("build", "main.go")
        self.assertIn(b"sort.pdqsort{0=", (self.root / "main").read_bytes())
        self.assertRegex(self.gdb("amd64", ["break sort.pdqsort", "continue", "kill"]), r"Breakpoint 1\S*, .*sort.pdqsort")

    def test_verifier_accepts_it(self):
        for arch in NATIVE:
            self.ok("build", "main.go", GOARCH=arch)
            status, output = self.execute(["llvm-dwarfdump-19", "--verify", "main"])
            self.assertEqual(status, 0, output[:2000])

    def test_variables(self):
        self.write({"main.go": VARIABLES})
        commands = ["break main.ship", "break main.go:18", "break main.go:20", "continue", "print count", "print o.name",
                    "print o.items.array[1]", "continue", "print total", "continue", "print total", "print shared", "print i",
                    "print 'main.rate'", "kill"]
        for arch in NATIVE:
            output = self.gdb(arch, commands, "-gcflags=-N -l")
            if "Could not load XML target description" not in output:
                values = re.findall(r"^\$\d+ = (?:0x\w+ )?(.*)", output, re.M)
                self.assertEqual(values, ["21", '"tea"', "5", '"inner"', "42", "7", "3.5"], f"{arch}: {output}")
        self.ok("build", "-gcflags=all=-N -l", "main.go")
        self.assertEqual(self.execute(["llvm-dwarfdump-19", "--verify", "--quiet", "main"])[0], 0)

    def stops(self, arch, *flags):
        if arch == HOST or (arch, HOST) == ("386", "amd64"):  # QEMU 7 gives gdb wrong contents for x86's float registers.
            self.ok("build", *flags, "main.go", GOARCH=arch)
            output = self.execute(["gdb", "-batch", "-nx", "-ex", "starti", "-x", STEPPED / "step.py", "main"])[1]
        else:
            output = self.gdb(arch, [f"source {STEPPED}/step.py", "kill"], *flags)
        if "Could not load XML target description" in output:
            return []
        self.assertNotRegex(output, "Python Exception|Traceback")
        self.assertIn("@ main.stepMemory", output)
        return [(call, int(line), json.loads(values)) for call, line, values in re.findall(r"^@ (\S+) (\d+) (.*)", output, re.M)]

    def test_optimized_variables_are_never_wrong(self):
        """What is shown at an instruction must be part of a state that the plain program has on that line."""
        self.write({"main.go": (STEPPED / "subjects.go").read_text()})
        states = collections.defaultdict(list)
        for call, line, values in self.stops(HOST, "-gcflags=-N -l"):
            states[call, line].append(values)
        for arch in NATIVE:
            with self.subTest(arch):
                stops = self.stops(arch)
                ahead = None
                for (call, line, values), (_, next_line, _) in reversed(list(zip(stops, stops[1:]))):
                    # The moves that start a block have the line of the code before them.
                    ahead = next_line if next_line != line else ahead
                    known = states[call, line] + states[call, ahead]
                    self.assertTrue(any(all(state.get(name, value) == value for name, value in values.items())
                                        for state in known or [{}]), (call, line, values))
                shown = {re.split("[:.]", name)[0] for _, _, values in stops for name in values}
                if arch in ("mips", "mipsle"):  # DWARF knows only the halves of their float registers.
                    shown.add("f")
                self.assertEqual(SHOWN - shown if stops else set(), set())

    def test_variables_leave_the_code_alone(self):
        self.write({"main.go": program('fmt.Println(regexp.MustCompile("a+").FindString("baa"))', "fmt", "regexp")})
        for name, flags in (("with", "-w=0"), ("without", "-w=1")):
            self.ok("build", "-o", name, "-gcflags=all=-dwarflocationlists", "-ldflags=" + flags, "main.go")
            self.execute(["llvm-objcopy-19", "-O", "binary", "-j", ".text", "-j", ".gopclntab", name, name + ".code"])
        self.assertTrue((self.root / "with.code").read_bytes() == (self.root / "without.code").read_bytes())

    @unittest.skipUnless(DELVE.exists(), "ci/setup installs Delve only with micromamba")
    def test_delve(self):
        commands = ["break main.go:18", "continue", "print seen", "print boxed", "print queue.buf", "goroutines", "stack",
                    "next", "next", "set total = 5", "continue", "quit"]
        self.write({"main.go": VARIABLES, "commands": "\n".join(commands)})
        self.ok("build", "-gcflags=all=-N -l", "main.go")
        output = self.execute([DELVE, "exec", "--allow-non-terminal-interactive", "--init", "commands", "./main"], TERM="dumb")[1]
        for wanted in ('"x": true', r'main.order\) \{\s*name: "box"', r"\[9,0\]", r"\* Goroutine 1 .*main.ship",
                       r"Goroutine \d+ .*main.ship.func1", "total 5 7"):
            self.assertRegex(output, wanted)
        self.assertNotRegex(output, "error|unreadable")

    @unittest.skipUnless(DELVE.exists(), "ci/setup installs Delve only with micromamba")
    def test_delve_finds_the_goroutine_beside_c(self):
        preamble = '\n// static __thread int own; int *at(void) { return &own; }\nimport "C"\n'
        self.write({"main.go": SOURCE.replace("\n\n", preamble, 1),
                    "commands": "break main.leaf\ncontinue\ngoroutines\nquit"})
        self.ok("build", "-gcflags=-N -l", "main.go", CGO_ENABLED="1")
        output = self.execute([DELVE, "exec", "--allow-non-terminal-interactive", "--init", "commands", "./main"], TERM="dumb")[1]
        self.assertRegex(output, r"\* Goroutine 1 .*main.leaf")

    @unittest.skipUnless(DELVE.exists(), "ci/setup installs Delve only with micromamba")
    def test_delve_in_optimized_code(self):
        commands = ["break main.stepParams", "break main.go:48", "continue", "args", "continue", "print items", "print factor",
                    "quit"]
        self.write({"main.go": (STEPPED / "subjects.go").read_text(), "commands": "\n".join(commands)})
        self.ok("build", "main.go")
        output = self.execute([DELVE, "exec", "--allow-non-terminal-interactive", "--init", "commands", "./main"], TERM="dumb")[1]
        for wanted in ("a = 21", "unused = -4", 'text = "tea"', "x: -1, y: 2, tag: 200", "g = 0.25", "ok = true"):
            self.assertIn(wanted, output)
        self.assertNotIn("cap: 0", output)

    def test_parameters_of_the_library(self):
        self.write({"main.go": program('println(strings.Repeat("ab", len(os.Args)+2))', "os", "strings")})
        output = self.gdb("arm64", ["break strings.Repeat", "continue", "print count", "print s", "kill"])
        self.assertEqual(re.findall(r"^\$\d+ = (?:0x\w+ )?(.*)", output, re.M), ["3", '"ab"'], output)

    def test_arguments_in_tracebacks(self):
        self.write({"main.go": (STEPPED / "arguments.go").read_text()})
        for arch, flags in [(arch, "") for arch in NATIVE] + [(HOST, "-N -l")]:
            output = self.ok("run", f"-gcflags={flags}", "main.go", GOARCH=arch)
            top, middle, many, reused, _ = re.findall(r"^main\.\w+\((.*)\)$", output, re.M)
            self.assertRegex(top, r"^0x1, \{0x\w+, 0x3\}, 0xc8, 0x10000000005, 0x3ff8000000000000$", arch)
            self.assertEqual(middle.split(", ", 1)[1], "{{0x1, 0xfffe, 0x3}, {}, {0x0, 0x0}}, {}, {}, {{{{{...}}}}}", arch)
            self.assertEqual(many, "{0x1, 0x2, 0x3, " + "0x0, " * 7 + "...}, ...", arch)
            self.assertRegex(reused, r"^0x7$" if flags else r"^0x7$|\?$", arch)

    def test_no_arguments_in_a_frame_that_is_not_there(self):
        self.write({"main.go": 'package main\nimport "runtime/debug"\nfunc down(n int) int { return down(n) ^ down(n+1) }\n'
                               "func main() { debug.SetMaxStack(1 << 16); down(5) }"})
        output = self.execute([GORAL, "run", "-gcflags=-l", "main.go"], GOARCH="arm64")[1]
        self.assertEqual(re.findall(r"^main.down\((.*)\)$", output, re.M)[:2], ["0x0?", "0x5"], output[:2000])

    def test_flag_leaves_it_out(self):
        self.ok("build", "-ldflags=-w", "main.go")
        self.assertNotIn(b".debug_info", (self.root / "main").read_bytes())


if __name__ == "__main__":
    unittest.main()
