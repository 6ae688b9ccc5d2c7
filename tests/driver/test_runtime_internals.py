"""The allocator, the timers, the semaphores, preemption and stops of the world, tested from inside a copy of package runtime."""

import shutil
import unittest

from harness import ROOT, TreeTest, goral_only

MAIN = """package main

import (
    "os"
    _ "unsafe"
)

//go:linkname run runtime.runInternalTests
func run(part string) bool

func main() { println(run(os.Args[1])) }
"""


@goral_only
class Internals(TreeTest):
    def check(self, part):
        shutil.copytree(ROOT / "runtime", self.root / "runtime")
        shutil.copytree(ROOT / "tests/runtime/internals", self.root / "runtime/core/tests")
        (self.root / "rules").symlink_to(ROOT / "rules")
        self.write({"main.go": MAIN})
        for goos, goarch in ("linux", "amd64"), ("linux", "386"), ("linux", "s390x"), ("wasip1", "wasm"):
            with self.subTest(goarch):
                self.assertEqual(self.ok("run", "main.go", part, GOOS=goos, GOARCH=goarch,
                                         GORAL_RUNTIME_DIR=str(self.root / "runtime")), "true\n")

    def test_allocator(self):
        self.check("allocator")

    def test_timers(self):
        self.check("timers")

    def test_semaphores(self):
        self.check("semaphores")

    def test_interruptions(self):
        self.check("interruptions")

    def test_stops(self):
        self.check("stops")


if __name__ == "__main__":
    unittest.main()
