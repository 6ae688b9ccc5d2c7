// How many processors the process can keep busy, given its affinity mask and the limit of its cgroup.

package runtime

import (
	"internal/runtime/cgroup"
	"math/bits"
	"unsafe"
)

var limitApplies bool

var cpuLimit struct {
	lock          mutex
	sought, found bool
	files         cgroup.CPU // They stay open, so that a change of the root folder does no harm.
}

var cgroupScratch [cgroup.ScratchSize]byte

func countProcessors() (count int32) {
	var cpus [maxProcessors / 64 * 8]uint64
	rawSyscall(sysSchedGetaffinity, 0, unsafe.Sizeof(cpus), uintptr(unsafe.Pointer(&cpus)), 0, 0, 0)
	for i := range cpus {
		count += int32(bits.OnesCount64(cpus[i]))
	}
	return max(count, 1)
}

// usableProcessors asks the kernel anew. It allocates nothing, so the monitor may call it.
func usableProcessors() int32 { return limitProcessors(countProcessors()) }

func limitProcessors(count int32) int32 {
	const least = 2 // Even under a smaller limit, work comes in bursts.
	if count <= least || !limitApplies {
		return count
	}
	lock(&cpuLimit.lock)
	if !cpuLimit.sought {
		files, err := cgroup.OpenCPU(cgroupScratch[:])
		cpuLimit.sought, cpuLimit.found, cpuLimit.files = true, err == nil, files
	}
	unlock(&cpuLimit.lock)
	if !cpuLimit.found {
		return count
	}
	limit, isSet, err := cgroup.ReadCPULimit(cpuLimit.files)
	if err != nil || !isSet || limit >= float64(count) {
		return count
	}
	whole := int32(limit)
	if float64(whole) < limit {
		whole++
	}
	return max(whole, least)
}

//go:linkname cgroupThrow internal/runtime/cgroup.throw
func cgroupThrow(message string) { throw(message) }
