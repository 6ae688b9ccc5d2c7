"""The test verb."""

import json
import unittest

from harness import MODULE, ROOT, TARGETS, TreeTest, goral_only

INTERNAL = '''package app
import ("os"; "testing")
var Hidden = hidden
func TestPasses(t *testing.T) { t.Run("sub", func(t *testing.T) { t.Log("logged") }) }
func TestData(t *testing.T) { if _, err := os.ReadFile("testdata/x"); err != nil { t.Fatal(err) } }
func TestMayFail(t *testing.T) { if os.Getenv("FAIL") != "" { t.Error("failed on purpose") } }
func Testify() {}
func BenchmarkLoop(b *testing.B) { for b.Loop() { hidden() } }
func FuzzSeed(f *testing.F) { f.Add(1); f.Fuzz(func(t *testing.T, n int) {}) }
'''
EXTERNAL = '''package app_test
import ("fmt"; "example.com/app")
func Example() {
    fmt.Println(app.Hidden(), "// Output: no")
    fmt.Println("  indented")
    // Output:
    // 7 // Output: no
    //   indented
}
func Example_unordered() {
    fmt.Println("b\\na")
    // Unordered output: a
    // b
}
func Example_neverRun() { panic("run") }
'''


class TestVerb(TreeTest):
    def setUp(self):
        super().setUp()
        self.write({"go.mod": MODULE, "app.go": "package app\nfunc hidden() int { return 7 }\n", "testdata/x": "",
                    "a_test.go": INTERNAL, "b_test.go": EXTERNAL, "plain/plain.go": "package plain\n"})

    def test_profile_and_executable_land_in_the_current_folder(self):
        self.ok("test", "-cpuprofile=cpu.out", "..", cwd="plain")
        self.assertEqual(sorted(path.name for path in (self.root / "plain").iterdir()), ["app.test", "cpu.out", "plain.go"])

    def test_summary(self):
        self.assertRegex(self.ok("test", "-count=1", "./..."),
                         r"^ok  \texample.com/app\t[\d.]+s\n\?   \texample.com/app/plain\t\[no test files\]\n$")

    def test_every_kind_runs(self):
        passed = [line.split()[2] for line in self.ok("test", "-v").splitlines() if "--- PASS" in line]
        self.assertEqual(passed, ["TestPasses", "TestPasses/sub", "TestData", "TestMayFail", "FuzzSeed", "FuzzSeed/seed#0",
                                  "Example", "Example_unordered"])

    def test_failure(self):
        self.fails(r"--- FAIL: TestMayFail.*\n    a_test.go:6: failed on purpose\nFAIL\nFAIL\texample.com/app\t.*\nFAIL\n$",
                   "test", ".", FAIL="1")

    def test_flags_after_packages(self):
        self.assertIn("[no tests to run]", self.ok("test", ".", "-run", "Nothing", FAIL="1"))
        self.assertRegex(self.ok("test", ".", "-run=^$", "-bench=.", "-benchtime=3x"), r"BenchmarkLoop\S*\s+3\s")

    def test_test_main(self):
        self.write({"main_test.go": 'package app\nimport "testing"\nfunc TestMain(m *testing.M) { println("up"); m.Run() }'})
        self.assertRegex(self.ok("test"), "^up\nPASS\n")
        self.fails("failed on purpose", "test", FAIL="1")

    def test_build_failure(self):
        self.write({"c_test.go": "package app\nvar _ = missing\n"})
        self.fails(r"undefined: missing\nFAIL\texample.com/app \[build failed\]", "test", ".")

    def test_wrong_signature(self):
        self.write({"c_test.go": "package app\nfunc TestX() {}\n"})
        self.fails(r"wrong signature for TestX, must be: func TestX\(t \*testing.T\)", "test", ".")

    def test_compile_only(self):
        self.assertEqual(self.ok("test", "-c"), "")
        self.assertEqual(self.execute(["./app.test", "-test.run=Passes"]), (0, "PASS\n"))

    def test_json(self):
        events = [json.loads(line) for line in self.ok("test", "-json", "-count=1", "-run=Passes", ".").splitlines()]
        self.assertEqual([(event["Action"], event.get("Test")) for event in events if event["Action"] != "output"], [
            ("start", None), ("run", "TestPasses"), ("run", "TestPasses/sub"), ("pass", "TestPasses/sub"),
            ("pass", "TestPasses"), ("pass", None)])
        logged = [event["Test"] for event in events if "logged" in event.get("Output", "")]
        self.assertEqual(logged, ["TestPasses/sub"])

    @goral_only
    def test_example_module_on_all_targets(self):
        output = self.ok("test", "-targets=all", "./...", cwd=ROOT / "examples/sudoku")
        self.assertRegex(output, r"example.com/sudoku/grid( +ok){%d}\n" % len(TARGETS))

    @goral_only
    def test_foreign_test_starts_itself(self):
        self.write({"script": "no program", "c_test.go": """package app
import ("os"; "os/exec"; "strings"; "testing")
func TestAgain(t *testing.T) {
    if os.Getenv("CHILD") != "" { println(strings.Join(os.Args, "|")); return }
    self, _ := os.Executable()
    child := exec.Cmd{Path: self, Args: []string{"its name", "-test.run=Again", "a b"}, Env: []string{"CHILD=1"}}
    if out, err := child.CombinedOutput(); string(out) != "its name|-test.run=Again|a b\\nPASS\\n" { t.Error(string(out), err) }
    if err := exec.Command("./script").Run(); !strings.Contains(err.Error(), "exec format error") { t.Error(err) }
}
"""})
        (self.root / "script").chmod(0o755)
        self.ok("test", "-targets=" + ",".join(name for name in TARGETS if name.startswith("linux/")), "-run=Again", ".")

    @goral_only
    def test_failure_on_one_target(self):
        self.write({"c_riscv64_test.go": 'package app\nimport "testing"\nfunc TestX(t *testing.T) { t.Fail() }\n'})
        self.fails(r"linux/amd64  linux/riscv64\nexample.com/app +ok +FAIL\n", "test", "-targets=linux/amd64,linux/riscv64", ".")


if __name__ == "__main__":
    unittest.main()
