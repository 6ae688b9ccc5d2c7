"""Commands that build or test several packages give the results of one at a time."""

import os
import signal
import subprocess
import time
import unittest

from harness import GORAL, MODULE, TreeTest, library, program

NAMES = ["one", "two", "three", "four"]
TEST = """package %s
import ("os"; "testing"; "example.com/app/low")
func Test(t *testing.T) { if text, _ := os.ReadFile("want"); string(text) != low.Value { t.Fatal("got", low.Value) } }
"""


class ManyPackages(TreeTest):
    def setUp(self):
        super().setUp()
        self.write({"go.mod": MODULE, "low/low.go": library("low", "first")})
        for name in NAMES:
            self.write({f"{name}/a_test.go": TEST % name, f"{name}/want": "first"})

    def test_commands_have_the_bytes_of_single_builds(self):
        for name, package, call in zip(NAMES, ["fmt", "strconv", "strings", "path"], ["Sprint", "Quote", "ToUpper", "Base"]):
            self.write({f"cmd/{name}/main.go": program(f"println({package}.{call}(low.Value))", package, "example.com/app/low")})
        self.ok("build", "-o", "all/", "./cmd/...", GOCACHE=str(self.root / "first"))
        for name in NAMES:
            self.ok("build", "-o", "single", f"./cmd/{name}", GOCACHE=str(self.root / "second"))
            self.assertEqual((self.root / "single").read_bytes(), (self.root / "all" / name).read_bytes(), name)

    def test_cached_results_follow_sources_and_data(self):
        self.assertNotIn("cached", self.ok("test", "./..."))
        self.assertEqual(self.ok("test", "./...").count("(cached)"), 4)
        # The executable is known, but it has to be written again to run.
        self.write({"two/want": "second"})
        self.assertEqual(self.fails(r"FAIL\texample.com/app/two", "test", "./...").count("(cached)"), 3)
        self.write({"low/low.go": library("low", "second")})
        output = self.fails(r"ok  \texample.com/app/two", "test", "./...")
        self.assertEqual(output.count("got second"), 3, output)

    def test_error_in_one_import_fails_only_its_users(self):
        self.write({"bad/bad.go": "package bad\nvar X int = missing\n",
                    "two/b_test.go": 'package two\nimport _ "example.com/app/bad"\n'})
        output = self.fails(r"bad.go:2:13: undefined: missing", "test", *(f"./{name}" for name in NAMES))
        self.assertEqual(output.count("ok  \t"), 3, output)

    def test_signal_removes_the_work_folder(self):
        self.write({"one/b_test.go": 'package one\nimport ("os"; "time")\n'
                                     'func init() { os.WriteFile("started", nil, 0o666); time.Sleep(time.Minute) }\n'})
        work = self.root / "work"
        work.mkdir()
        with subprocess.Popen([GORAL, "test", "./..."], cwd=self.root, env={**self.env, "GOTMPDIR": str(work)},
                              stdout=subprocess.DEVNULL, start_new_session=True) as test:
            while test.poll() is None and not (self.root / "one/started").exists():
                time.sleep(0.02)
            self.assertNotEqual(os.listdir(work), [])
            os.killpg(test.pid, signal.SIGINT)
        self.assertNotEqual(test.returncode, 0)
        self.assertEqual(os.listdir(work), [])

    def test_only_an_executable_that_is_kept_has_dwarf(self):
        self.write({"cmd/main.go": program('f, _ := elf.Open(os.Args[0]); println(f.Section(".debug_info") != nil)',
                                           "debug/elf", "os")})
        self.assertEqual(self.ok("run", "./cmd"), "false\n")
        self.assertEqual(self.ok("run", "-exec=env", "./cmd"), "true\n")
        self.ok("build", "-o", "kept", "./cmd")
        self.assertEqual(self.execute(["./kept"]), (0, "true\n"))


if __name__ == "__main__":
    unittest.main()
