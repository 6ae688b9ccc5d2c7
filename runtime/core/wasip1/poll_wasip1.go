// Sleeping and polling with poll_oneoff, which is told each time what to wait for.

package runtime

import "unsafe"

//go:wasmimport wasi_snapshot_preview1 poll_oneoff
//go:noescape
func wasiPoll(subscriptions, events unsafe.Pointer, count uint32, happened *uint32) (errno uint32)

const (
	wasiEventClock = iota
	wasiEventRead
	wasiEventWrite
)

type wasiSubscription struct {
	data    uint64
	kind    uint64
	subject uint64 // A descriptor or a clock.
	timeout int64
	_       [2]uint64
}

type wasiEvent struct {
	data  uint64
	errno uint16
	kind  uint8
	_     [2]uint64
}

func wakeAfter(nanos int64) wasiSubscription {
	return wasiSubscription{kind: wasiEventClock, subject: clockMonotonic, timeout: nanos}
}

func sleepNanos(nanos int64) {
	var event wasiEvent
	var happened uint32
	subscription := wakeAfter(nanos)
	wasiPoll(unsafe.Pointer(&subscription), unsafe.Pointer(&event), 1, &happened)
}

// The watcher cannot allocate, so the arrays always have room for both sides of every descriptor, and a clock.
var polled struct {
	first         *pollDesc
	count         int
	subscriptions []wasiSubscription
	events        []wasiEvent
}

//go:linkname pollServerInit internal/poll.runtime_pollServerInit
func pollServerInit() { poller.poll = waitForDescriptors }

//go:linkname isPollServerDescriptor internal/poll.runtime_isPollServerDescriptor
func isPollServerDescriptor(uintptr) bool { return false }

func startPolling(pd *pollDesc) (errno uintptr) {
	pd.next, polled.first = polled.first, pd
	if polled.count++; len(polled.events) <= 2*polled.count {
		polled.subscriptions, polled.events = make([]wasiSubscription, 4*polled.count), make([]wasiEvent, 4*polled.count)
	}
	return 0
}

func stopPolling(pd *pollDesc) {
	link := &polled.first
	for *link != pd {
		link = &(*link).next
	}
	*link = pd.next
	polled.count--
}

func waitForDescriptors(nanos int64) (woken gList) {
	list := polled.subscriptions[:0]
	for pd := polled.first; pd != nil; pd = pd.next {
		wanted := wasiSubscription{data: uint64(uintptr(unsafe.Pointer(pd))), subject: uint64(pd.fd)}
		if wanted.kind = wasiEventRead; pd.read.waiter != nil {
			list = append(list, wanted)
		}
		if wanted.kind = wasiEventWrite; pd.write.waiter != nil {
			list = append(list, wanted)
		}
	}
	if len(list) == 0 {
		if nanos > 0 {
			sleepNanos(nanos)
		}
		return woken
	}
	if nanos >= 0 {
		list = append(list, wakeAfter(nanos))
	}
	var happened uint32
	errno := wasiPoll(unsafe.Pointer(&list[0]), unsafe.Pointer(&polled.events[0]), uint32(len(list)), &happened)
	if errno != 0 && errno != errInterrupted {
		print("runtime: poll_oneoff failed with ", errno, "\n")
		throw("runtime: netpoll failed")
	}
	for _, event := range polled.events[:happened] {
		if pd := (*pollDesc)(unsafe.Pointer(uintptr(event.data))); pd != nil {
			pd.notify(pd.generation, event.kind == wasiEventRead, event.kind == wasiEventWrite, event.errno != 0, &woken)
		}
	}
	return woken
}
