"""What tools for Go find in an executable, and executables that relocate themselves."""

import os
import unittest

from harness import MODULE, ROOT, TreeTest, goral_only, program

WITH_PIE = ["386", "amd64", "arm", "arm64", "loong64", "ppc64le", "riscv64", "s390x"]

# Compares what debug/gosym and the runtime say of every instruction.
INSPECTOR = """package main
import ("debug/buildinfo"; "debug/elf"; "debug/gosym"; "fmt"; "os"; "reflect"; "runtime")
func onlyInlined(n int) int { return n + 1 }
func main() {
    path, _ := os.Executable()
    info, err := buildinfo.ReadFile(path)
    fmt.Println(err, info.Path, info.GoVersion == runtime.Version())
    file, _ := elf.Open(path)
    fmt.Println(file.Type, file.Section(".interp") != nil)
    data, _ := file.Section(".gopclntab").Data()
    table, _ := gosym.NewTable(nil, gosym.NewLineTable(data, file.Section(".text").Addr))
    own := table.LookupFunc("main.main")
    shift := uint64(reflect.ValueOf(main).Pointer()) - own.Entry
    agreed := 0
    for _, f := range table.Funcs {
        for pc := f.Entry + 1; pc < f.End; pc += 61 {
            name, line, _ := table.PCToLine(pc)
            if line < 0 { break } // Padding.
            known := runtime.FuncForPC(uintptr(pc + shift))
            if n, l := known.FileLine(uintptr(pc + shift)); n != name || l != line || uint64(known.Entry()) != f.Entry+shift {
                fmt.Println(f.Name, name, line, "differs from", n, l)
            }
            agreed++
        }
    }
    _, line, _ := table.PCToLine(own.Entry)
    fmt.Println(agreed > 1000, line, shift != 0, table.LookupFunc("main.onlyInlined") != nil, onlyInlined(len(os.Args)))
}
"""

IDS = """package main
import ("debug/elf"; "fmt"; "os")
func main() {
    file, _ := elf.Open(os.Args[1])
    for _, name := range []string{".note.go.buildid", ".note.gnu.build-id"} {
        data, _ := file.Section(name).Data()
        fmt.Printf("%q %d %x\\n", data[12:16], file.ByteOrder.Uint32(data[8:]), data[16:])
    }
}
"""

FLOATS = """package main
import ("math"; "math/rand"; "strconv")
func show(v float64) {
    println(v, strconv.FormatFloat(v, 'g', -1, 64))
    println(float32(v), strconv.FormatFloat(float64(float32(v)), 'g', -1, 32))
}
func around(v float64) { show(math.Nextafter(v, 0)); show(v); show(math.Nextafter(v, 2*v)) }
func main() {
    for _, v := range []float64{0, math.Inf(1), math.NaN(), math.MaxFloat64, math.MaxFloat32} { show(v); show(-v) }
    for e := -1074; e < 1024; e++ { around(math.Ldexp(1, e)) }
    for e := -323; e < 309; e++ { around(math.Pow10(e)) }
    random := rand.New(rand.NewSource(1))
    for range 3000 {
        show(math.Float64frombits(random.Uint64()))
        show(float64(math.Float32frombits(random.Uint32())))
        show(float64(random.Intn(1e8)) / math.Ldexp(1, random.Intn(30)))
    }
}
"""

OVERWRITER = """package main
import ("reflect"; "runtime/debug")
type T struct{ p *int }
func main() {
    debug.SetPanicOnFault(true)
    defer func() { println(recover() != nil) }()
    *(*byte)(reflect.ValueOf(reflect.TypeOf(T{})).UnsafePointer()) = 0
}
"""


@goral_only
class Executables(TreeTest):
    def test_what_is_stripped(self):
        body = 'f, _ := elf.Open("/proc/self/exe"); s, _ := f.Symbols(); println(len(s) > 99, f.Section(".debug_info") != nil)'
        self.write({"main.go": program(body, "debug/elf")})
        for flags, kept in (("", "false false"), ("-s=false", "true false"), ("-w=false", "false true"), ("-w", "false false")):
            self.assertEqual(self.ok("run", "-ldflags=" + flags, "main.go"), kept + "\n", flags)
        for flags, kept in (("", "true true"), ("-s", "false false"), ("-w", "true false"), ("-s -w=false", "false true")):
            self.ok("build", "-ldflags=" + flags, "main.go")
            self.assertEqual(self.execute([self.root / "main"]), (0, kept + "\n"), flags)

    def test_gosym_and_the_runtime_agree(self):
        self.write({"go.mod": MODULE, "main.go": INSPECTOR})
        head = "<nil> example.com/app true\n"
        self.assertEqual(self.ok("run", "-ldflags=-s=false", "."), head + "ET_EXEC false\ntrue 4 false true 2\n")
        self.assertEqual(self.ok("run", "-ldflags=-s", "."), head + "ET_EXEC false\ntrue 4 false false 2\n")
        for arch in WITH_PIE:
            with self.subTest(arch=arch):
                self.assertEqual(self.ok("run", "-buildmode=pie", "-ldflags=-s", ".", GOARCH=arch),
                                 head + "ET_DYN false\ntrue 4 true false 2\n")

    def test_build_ids_follow_the_contents(self):
        self.write({"ids.go": IDS})
        self.ok("build", "ids.go")

        def ids(text):
            self.write({"main.go": program(f'println("{text}")')})
            self.ok("build", "-a", "-o", "app", "main.go")
            return self.execute([self.root / "ids", "app"])[1].splitlines()

        first, second = ids("a"), ids("b")
        self.assertRegex(first[0], r'^"Go\\x00\\x00" 4 [0-9a-f]+$')
        self.assertRegex(first[1], r'^"GNU\\x00" 3 [0-9a-f]{40}$')
        self.assertFalse(set(first) & set(second))
        self.assertEqual(ids("a"), first)
        self.ok("build", "-ldflags=-buildid=mine", "-o", "app", "main.go")
        self.assertNotIn(first[1], self.execute([self.root / "ids", "app"])[1])
        self.assertIn(" 4 " + b"mine".hex() + "\n", self.execute([self.root / "ids", "app"])[1])
        self.ok("build", "-ldflags=-w", "-o", "app", "main.go")
        self.assertNotIn(first[1], self.execute([self.root / "ids", "app"])[1])
        self.ok("build", "-ldflags=-buildid=", "-o", "app", "main.go")
        self.assertNotIn(b".note.go.buildid", (self.root / "app").read_bytes())

    def test_relocated_constants_are_read_only(self):
        self.write({"main.go": OVERWRITER})
        self.assertEqual(self.ok("run", "-buildmode=pie", "main.go"), "true\n")

    def test_pie_where_code_cannot_count_from_its_own_address(self):
        source = ROOT / "tests/backends/arithmetic.go"
        for env in ({"GOARCH": "386", "GORAL_STRESS": "50"}, {"GOARCH": "arm", "GOARM": "6"}, {"GOARCH": "ppc64le"}):
            with self.subTest(env):
                self.assertEqual(self.ok("run", "-buildmode=pie", source, **env), source.with_suffix(".out").read_text())

    def test_wasm_has_no_pie(self):
        self.write({"main.go": program("")})
        self.fails("-buildmode=pie not supported on wasip1/wasm", "build", "-buildmode=pie", "-o", os.devnull, "main.go",
                   GOOS="wasip1", GOARCH="wasm")

    def test_floats_print_as_strconv_has_them(self):
        self.write({"main.go": FLOATS})
        lines = self.ok("run", "main.go").splitlines()
        self.assertGreater(len(lines), 20000)
        self.assertEqual([line for line in lines if len(set(line.split())) != 1], [])

    def test_a_small_program_carries_no_strconv_tables(self):
        self.write({"main.go": program("println(1.5)")})
        self.ok("build", "-o", "app", "main.go")
        self.assertNotIn(b"strconv.pow10Tab", (self.root / "app").read_bytes())


if __name__ == "__main__":
    unittest.main()
