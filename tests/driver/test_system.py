"""What a program finds when it starts: descriptors, privileges, CPU limits, randomness and the processor's modes."""

import os
import shutil
import subprocess
import unittest

from harness import MODULE, TreeTest, goral_only, program

CRASHES = """package main
import ("os"; "runtime/debug"; "sync"; "syscall"; "time")
func main() {
    println(os.Getenv("GOTRACEBACK"))
    switch os.Args[1] {
    case "panic": panic("stop")
    case "fatal": debug.SetTraceback("all"); new(sync.Mutex).Unlock()
    case "signal": debug.SetTraceback("crash"); syscall.Kill(os.Getpid(), syscall.SIGQUIT); time.Sleep(time.Minute)
    }
}
"""

# The machine may have too few processors for a limit to show, so this asks what would become of 64.
LIMITS = """package main
import ("os"; _ "unsafe")
//go:linkname limit runtime.limitProcessors
func limit(count int32) int32
func main() {
    print(limit(64))
    for _, text := range os.Args[2:] {
        os.WriteFile(os.Args[1], []byte(text + "\\n"), 0o644)
        print(" ", limit(64))
    }
}
"""

FOLLOWS = """package main
import ("os"; "runtime"; "syscall"; "time"; "unsafe")
type mask [128]uint64
func affinity(call uintptr, m *mask) {
    syscall.AllThreadsSyscall(call, 0, unsafe.Sizeof(*m), uintptr(unsafe.Pointer(m)))
}
func await(want int, patience time.Duration) bool {
    for start := time.Now(); runtime.GOMAXPROCS(0) != want && time.Since(start) < patience; {
        time.Sleep(10 * time.Millisecond)
    }
    return runtime.GOMAXPROCS(0) == want
}
func main() {
    var all, one mask
    affinity(syscall.SYS_SCHED_GETAFFINITY, &all)
    for i, word := range all {
        if one[i] = word & -word; word != 0 { break }
    }
    before := runtime.GOMAXPROCS(0)
    if os.Args[1] == "chosen" { runtime.GOMAXPROCS(before) }
    affinity(syscall.SYS_SCHED_SETAFFINITY, &one)
    if os.Args[1] != "follows" {
        println(await(1, 1500 * time.Millisecond))
        runtime.SetDefaultGOMAXPROCS()
        println(runtime.GOMAXPROCS(0))
        return
    }
    println(await(1, time.Minute))
    affinity(syscall.SYS_SCHED_SETAFFINITY, &all)
    println(await(before, time.Minute), runtime.NumGoroutine())
}
"""

TIMING = """package main
import ("crypto/subtle"; "encoding/binary"; "runtime"; "syscall"; "unsafe")
//go:linkname auxv runtime.getAuxv
func auxv() []uintptr
//go:linkname start runtime.initSteadyTiming
func start()
//go:linkname features internal/vector.found
var features uint32
func main() {
    // Older emulators have the mode but do not announce it.
    for pairs := auxv(); len(pairs) > 0; pairs = pairs[2:] {
        if pairs[0] == 16 { pairs[1] |= 1 << 24 }
    }
    features = 0
    start()
    code, _ := syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
    binary.LittleEndian.PutUint64(code, 0xd65f03c0_d53b42a0) // mrs x0, dit; ret
    syscall.Mprotect(code, syscall.PROT_READ|syscall.PROT_EXEC)
    value := &code
    read := *(*func() uint64)(unsafe.Pointer(&value))
    questions, answers := make(chan bool), make(chan bool)
    go func() { for range questions { answers <- read() != 0 } }()
    subtle.WithDataIndependentTiming(func() {
        subtle.WithDataIndependentTiming(runtime.Gosched)
        questions <- true
        other := <-answers
        go func() { answers <- read() != 0 }()
        println(other, <-answers, read() != 0)
    })
    println(read() != 0)
}
"""

# At this rate one timer for the process would give a fraction of the samples, even on one core.
PROFILE = """package main
import ("runtime"; "sync"; "syscall"; "time"; "unsafe")
//go:linkname readProfile runtime/pprof.readProfile
func readProfile() (words []uint64, tags []unsafe.Pointer, finished bool)
func used() time.Duration {
    var usage syscall.Rusage
    syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
    return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
//go:noinline
func burn(until time.Duration) { for used() < until { for range 10000 { time.Now() } } }
func main() {
    const rate = 5000
    start := used()
    runtime.SetCPUProfileRate(rate)
    var group sync.WaitGroup
    for range 3 { group.Go(func() { runtime.LockOSThread(); burn(start + time.Second/2) }) }
    group.Wait()
    runtime.SetCPUProfileRate(0)
    expected := (used() - start).Seconds() * rate
    samples := 0.0
    words, _, _ := readProfile()
    for words = words[3:]; len(words) > 0; words = words[words[0]:] {
        for _, pc := range words[3:words[0]] {
            if runtime.FuncForPC(uintptr(pc) - 1).Name() == "main.burn" { samples += float64(words[2]) }
        }
    }
    println(samples > 0.75*expected && samples < 1.1*expected)
}
"""

MAY_MOUNT = shutil.which("unshare") and subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode == 0


class System(TreeTest):
    def build(self, source, **env):
        self.write({"go.mod": MODULE, "main.go": source})
        self.ok("build", "-o", "app", ".", **env)

    def test_closed_standard_descriptors(self):
        body = 'f, _ := os.Create("data"); fmt.Println("out"); println("err"); fmt.Fprint(f, f.Fd() > 2)'
        self.build(program(body, "fmt", "os"))
        for closing in ("<&-", ">&-", "2>&-", "<&- >&- 2>&-"):
            with self.subTest(closing):
                self.assertEqual(self.execute(["sh", "-c", f"./app {closing}"])[0], 0)
                self.assertEqual((self.root / "data").read_text(), "true")

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_a_setuid_program_shows_no_stacks(self):
        self.build(CRASHES)
        if os.statvfs(self.root).f_flag & os.ST_NOSUID:
            self.skipTest("the folder is mounted nosuid")
        os.chown(self.root / "app", 65534, 65534)
        (self.root / "app").chmod(0o4755)
        for way, message in (("panic", "panic: stop"), ("fatal", "fatal error: sync: unlock of unlocked mutex"),
                             ("signal", "SIGQUIT: quit")):
            with self.subTest(way):
                self.assertEqual(self.execute(["./app", way], GOTRACEBACK="crash"), (2, f"none\n{message}\n"))
        self.assertEqual(self.execute(["./app", "end"]), (0, "none\n"))

    @goral_only
    @unittest.skipUnless(MAY_MOUNT, "it needs a mount namespace")
    def test_limits_of_a_cgroup_below_the_root(self):
        self.build(LIMITS)
        self.write({
            "v2/proc/self/cgroup": "0::/pods/a b\n",
            "v2/proc/self/mountinfo": f"30 1 0:26 /pods {self.root}/v2/groups rw - cgroup2 cgroup2 rw\n",
            "v2/groups/a b/cpu.max": "350000 100000\n",
            "v1/proc/self/cgroup": "3:cpuset:/\n2:cpu,cpuacct:/jobs/one\n0::/\n",
            "v1/proc/self/mountinfo": f"30 1 0:26 / {self.root}/v1/groups rw - cgroup cgroup rw,cpu,cpuacct\n",
            "v1/groups/jobs/one/cpu.cfs_quota_us": "150000\n",
            "v1/groups/jobs/one/cpu.cfs_period_us": "50000\n",
        })

        def limits(version, *arguments, **env):
            script = f'mount --bind {version}/proc /proc && exec ./app "$@"'
            return self.execute(["unshare", "-rm", "sh", "-c", script, "sh", *arguments], **env)[1]

        self.assertEqual(limits("v2", "-", GODEBUG="containermaxprocs=0"), "64")
        self.assertEqual(limits("v2", "v2/groups/a b/cpu.max", "10000 100000", "max 100000", "nonsense"), "4 2 64 64")
        self.assertEqual(limits("v1", "v1/groups/jobs/one/cpu.cfs_quota_us", "400000", "-1", "9000000"), "3 8 64 64")

    @unittest.skipUnless(len(os.sched_getaffinity(0)) > 1, "it needs two processors")
    def test_gomaxprocs_follows_until_it_is_chosen(self):
        self.env.pop("GOMAXPROCS", None)
        self.build(FOLLOWS)
        self.assertEqual(self.execute(["./app", "follows"]), (0, "true\ntrue 1\n"))
        self.assertEqual(self.execute(["./app", "chosen"]), (0, "false\n1\n"))
        self.assertEqual(self.execute(["./app", "-"], GODEBUG="updatemaxprocs=0"), (0, "false\n1\n"))

    @goral_only
    def test_each_run_has_another_seed(self):
        self.write({"go.mod": MODULE, "main.go": program("println(rand.Uint64())", "math/rand/v2")})
        for env in ({}, {"GOOS": "wasip1", "GOARCH": "wasm"}):
            self.assertNotEqual(self.ok("run", ".", **env), self.ok("run", ".", **env))

    @goral_only
    def test_data_independent_timing(self):
        self.build(TIMING, GOARCH="arm64")
        run = ["qemu-aarch64", "-cpu", "max", "./app"]
        self.assertEqual(self.execute(run, GOMAXPROCS="1"), (0, "false true true\nfalse\n"))
        self.assertEqual(self.execute(run, GODEBUG="dataindependenttiming=1"), (0, "true true true\ntrue\n"))

    @goral_only
    def test_the_profile_counts_all_threads_and_the_clock(self):
        self.build(PROFILE)
        self.assertEqual(self.execute(["./app"]), (0, "true\n"))


if __name__ == "__main__":
    unittest.main()
