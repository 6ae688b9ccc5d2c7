"""DWARF, as gdb and LLVM's verifier read it."""

import re
import shlex
import subprocess
import time
import unittest
from pathlib import Path

from harness import GORAL, TARGETS, TreeTest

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
NATIVE = [target.split("/")[1] for target in TARGETS if target.startswith("linux/")]


class Debugging(TreeTest):
    def setUp(self):
        super().setUp()
        self.write({"main.go": SOURCE})

    def backtrace(self, arch):
        with subprocess.Popen([GORAL, "run", "-debug", "main.go"], cwd=self.root, env={**self.env, "GOARCH": arch},
                              stderr=subprocess.PIPE, text=True) as run:
            self.assertIn("Waiting for the debugger", run.stderr.readline())
            attach = shlex.split(run.stderr.readline())
            while run.poll() is None and not Path(attach[-1].split()[-1]).exists():
                time.sleep(0.01)
            commands = ["break main.go:5", "continue", "backtrace", "kill"]
            return self.execute([*attach, "-batch", "-nx", *(word for each in commands for word in ("-ex", each))])[1]

    def test_breakpoint_and_backtrace(self):
        for arch in NATIVE:
            output = self.backtrace(arch)
            if "Could not load XML target description" in output:
                continue  # This gdb cannot talk to this QEMU about the machine.
            frames = re.findall(r"^#\d+ +(?:0x\w+ in )?(\S+) \(\) at \S*main\.go:(\d+)", output, re.M)
            self.assertEqual(frames, [("main.leaf", "5"), ("main.inlined", "8"), ("main.outer", "12"), ("main.main", "17")],
                             output)
            self.assertNotRegex(output, r"\?\? \(\)|corrupt")

    def test_verifier_accepts_it(self):
        for arch in NATIVE:
            self.ok("build", "main.go", GOARCH=arch)
            status, output = self.execute(["llvm-dwarfdump-19", "--verify", "main"])
            self.assertEqual(status, 0, output[:2000])

    def test_flag_leaves_it_out(self):
        self.ok("build", "-ldflags=-w", "main.go")
        self.assertNotIn(b".debug_info", (self.root / "main").read_bytes())


if __name__ == "__main__":
    unittest.main()
