"""Programs with known output, on every target: X.go beside X.out, the benchmarks and gofmt."""

import unittest
from pathlib import Path

from harness import GOROOT, ROOT, TARGETS, TreeTest


class Programs(TreeTest):
    """Its tests are added below."""


def add(name, check):
    for target in TARGETS:
        goos, goarch = target.split("/")
        env = {"GOOS": goos, "GOARCH": goarch}
        setattr(Programs, f"test_{name}_{goarch}", lambda self, env=env: check(self, env))


def add_program(name, folder, arguments, expected):
    add(name, lambda self, env: self.assertEqual(
        self.ok("run", *arguments, cwd=folder, GORAL_VERIFY="1", **env), expected.read_text()))


def gofmt_leaves_formatted_source_alone(self, env):
    files = sorted(Path(GOROOT, "src/net/http").glob("*.go"))[::8]
    self.assertEqual(self.ok("run", "cmd/gofmt", *files, **env), "".join(path.read_text() for path in files))


def library_has_no_type_errors(self, env):
    self.assertEqual(self.ok("tool", "check", "std", "cmd", **env), "")


for output in sorted(ROOT.glob("tests/*/*.out")):
    add_program(f"{output.parent.name}_{output.stem}", output.parent, [f"{output.stem}.go"], output)
for output in sorted(ROOT.glob("tests/bench/programs/*/expected-5.txt")):
    add_program(f"bench_{output.parent.name}", output.parent, [".", "5"], output)
add("gofmt", gofmt_leaves_formatted_source_alone)
add("library", library_has_no_type_errors)

if __name__ == "__main__":
    unittest.main()
