"""Builds that a CPU profile guides."""

import gzip
import random
import re
import unittest

from harness import GORAL, MODULE, TARGETS, TreeTest

MIX = "".join(f"    x = x*{2 * n + 3} ^ x>>{n % 7 + 1}\n" for n in range(40))
SOURCE = f"""package main

import ("os"; "runtime/pprof")

type Shape interface{{ Area(int) (int, bool) }}
type Square struct{{ side, unused int }}
type Circle struct{{ radius int }}

func (s Square) Area(n int) (int, bool)  {{ return s.side * n, true }}
func (c *Circle) Area(n int) (int, bool) {{ return c.radius + n, false }}
func double(n int) int {{ return 2 * n }}
func negate(n int) int {{ return -n }}

func large(x int) int {{
{MIX}    return x
}}

var shapes = []Shape{{Square{{side: 2}}, &Circle{{3}}, Square{{side: 5}}}}
var steps = []func(int) int{{double, negate}}

func work(i int) int {{
    area, ok := shapes[i%3].Area(i)
    area += steps[i%2](i)
    if ok {{ area++ }}
    return large(area) & 0xff
}}

func main() {{
    count, total := 1000, 0
    if len(os.Args) > 1 {{
        file, _ := os.Create(os.Args[1])
        pprof.StartCPUProfile(file)
        defer pprof.StopCPUProfile()
        count = 20_000_000
    }}
    for i := range count {{ total += work(i) }}
    println(total)
}}
"""


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int) else
                    varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)


def profile(*stacks, kind="samples"):
    """Each stack lists (function, line within it) from the innermost frame on, and has 100 samples."""
    places = sorted({place for stack in stacks for place in stack})
    fields = [(1, message((1, 1), (2, 2)))]
    fields += [(2, message((1, b"".join(varint(places.index(place) + 1) for place in stack)), (2, 100))) for stack in stacks]
    for number, (_, line) in enumerate(places, 1):
        fields += [(4, message((1, number), (4, message((1, number), (2, 10 + line))))),
                   (5, message((1, number), (2, 2 + number), (5, 10)))]
    return message(*fields, *[(6, text.encode()) for text in ("", kind, "count", *(name for name, _ in places))])


HOT = profile([("main.Square.Area", 0), ("main.work", 1)], [("main.double", 0), ("main.work", 2)],
              [("main.large", 5), ("main.work", 4)])


class Profiles(TreeTest):
    def setUp(self):
        super().setUp()
        self.write({"go.mod": MODULE, "main.go": SOURCE})

    def decisions(self, *flags):
        return re.findall(r"PGO .*|inlining call to large", self.ok("build", "-gcflags=-m", *flags))

    def test_hot_calls(self):
        self.assertEqual(self.decisions(), [])
        self.write({"default.pgo": gzip.compress(HOT), "é plain.prof": HOT})
        wanted = ["PGO devirtualizing interface call shapes[i % 3].Area to (*Square).Area",
                  "PGO devirtualizing function call steps[i % 2] to double", "inlining call to large"]
        self.assertEqual(self.decisions(), wanted)
        self.assertEqual(self.decisions("-pgo=é plain.prof"), wanted)
        self.assertEqual(self.decisions("-pgo=off"), [])

    def test_other_callees_still_run(self):
        self.write({"default.pgo": HOT})
        for target in TARGETS:
            goos, goarch = target.split("/")
            total = self.ok("run", "-pgo=off", ".", GOOS=goos, GOARCH=goarch)
            self.assertEqual(self.ok("run", ".", GOOS=goos, GOARCH=goarch, GORAL_VERIFY="1"), total, target)

    def test_a_changed_profile_changes_the_executable(self):
        def build():
            self.ok("build")
            return (self.root / "app").read_bytes()
        self.write({"default.pgo": b""})
        plain = build()
        self.write({"default.pgo": HOT})
        self.assertNotEqual(build(), plain)
        self.write({"default.pgo": b""})
        self.assertEqual(build(), plain)

    def test_an_edit_reaches_the_guessing_caller_and_spares_the_rest(self):
        def build(factor, *flags):
            self.write({"main.go": 'package main\nimport ("fmt"; "example.com/app/each")\n'
                        f"func scale(n int) int {{ return {factor} * n }}\n"
                        "var step = scale\nfunc main() { fmt.Println(each.Apply(step)) }\n"})
            self.ok("build", "-debug-trace=trace.json", *flags)
            return (self.root / "app").read_bytes(), "fmt.(*pp).printValue" in (self.root / "trace.json").read_text()
        self.env["GOCACHE"] = str(self.root / ".cache")
        self.write({"each/each.go": "package each\n//go:noinline\nfunc Apply(f func(int) int) int {\n    return f(7)\n}\n",
                    "default.pgo": profile([("main.scale", 0), ("example.com/app/each.Apply", 1), ("main.main", 0)])})
        self.assertTrue(build(2)[1])
        warm, has_compiled_fmt = build(3)
        self.assertFalse(has_compiled_fmt)
        self.assertEqual(self.ok("run", "."), "21\n")
        self.assertEqual(warm, build(3, "-a")[0])
        self.assertIn("PGO devirtualizing function call f to", self.ok("build", "-gcflags=example.com/app/each=-m"))

    def test_own_profile(self):
        self.ok("run", ".", "cpu.prof")
        self.assertIn("inlining call to large", self.decisions("-pgo=cpu.prof"))

    def test_rare_branch_moves_to_the_end(self):
        self.write({"main.go": """package main
var a, b int
//go:noinline
func f(n int) {
    if n > 0 {
        a = n * 1234567
    }
    b = n * 7654321
}
func main() { f(1) }
""", "f.prof": profile([("main.f", 1)], [("main.f", 4)])})
        for flags, order in ([], ["1234567", "7654321"]), (["-pgo=f.prof"], ["7654321", "1234567"]):
            listing = self.ok("build", "-gcflags=-S", *flags, GOARCH="amd64")
            self.assertEqual(re.findall("1234567|7654321", listing), order)

    def test_stale(self):
        total = self.ok("run", ".")
        names = ["main.gone", "main.large", "main.Shape.Area", "main.shapes", "main.(*Gone).Area", "main.(*", "gone/pkg.T.Area",
                 "main.work", "main.main", "slices.Sort", "os.Exit", "runtime.main", "main.work.func1", ""]
        for first in range(0, len(names), 3):
            stacks = [[(name, 0), ("main.work", line)] for name in names[first:first + 3] for line in (-3, 1, 2, 99)]
            self.write({"default.pgo": profile(*stacks)})
            self.assertEqual(self.ok("run", ".", GORAL_VERIFY="1"), total)

    def test_damaged(self):
        for data, cause in ((gzip.compress(HOT)[:-12], "damaged or cut short"), (HOT[:-3], "damaged"),
                            (SOURCE.encode(), "not in pprof's format"), (profile(kind="alloc_space"), "not a CPU profile")):
            self.write({"default.pgo": data})
            self.fails(f"cannot use the profile .*default.pgo: .*{cause}", "build")
        self.ok("build", "-pgo=off")
        self.fails("absent.prof: No such file", "build", "-pgo=absent.prof")
        self.fails("Is a directory", "build", "-pgo=.")

    def test_any_changed_byte_is_read_or_refused(self):
        self.write({"main.go": "package main\nfunc main() {}\n"})
        generator = random.Random(1)
        for _ in range(30):
            data = bytearray(HOT)
            data[generator.randrange(len(data))] = generator.randrange(256)
            self.write({"default.pgo": bytes(data)})
            status, output = self.execute([GORAL, "build", "-n"])
            self.assertEqual(status, 1 if "cannot use the profile" in output else 0, output)


if __name__ == "__main__":
    unittest.main()
