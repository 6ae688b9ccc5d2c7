"""Execution traces, the profiles of waits and leaks, metrics, and what GODEBUG prints."""

import re
import unittest

from harness import MODULE, TreeTest, goral_only, program

# It prints whether main has run before the loop's last turn.
SPINNER = """package main
import ("os"; "runtime"; "strconv"; "sync/atomic")
func main() {
	var started, stop atomic.Bool
	turns, _ := strconv.ParseInt(os.Args[1], 10, 64)
	stopped := make(chan bool)
	go func(left int64) {
		for started.Store(true); left > 0 && !stop.Load(); left-- {}
		stopped <- left > 0
	}(turns)
	for !started.Load() { runtime.Gosched() }
	stop.Store(true)
	println(<-stopped)
}
"""

TRACED = """package main

import (
	"context"
	"io"
	"iter"
	"net"
	"os"
	"runtime"
	"runtime/trace"
	"slices"
	"sync"
	"syscall"
	"time"
)

var sink []byte

func work() {
	ctx, task := trace.NewTask(context.Background(), "order")
	defer task.End()
	var group sync.WaitGroup
	var lock sync.Mutex
	for range 8 {
		group.Go(func() {
			defer trace.StartRegion(ctx, "step").End()
			for range 200 {
				lock.Lock()
				sink = make([]byte, 20000)
				runtime.Gosched()
				lock.Unlock()
			}
			syscall.Nanosleep(&syscall.Timespec{Nsec: 20e6}, nil)
		})
	}
	group.Go(func() {
		runtime.LockOSThread()
		for start := time.Now(); time.Since(start) < 30*time.Millisecond; {
		}
	})
	listener, _ := net.Listen("tcp", "127.0.0.1:0")
	time.AfterFunc(10*time.Millisecond, func() { net.Dial("tcp", listener.Addr().String()) })
	listener.Accept()
	next, stop := iter.Pull(slices.Values([]int{1, 2}))
	next()
	stop()
	runtime.GOMAXPROCS(5 - runtime.GOMAXPROCS(0)%2)
	trace.Log(ctx, "state", "shipped")
	group.Wait()
}

func main() {
	go io.ReadAll(os.NewFile(^uintptr(0), ""))
	whole, _ := os.Create("whole.trace")
	trace.Start(io.Discard)
	trace.Stop()
	trace.Start(whole)
	work()
	recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{})
	recorder.Start()
	work()
	trace.Stop()
	work()
	recent, _ := os.Create("recent.trace")
	recorder.WriteTo(recent)
	recorder.Stop()
}
"""

SAMPLED = """package main

import (
	"io"
	"os"
	"runtime/pprof"
	"runtime/trace"
)

var sum uint

//go:noinline
func spin() {
	for i := range uint(300e6) {
		sum = sum*3 + i
	}
}

func main() {
	out, _ := os.Create("sampled.trace")
	pprof.StartCPUProfile(io.Discard)
	trace.Start(out)
	spin()
	trace.Stop()
	pprof.StopCPUProfile()
}
"""

WAITS = """package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

func hold(lock *sync.Mutex) {
	time.Sleep(50 * time.Millisecond)
	lock.Unlock()
}

func contend(lock *sync.Mutex) { lock.Lock() }
func leak()                    { <-make(chan int) }
func leakInPair(a, b chan int) { <-a; b <- 1 }
func waitForLive(c chan int)   { <-c }

func waitForWaiter(c chan int) {
	inner := make(chan int)
	go waitForLive(inner)
	select {
	case <-c:
	case inner <- <-c:
	}
}

func main() {
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	var lock sync.Mutex
	lock.Lock()
	a, b, live := make(chan int), make(chan int), make(chan int)
	go leak()
	go leakInPair(a, b)
	go leakInPair(b, a)
	go waitForWaiter(live)
	go hold(&lock)
	contend(&lock)
	pprof.Lookup(os.Args[1]).WriteTo(os.Stdout, 1)
	close(live)
}
"""

SWEPT = """package main

import (
	"runtime"
	"sync/atomic"
)

var sink atomic.Pointer[[2000]byte]

func main() {
	kept := make([]byte, 64<<20)
	go func() {
		for {
			sink.Store(new([2000]byte))
		}
	}()
	for m := new(runtime.MemStats); m.NumGC < 6; {
		if runtime.ReadMemStats(m); m.HeapAlloc > m.HeapInuse || m.HeapObjects > m.HeapAlloc/2000+5000 {
			println("alloc", m.HeapAlloc, "in use", m.HeapInuse, "objects", m.HeapObjects)
			break
		}
		for range 20000 {
			sink.Load()
		}
	}
	runtime.KeepAlive(kept)
}
"""

METRICS = """package main

import (
	"runtime"
	"runtime/metrics"
	"sync"
	"time"
)

var kept []*[96]byte

func read(name string) metrics.Value {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value
}

func total(name string) (sum uint64) {
	for _, count := range read(name).Float64Histogram().Counts {
		sum += count
	}
	return sum
}

func main() {
	for i := range 3000 {
		if object := new([96]byte); i%3 == 0 {
			kept = append(kept, object)
		}
		runtime.Gosched()
	}
	var lock sync.Mutex
	lock.Lock()
	time.AfterFunc(50*time.Millisecond, lock.Unlock)
	lock.Lock()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	for _, class := range stats.BySize {
		if class.Size == 96 {
			println("by size", class.Mallocs/500, class.Frees/500)
		}
	}
	println("waits", read("/sync/mutex/wait/total:seconds").Float64() > 0.02, read("/cpu/classes/idle:cpu-seconds").Float64() > 0.02)
	println("counts", total("/sched/latencies:seconds") > 100, total("/sched/pauses/total/gc:seconds") > 0,
		total("/sched/pauses/total/other:seconds") > 0, total("/gc/heap/frees-by-size:bytes") >= 2000)
	println("scan", read("/gc/scan/heap:bytes").Uint64() >= 8000, read("/gc/scan/globals:bytes").Uint64() > 0)
}
"""


class Observers(TreeTest):
    def test_traces(self):
        self.write({"go.mod": MODULE, "main.go": TRACED})
        self.ok("run", ".")
        for name in ("whole.trace", "recent.trace"):
            events = self.ok("tool", "trace", "-d=parsed", name)
            for wanted in ('TaskBegin .*Type="order"', 'RegionEnd .*Type="step"', 'Message="shipped"', "Running->Syscall",
                           'Reason="network"', 'Reason="sync', r"stop-the-world \(GC", "GC concurrent mark phase", "main.work"):
                self.assertTrue(re.search(wanted, events), f"{name} lacks {wanted}")
            self.assertFalse('Reason="unknown"' in events)

    def test_cpu_samples_in_a_trace(self):
        self.write({"go.mod": MODULE, "main.go": SAMPLED})
        self.ok("run", ".")
        events = self.ok("tool", "trace", "-d=parsed", "sampled.trace")
        self.assertRegex(events, r"(?m)^M=\d+ P=\d+ G=1 StackSample .*\n(.+\n)*?\s+main.spin @")

    def test_profiles_of_waits(self):
        self.write({"go.mod": MODULE, "main.go": WAITS})
        self.ok("build", "-o", "waits", GOEXPERIMENT="goroutineleakprofile")

        def stacks(name):
            records = self.execute(["./waits", name])[1].split("\n\n")
            return sorted(re.findall(r"^#\s+\S+\s+(\S+)\+", record, re.M)[:2] for record in records if "#" in record)

        self.assertIn(["sync.(*Mutex).Lock", "main.contend"], stacks("block"))
        self.assertIn(["sync.(*Mutex).Unlock", "main.hold"], stacks("mutex"))
        leaks = self.execute(["./waits", "goroutineleak"])[1]
        self.assertIn("total 3\n", leaks)
        self.assertEqual(set(re.findall(r"main\.(\w+)\+", leaks)), {"leak", "leakInPair"})

    @goral_only
    def test_the_heap_profile_has_128_of_the_program_s_frames(self):
        self.write({"main.go": """package main
import ("os"; "runtime"; "runtime/pprof")
var kept []byte
//go:noinline
func deep(n int) { if n > 1 { deep(n - 1) } else { kept = make([]byte, 1<<20) } }
//go:noinline
func root() { deep(127) }
func main() { runtime.MemProfileRate = 1; root(); runtime.GC(); pprof.Lookup("heap").WriteTo(os.Stdout, 1) }
"""})
        self.assertRegex(self.ok("run", "main.go"), r"(#.*main\.deep.*\n){127}#.*main\.root")

    def test_threads_have_stacks(self):
        self.write({"go.mod": MODULE, "main.go": WAITS})
        self.assertIn("main.main", self.ok("run", ".", "threadcreate"))

    @goral_only
    def test_metrics(self):
        self.write({"go.mod": MODULE, "main.go": METRICS})
        self.assertEqual(self.ok("run", "."), "by size 6 4\nwaits true true\ncounts true true true true\nscan true true\n")

    def test_statistics_agree_during_a_sweep(self):
        self.write({"go.mod": MODULE, "main.go": SWEPT})
        self.assertEqual(self.ok("run", ".", GOMAXPROCS="4"), "")

    def test_godebug_prints(self):
        self.write({"go.mod": MODULE, "main.go": program("runtime.GC(); time.Sleep(50e6)", "runtime", "time")
                    + "var table = map[int][]int{}\nfunc init() { table[1] = make([]int, 128) }\n"})
        self.ok("build", "-o", "prints")
        output = self.execute(["./prints"], GODEBUG="gctrace=1,schedtrace=10,inittrace=1")[1]
        self.assertRegex(output, r"(?m)^gc 1 @[\d.]+s \d+%: [\d.+]+ ms clock, [\d.+/]+ ms cpu, \d+->\d+->\d+ MB, 4 MB goal")
        self.assertRegex(output, r"(?m)^init main @[\d.]+ ms, [\d.]+ ms clock, 1\d\d\d bytes, \d allocs$")
        self.assertRegex(output, r"(?m)^SCHED \d+ms: gomaxprocs=\d+ idleprocs=\d+ threads=\d+")

    def test_asyncpreemptoff(self):
        self.write({"go.mod": MODULE, "main.go": SPINNER})
        self.ok("build", "-o", "spins")
        for setting, turns, stopped in (("asyncpreemptoff=0", 1 << 62, "true\n"), ("asyncpreemptoff=1", 1 << 29, "false\n")):
            self.assertEqual(self.execute(["./spins", str(turns)], GODEBUG=setting, GOMAXPROCS="1"), (0, stopped))

    @goral_only
    def test_no_cpu_profile_on_wasm(self):
        self.write({"main.go": program("println(pprof.StartCPUProfile(nil).Error())", "runtime/pprof")})
        self.assertIn("not supported on wasip1", self.ok("run", "main.go", GOOS="wasip1", GOARCH="wasm"))

    def test_flags_of_test(self):
        self.write({"go.mod": MODULE, "a_test.go": 'package app\nimport "testing"\nfunc TestNothing(*testing.T) {}\n'})
        self.ok("test", "-trace=t.out", "-blockprofile=b.out", "-mutexprofile=m.out")
        self.assertTrue((self.root / "t.out").read_bytes().startswith(b"go 1.26 trace"))
        for name in ("b.out", "m.out"):
            self.assertTrue((self.root / name).read_bytes().startswith(b"\x1f\x8b"))


if __name__ == "__main__":
    unittest.main()
