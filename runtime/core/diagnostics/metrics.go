// The hook of runtime/metrics. What the runtime does not measure reads as zero.

package runtime

import (
	"math/bits"
	"unsafe"
)

// metricSample has the layout of metrics.Sample.
type metricSample struct {
	name      string
	kind      int
	scalar    uint64
	histogram *metricHistogram
}

type metricHistogram struct {
	counts  []uint64
	buckets []float64
}

const (
	metricBad = iota
	metricUint64
	metricFloat64
	metricFloat64Histogram
)

var godebugCounters struct {
	lock mutex
	read map[string]func() uint64
}

//go:linkname registerMetric internal/godebug.registerMetric
func registerMetric(name string, read func() uint64) {
	lock(&godebugCounters.lock)
	if godebugCounters.read == nil {
		godebugCounters.read = map[string]func() uint64{}
	}
	godebugCounters.read[name] = read
	unlock(&godebugCounters.lock)
}

// metricKind returns the kind that metrics.All gives a name. The overlay defines it.
//
//go:linkname metricKind runtime/metrics.kindOf
func metricKind(name string) int

//go:linkname readMetrics runtime/metrics.runtime_readMetrics
func readMetrics(first *metricSample, count, _ int) {
	stats := new(MemStats)
	ReadMemStats(stats)
	samples := unsafe.Slice(first, count)
	for i := range samples {
		sample := &samples[i]
		switch sample.kind = metricKind(sample.name); sample.kind {
		case metricUint64:
			sample.scalar = countMetric(sample.name, stats)
		case metricFloat64:
			sample.scalar = float64bits(float64(nanosMetric(sample.name, stats)) / 1e9)
		case metricFloat64Histogram:
			sample.histogram = histogramMetric(sample.name)
		}
	}
}

func countMetric(name string, stats *MemStats) uint64 {
	running, runnable, inKernel := countGoroutines()
	switch name {
	case "/sched/goroutines/running:goroutines":
		return uint64(running)
	case "/sched/goroutines/runnable:goroutines":
		return uint64(runnable)
	case "/sched/goroutines/not-in-go:goroutines":
		return uint64(inKernel)
	case "/sched/goroutines/waiting:goroutines":
		return uint64(max(NumGoroutine()-running-runnable-inKernel, 0))
	case "/gc/cleanups/executed:cleanups":
		return dueCalls[specialCleanup].executed
	case "/gc/cleanups/queued:cleanups":
		return dueCalls[specialCleanup].queued
	case "/gc/finalizers/executed:finalizers":
		return dueCalls[specialFinalizer].executed
	case "/gc/finalizers/queued:finalizers":
		return dueCalls[specialFinalizer].queued
	case "/gc/cycles/automatic:gc-cycles":
		return uint64(stats.NumGC - stats.NumForcedGC)
	case "/gc/cycles/forced:gc-cycles":
		return uint64(stats.NumForcedGC)
	case "/gc/cycles/total:gc-cycles":
		return uint64(stats.NumGC)
	case "/gc/gogc:percent":
		return uint64(gc.percent)
	case "/gc/gomemlimit:bytes":
		return uint64(gc.memoryLimit)
	case "/gc/heap/allocs:bytes":
		return stats.TotalAlloc
	case "/gc/heap/allocs:objects":
		return stats.Mallocs
	case "/gc/heap/frees:bytes":
		return stats.TotalAlloc - stats.Alloc
	case "/gc/heap/frees:objects":
		return stats.Frees
	case "/gc/heap/goal:bytes":
		return stats.NextGC
	case "/gc/heap/live:bytes":
		return uint64(gc.live)
	case "/gc/heap/objects:objects":
		return stats.HeapObjects
	case "/gc/scan/stack:bytes":
		return uint64(gc.stackBytes)
	case "/gc/stack/starting-size:bytes":
		return minStack
	case "/memory/classes/heap/free:bytes":
		return stats.HeapIdle - stats.HeapReleased
	case "/memory/classes/heap/objects:bytes":
		return stats.HeapAlloc
	case "/memory/classes/heap/released:bytes":
		return stats.HeapReleased
	case "/memory/classes/heap/stacks:bytes":
		return stats.StackInuse
	case "/memory/classes/heap/unused:bytes":
		return stats.HeapInuse - stats.HeapAlloc
	case "/memory/classes/metadata/mcache/inuse:bytes":
		return stats.MCacheInuse
	case "/memory/classes/metadata/other:bytes":
		return stats.GCSys
	case "/memory/classes/other:bytes":
		return stats.OtherSys
	case "/memory/classes/total:bytes":
		return stats.Sys
	case "/sched/gomaxprocs:threads":
		return uint64(processors.active)
	case "/sched/goroutines:goroutines":
		return uint64(NumGoroutine())
	case "/sched/threads/total:threads":
		return uint64(threads.count)
	case "/sched/goroutines-created:goroutines":
		created := uint64(1)
		for _, pp := range allProcessors() {
			created += uint64(pp.goroutinesStarted)
		}
		return created
	}
	lock(&godebugCounters.lock)
	read := godebugCounters.read[name]
	unlock(&godebugCounters.lock)
	if read == nil {
		return 0
	}
	return read()
}

func nanosMetric(name string, stats *MemStats) int64 {
	switch name {
	case "/cpu/classes/gc/pause:cpu-seconds", "/cpu/classes/gc/total:cpu-seconds":
		return int64(stats.PauseTotalNs) * int64(processors.active)
	case "/cpu/classes/total:cpu-seconds":
		return (nanotime() - startTime) * int64(processors.active)
	}
	return 0
}

// The classes of pauses double from a microsecond.
const pauseClasses = 24

func pauseClass(nanos int64) int { return min(bits.Len64(uint64(nanos)/1e3), pauseClasses-1) }

func histogramMetric(name string) *metricHistogram {
	h := &metricHistogram{make([]uint64, pauseClasses), make([]float64, pauseClasses+1)}
	for i := 1; i < pauseClasses; i++ {
		h.buckets[i] = float64(int64(1)<<(i-1)) / 1e6
	}
	h.buckets[pauseClasses] = float64frombits(infinityBits)
	if name == "/gc/pauses:seconds" || name == "/sched/pauses/total/gc:seconds" {
		copy(h.counts, gc.pauseCounts[:])
	}
	return h
}

// countGoroutines is approximate, since the others keep running.
func countGoroutines() (running, runnable, inKernel int) {
	runnable, inKernel = int(sched.queue.size), int(sched.detached)
	for _, pp := range activeProcessors() {
		runnable += int(min(pp.tail-pp.head, queueSize)) + int(min(pp.runNext, 1))
		if mp := pp.m; pp.status == pSyscall {
			inKernel++
		} else if mp != nil && mp.curg != nil {
			running++
		}
	}
	return running, runnable, inKernel
}
