// Scanning one stack.

package runtime

import (
	"math/bits"
	"unsafe"
)

// stackScan tracks which objects of one stack are live. Pointers into a stack lead to the same frame or an
// older one, so one pass from the newest frame finds them all.
type stackScan struct {
	used  stack
	flags []uint8 // For each word of the used stack.
	dirty bool
}

const (
	wordReached = 1 << iota // Something live points here.
	wordScanned             // The object that starts here has been scanned.
)

func (s *stackScan) flagsAt(addr uintptr) []uint8 { return s.flags[(addr-s.used.lo)/wordSize:] }

func (s *stackScan) reach(addr uintptr) {
	if s.used.contains(addr) {
		s.flagsAt(addr)[0] |= wordReached
		s.dirty = true
	}
}

// scanStack returns the size of the part in use.
func (w *marker) scanStack(gp *g) uintptr {
	if gp.isInterrupted() {
		s := gp.interrupted
		w.pushRange(s.registers())
		w.pushRange(s.sp, gp.stack.hi)
		if funcName(uintptr(findFunc(s.pc).record().name)) == "runtime.memmove" {
			w.pushCopies(s.registers())
			w.pushCopies(s.sp, min(s.sp+cardSize, gp.stack.hi))
		}
		return gp.stack.hi - s.sp
	}
	var u unwinder
	if u.startStopped(gp, &getg().m.sites); !u.valid() {
		return 0
	}
	s := &w.stack
	s.used = stack{u.sp(), gp.stack.hi}
	words := s.used.size() / wordSize
	if old := uintptr(len(s.flags)); words > old {
		unmap(uintptr(unsafe.Pointer(unsafe.SliceData(s.flags))), old)
		size := alignUp(2*words, 64<<10)
		s.flags = unsafe.Slice((*uint8)(unsafe.Pointer(mapAnywhere(size))), size)
	}
	for calleeIsStub := false; u.valid(); u.next() {
		site := &u.site
		// The arguments of reflect's stubs lie untyped in the stub's frame and in its caller's.
		isStub := site.fn.flags&funcReflectStub != 0
		if isStub || calleeIsStub {
			w.pushRange(u.sp(), u.callerSP())
		}
		calleeIsStub = isStub
		if site.inPrologue {
			w.scanStackWords(uintptr(unsafe.Pointer(gp.savedArgs())), site.registers)
			w.scanStackSet(u.callerSP(), site.pointers)
			continue
		}
		// What its map calls pointers are copies of all argument registers, numbers and stale ones included.
		if isStub {
			continue
		}
		w.scanStackSet(u.sp(), site.pointers)
		if site.objects != 0 {
			w.scanObjects(u.sp(), site)
		}
	}
	if s.dirty {
		clear(s.flags[:words])
		s.dirty = false
	}
	return s.used.size()
}

//go:noinline
func (w *marker) scanStackSet(base, at uintptr) {
	for set := (wordSet{at: at}); set.next(); {
		w.scanStackWords(base+set.word*wordSize, set.mask)
	}
}

func (w *marker) scanStackWords(addr, mask uintptr) {
	var outward uint64
	for ; mask != 0; mask &= mask - 1 {
		word := uintptr(bits.TrailingZeros(uint(mask)))
		if target := *wordAt(addr + word*wordSize); w.stack.used.contains(target) {
			w.stack.reach(target)
		} else if inHeap(target) {
			outward |= 1 << word
		}
	}
	if outward != 0 {
		w.push(addr, outward)
	}
}

func (w *marker) scanObjects(sp uintptr, site *site) {
	s := &w.stack
	for named := (wordSet{at: site.named}); named.next(); {
		for mask := named.mask; mask != 0; mask &= mask - 1 {
			s.reach(sp + (named.word+uintptr(bits.TrailingZeros(uint(mask))))*wordSize)
		}
	}
	for found := true; found; {
		found = false
		for objects := (objectList{at: site.objects}); objects.next(); {
			flags := s.flagsAt(sp + objects.offset)[:objects.size/wordSize]
			if flags[0]&wordScanned == 0 && (objects.pinned || anyReached(flags)) {
				flags[0] |= wordScanned
				s.dirty, found = true, true
				w.scanStackSet(sp+objects.offset, objects.pointers)
			}
		}
	}
}

func anyReached(flags []uint8) bool {
	for _, flag := range flags {
		if flag != 0 {
			return true
		}
	}
	return false
}
