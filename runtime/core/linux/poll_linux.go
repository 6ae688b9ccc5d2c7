// The poller on epoll.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/syscall/linux"
	"unsafe"
)

var epoll struct {
	fd, wakeFD  int32
	wakePending uint32
}

// An event's data is the address of a pollDesc with its generation above, or 0 for wakeFD.
const generationShift = 48

//go:linkname pollServerInit internal/poll.runtime_pollServerInit
func pollServerInit() {
	var errno uintptr
	if epoll.fd, errno = linux.EpollCreate1(linux.EPOLL_CLOEXEC); errno == 0 {
		epoll.wakeFD, errno = linux.Eventfd(0, linux.EFD_CLOEXEC|linux.EFD_NONBLOCK)
	}
	if errno == 0 {
		errno = linux.EpollCtl(epoll.fd, linux.EPOLL_CTL_ADD, epoll.wakeFD, &linux.EpollEvent{Events: linux.EPOLLIN})
	}
	if errno != 0 {
		print("runtime: cannot set up epoll: errno ", errno, "\n")
		throw("runtime: netpollinit failed")
	}
	poller.interrupt = interruptEpoll
	poller.poll = waitEpoll
	poller.alarm.signal()
}

//go:linkname isPollServerDescriptor internal/poll.runtime_isPollServerDescriptor
func isPollServerDescriptor(fd uintptr) bool {
	return poller.poll != nil && (fd == uintptr(epoll.fd) || fd == uintptr(epoll.wakeFD))
}

func startPolling(pd *pollDesc) (errno uintptr) {
	event := linux.EpollEvent{Events: linux.EPOLLIN | linux.EPOLLOUT | linux.EPOLLRDHUP | linux.EPOLLET}
	*(*uint64)(unsafe.Pointer(&event.Data)) = uint64(uintptr(unsafe.Pointer(pd))) | uint64(pd.generation)<<generationShift
	return linux.EpollCtl(epoll.fd, linux.EPOLL_CTL_ADD, pd.fd, &event)
}

func stopPolling(pd *pollDesc) {
	linux.EpollCtl(epoll.fd, linux.EPOLL_CTL_DEL, pd.fd, &linux.EpollEvent{})
}

func interruptEpoll() {
	if atomic.Cas(&epoll.wakePending, 0, 1) {
		one := uint64(1)
		write(uintptr(epoll.wakeFD), unsafe.Pointer(&one), 8)
	}
}

func waitEpoll(nanos int64) (woken gList) {
	millis := int32(-1)
	if nanos >= 0 {
		millis = int32((min(nanos, 1e15) + 1e6 - 1) / 1e6)
	}
	var events [128]linux.EpollEvent
	count, errno := linux.EpollWait(epoll.fd, events[:], int32(len(events)), millis)
	atomic.Storeint64(&poller.lastPoll, nanotime())
	if errno == errInterrupted {
		return woken
	} else if errno != 0 {
		print("runtime: epollwait on fd ", epoll.fd, " failed with ", errno, "\n")
		throw("runtime: netpoll failed")
	}
	for i := range events[:count] {
		flags, data := events[i].Events, *(*uint64)(unsafe.Pointer(&events[i].Data))
		if data == 0 {
			if nanos != 0 { // The wake-up is meant for the watcher.
				syscall3(sysRead, uintptr(epoll.wakeFD), uintptr(unsafe.Pointer(&events[i].Data)), 8)
				atomic.Store(&epoll.wakePending, 0)
			}
			continue
		}
		const broken = linux.EPOLLHUP | linux.EPOLLERR
		pd := (*pollDesc)(unsafe.Pointer(uintptr(data & (1<<generationShift - 1))))
		pd.notify(uint16(data>>generationShift), flags&(linux.EPOLLIN|linux.EPOLLRDHUP|broken) != 0,
			flags&(linux.EPOLLOUT|broken) != 0, flags == linux.EPOLLERR, &woken)
	}
	return woken
}
