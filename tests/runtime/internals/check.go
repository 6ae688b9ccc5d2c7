// These files join package runtime in tests/driver/test_runtime_internals.py, and test its parts from inside.

package runtime

var testFailed bool

func expect(holds bool, what string, detail uintptr) {
	if !holds {
		println("wrong:", what, detail)
		testFailed = true
	}
}

// testRandom gives the same numbers in every run.
type testRandom uint64

func (r *testRandom) below(n int) int {
	*r = *r*6364136223846793005 + 1442695040888963407
	return int(uint64(*r) >> 33 % uint64(n))
}

//go:noinline
func runInternalTests(part string) bool {
	switch part {
	case "allocator":
		testSizeClasses()
		testObjectIndexes()
		testPages()
		testKinds()
		testFreshMemory()
	case "timers":
		testTimerHeap()
		testPeriodicTimer()
		testChannelTimer()
	case "semaphores":
		testSemaphoreQueues()
		testSemaphoreHandoff()
		testNotifyList()
	case "interruptions":
		testInterruptions(findFunc(callerPC()).entry)
	case "stops":
		testStopWhenIdle()
	default:
		return false
	}
	return !testFailed
}
