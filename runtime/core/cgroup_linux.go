// A container's limit on processor time, as it shows inside the container.

package runtime

import (
	"internal/runtime/syscall/linux"
	"unsafe"
)

// limitedProcessors returns how many of count processors the process can keep busy.
func limitedProcessors(count int32) int32 {
	const least = 2 // Even under a smaller limit, work comes in bursts.
	if count <= least || debugSetting("containermaxprocs") == "0" {
		return count
	}
	quota, period := readNumbers("/sys/fs/cgroup/cpu.max\x00")
	if period == 0 {
		quota, _ = readNumbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us\x00")
		period, _ = readNumbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us\x00")
	}
	if quota == 0 || period == 0 {
		return count
	}
	return int32(min(max((quota+period-1)/period, least), int64(count)))
}

// readNumbers returns the first two words of a file. One that is absent or no positive number gives 0.
func readNumbers(path string) (first, second int64) {
	fd, errno := linux.Open(unsafe.StringData(path), linux.O_RDONLY|linux.O_CLOEXEC, 0)
	if errno != 0 {
		return 0, 0
	}
	var buf [48]byte
	size, _ := linux.Read(fd, buf[:])
	linux.Close(fd)
	var numbers [2]int64
	for start, at, word := 0, 0, 0; at < size && word < len(numbers); at++ {
		if buf[at] <= ' ' {
			numbers[word], _ = parseCount(stringAt(unsafe.Pointer(&buf[start]), at-start))
			start, word = at+1, word+1
		}
	}
	return numbers[0], numbers[1]
}
