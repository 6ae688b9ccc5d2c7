package runtime

import "internal/runtime/atomic"

// A goroutine that wants the world stopped between two collections does not wait for a series of them.
func testStopWhenIdle() {
	if !hasThreads {
		return
	}
	GOMAXPROCS(4)
	ballast := make([]*[8]*int, 50000) // Each collection takes several steps.
	for i := range ballast {
		ballast[i] = new([8]*int)
	}
	ended := new(uint32)
	go func() {
		for atomic.Load(ended) == 0 {
			GC()
		}
	}()
	// The goroutine may lose its turn between the count and the call.
	const tries, excused = 40, 2
	var overtaken uintptr
	for range tries {
		for atomic.Load(&gc.phase) == phaseIdle {
			Gosched()
		}
		before := atomic.Load(&gc.cycles)
		if stopWhenIdle(); gc.cycles-before > 2 {
			overtaken++
		}
		startTheWorld()
	}
	atomic.Store(ended, 1)
	expect(overtaken <= excused, "stops that collections have overtaken:", overtaken)
	KeepAlive(ballast)
}
