"""GORAL_STRESS finds each kind of lost pointer. These programs lose them by misusing package unsafe."""

import unittest

from harness import ROOT, TARGETS, TOOL, TreeTest, goral_only

MISUSES = """package main

import (
	"os"
	"runtime"
	"unsafe"
)

type node struct {
	next *node
	pad  [600]int
}

var (
	old    = new(node)
	kept   *node
	young  [2]*node
	table  [1 << 15]*node
	hidden uintptr
	sum    int
)

// The compiler follows an address that passes through a view in plain sight, so these take two functions.
//
//go:noinline
func storeHidden(to **node, addr uintptr) { storeNumber((*uint)(unsafe.Pointer(to)), uint(addr)) }

//go:noinline
func storeNumber(to *uint, number uint) { *to = number }

//go:noinline
func loadNumber(from *uint) uint { return *from }

//go:noinline
func store(to **node, n *node) { *to = n }

//go:noinline
func leakFrame(to **node) {
	var local node
	p := &local
	storeHidden(to, uintptr(loadNumber((*uint)(unsafe.Pointer(&p)))))
}

//go:noinline
func newHidden() {
	kept = new(node)
	hidden, kept = uintptr(unsafe.Pointer(kept)), nil
}

//go:noinline
func newFreed() *node {
	newHidden()
	runtime.GC()
	return (*node)(unsafe.Pointer(hidden))
}

//go:noinline
func moveHidden(to, from **node) {
	storeHidden(to, *(*uintptr)(unsafe.Pointer(from)))
	*from = nil
}

// The card is set before the next allocation, so only a signal can see that it was missing. The second node is there
// to wipe the first from the registers and the stack.
func setCardLate() {
	for i := range young {
		young[i] = new(node)
	}
	for i, to := range [...]**node{&old.next, &kept} {
		moveHidden(to, &young[i])
	}
	for i := range 20000 {
		sum = sum*31 + i
	}
	store(&old.next, old.next)
}

func deferInLoop(depth int) {
	defer func() { sum++ }()
	for range 2 {
		defer func() { sum += depth }()
	}
	if runtime.GC(); depth > 0 {
		deferInLoop(depth - 1)
	}
}

func main() {
	runtime.GC()
	switch os.Args[1] {
	case "nothing":
		deferInLoop(3)
		newHidden()
	case "variable-to-stack":
		leakFrame(&kept)
	case "object-to-stack":
		leakFrame(&old.next)
	case "variable-to-free":
		kept = newFreed()
	case "object-to-free":
		old.next = newFreed()
	case "frame-to-free":
		n := newFreed()
		runtime.GC()
		runtime.KeepAlive(n)
	case "read-of-free":
		kept = newFreed().next
	case "read-of-dead-frame":
		leakFrame(&kept)
		hidden, kept = uintptr(unsafe.Pointer(kept)), nil
		runtime.GC()
		kept = (*node)(unsafe.Pointer(hidden)).next
	case "no-card":
		newHidden()
		storeHidden(&old.next, hidden)
	case "no-card-in-variable":
		newHidden()
		storeHidden(&table[len(table)-1], hidden)
	case "late-card":
		for range 500000 {
			setCardLate()
		}
	}
	println("done")
}
"""

EVERYWHERE = {
    "variable-to-stack": "a pointer into a stack",
    "object-to-stack": "a pointer into a stack",
    "variable-to-free": "a pointer names a free object",
    "object-to-free": "a pointer names a free object",
    "frame-to-free": "a pointer names a free object",
    "read-of-free": "a pointer was read from freed memory",
    "read-of-dead-frame": "a pointer was read from freed memory or a dead frame",
}
WITH_CARDS = {
    "no-card": "a pointer from an old object to a young one has no card",
    "no-card-in-variable": "a pointer from an old object to a young one has no card",
    "late-card": "marking missed a live object",
}

# The place for the result of an inlined call holds the last result, which is dead, until the call is over.
INLINED_RESULT = """package main

import "runtime"

type row [24]*int

var kept row

//go:noinline
func use(row) {}

func late() row {
	runtime.GC()
	kept[0] = new(int)
	return kept
}

func main() {
	for range 30 {
		use(late())
		kept[0] = nil
		runtime.GC()
	}
	println("done")
}
"""

# The stub of MakeFunc cannot tell which of its registers are pointers.
NUMBER_IN_STUB = """package main

import (
	"reflect"
	"runtime"
	"unsafe"
)

var (
	kept   *[600]*int
	hidden uintptr
)

//go:noinline
func hide() {
	kept = new([600]*int)
	hidden, kept = uintptr(unsafe.Pointer(kept)), nil
}

func main() {
	var take func(uintptr)
	take = reflect.MakeFunc(reflect.TypeOf(take), func([]reflect.Value) []reflect.Value {
		runtime.GC()
		return nil
	}).Interface().(func(uintptr))
	for range 20 {
		hide()
		runtime.GC()
		take(hidden)
	}
	println("done")
}
"""


@goral_only
class HeapCheckTest(TreeTest):
    def test_each_misuse_is_found_on_each_target(self):
        self.write({"main.go": MISUSES})
        for target in TARGETS:
            goos, goarch = target.split("/")
            env = {"GOOS": goos, "GOARCH": goarch, "GORAL_STRESS": "1000"}
            self.assertEqual(self.ok("run", "main.go", "nothing", **env), "done\n")
            for misuse, message in (EVERYWHERE | (WITH_CARDS if goos == "linux" else {})).items():
                with self.subTest(target=target, misuse=misuse):
                    # A signal can start a collection that makes the young object old, and the misuse harmless.
                    for seed in "01234":
                        status, output = self.execute([TOOL, "run", "main.go", misuse], GORAL_STRESS_SEED=seed, **env)
                        if message in output:
                            break
                    self.assertIn("fatal error: heap check: " + message, output)
                    self.assertNotEqual(status, 0)

    def test_the_result_of_an_inlined_call_is_not_scanned_before_it_is_written(self):
        self.write({"main.go": INLINED_RESULT})
        self.assertEqual(self.ok("run", "main.go", GORAL_STRESS="1000"), "done\n")

    def test_a_number_in_a_stub_of_reflect_is_not_taken_for_a_pointer(self):
        self.write({"main.go": NUMBER_IN_STUB})
        self.assertEqual(self.ok("run", "main.go", GORAL_STRESS="1000"), "done\n")

    def test_a_stack_is_scanned_again_after_a_system_call(self):
        self.assertEqual(self.ok("run", ROOT / "tests/runtime/syscall_rounds.go", GORAL_STRESS="200"), "ok\n")

    def test_marking_beside_the_program_keeps_its_invariants(self):
        for seed, target in enumerate(TARGETS):
            goos, goarch = target.split("/")
            with self.subTest(target):
                self.assertEqual(self.ok("run", ROOT / "tests/runtime/rounds.go", GOOS=goos, GOARCH=goarch, GOMAXPROCS="3",
                                         GORAL_STRESS="50", GORAL_STRESS_SEED=str(seed)), "done\n")

    def test_a_malformed_setting_is_refused(self):
        self.write({"main.go": MISUSES})
        self.fails("malformed GORAL_STRESS:", "run", "main.go", "nothing", GORAL_STRESS="often")
        self.fails("malformed GORAL_STRESS_SEED", "run", "main.go", "nothing", GORAL_STRESS="1", GORAL_STRESS_SEED="x")

    def test_the_tools_are_not_stressed(self):
        self.assertIn("asm version", self.ok("tool", "asm", "-V", GORAL_STRESS="often"))


if __name__ == "__main__":
    unittest.main()
