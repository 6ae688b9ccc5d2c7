// The heap check of the stress mode. With the world stopped, it looks at every word that is known to be a pointer.
//
// The marker ignores a word that names a free object, so the check keeps its own record of what is allocated.

//goral:compact

package runtime

import (
	"math/bits"
	"unsafe"
)

type spanCheck struct {
	allocated objectBits
	held      objectBits // Freed, and kept from reuse so that a pointer to it stays recognizable.
}

// heldLimit is how many bytes may be held before all are let go.
const heldLimit = 1 << 20

// What a check may take for granted.
type checkTime uint8

const (
	checkAnyTime checkTime = iota
	checkMarked            // Marking has just ended.
	checkOld               // No marking is left undone, but for what the program has changed. Only the rest is looked at.
)

var heapCheck struct {
	marker    marker // Only to list the pointer words of objects and frames.
	when      checkTime
	goroutine *g // Whose stack is being looked at.
	suspect   bool
	heldBytes uintptr
	letsGo    bool // This sweep frees all that were held before.
}

// initHeapCheck takes all that the start has touched for allocated. The rest of those spans is zero.
func initHeapCheck() {
	heapCheck.marker.exact = true
	heapCheck.marker.prepare()
	getg().cache.settleAll(true)
	for s := range allSpans {
		s.prepareCheck()
		for index := range uintptr(s.count) {
			s.check.allocated.set(index)
		}
	}
}

func (s *span) prepareCheck() {
	if s.check == nil {
		s.check = (*spanCheck)(allocForever(unsafe.Sizeof(spanCheck{})))
	}
}

func noteAllocated(addr uintptr) {
	s := spanOf(addr)
	s.check.allocated.set(s.indexOf(addr))
}

// checkHeap needs the system stack.
func checkHeap(when checkTime) {
	w := &heapCheck.marker
	heapCheck.when = when
	// The check's marker spills into the list of work, from which a helper that is still awake must take nothing.
	lock(&marking.lock)
	unfinished, wasOpen := marking.full, marking.open
	marking.full, marking.open = nil, false
	unlock(&marking.lock)
	hideDeferLinks()
	for s := range allSpans {
		s.checkObjects()
	}
	for index := 0; when != checkOld && index < len(dataRoots); index++ {
		w.pushRoot(index, true)
		checkListed(true)
	}
	for v := variables.large; when == checkOld && v != nil; v = v.next {
		for set := (wordSet{at: v.pointers}); set.next(); {
			if set.word*wordSize >= variableHead {
				checkWords(markItem{v.base + set.word*wordSize, uint64(set.mask)}, true)
			}
		}
	}
	heapCheck.when = min(when, checkMarked) // No card excuses a stack.
	for _, gp := range goroutines.all {
		isScanned := gp.unchanged && gp.scannedIn == gc.majors
		if gp.stack.lo != 0 && (when != checkOld || isScanned) {
			heapCheck.goroutine = gp
			w.scanStack(gp)
			checkListed(true)
		}
	}
	heapCheck.goroutine = nil
	hideDeferLinks()
	lock(&marking.lock)
	marking.full, marking.open = unfinished, wasOpen
	unlock(&marking.lock)
}

// checkCards reports whether a card is missing that a goroutine stopped by a signal may be about to set. Only a
// collection can tell whether that does harm.
func checkCards() (suspect bool) {
	heapCheck.suspect = false
	onSystemStack(func() { checkHeap(checkOld) })
	return heapCheck.suspect
}

// checkCardsIfIdle is called before a major collection drops what the cards say.
func checkCardsIfIdle() {
	if stopTheWorld(); gc.phase == phaseIdle && gc.minor {
		checkCards()
	}
	startTheWorld()
}

// checkRound is called at the start of a pause. In the middle of marking, it has to put back the cards that were taken,
// and does so seldom enough that a fault in rescanning them still shows.
func checkRound() {
	if gc.phase == phaseMarking && stress.forCollection.below(8) == 0 {
		for b := marking.later; b != nil; b = b.next {
			for _, item := range b.items[:b.count] {
				for mask := item.mask; item.addr%itemKinds == itemCards && mask != 0; mask &= mask - 1 {
					*cardOf(item.addr + uintptr(bits.TrailingZeros64(mask))<<cardShift) = 1
				}
			}
		}
		checkCards()
	} else if gc.phase == phaseIdle {
		checkCards()
	}
}

// hideDeferLinks complements the only pointers into a stack that may lie outside it, those that moveStack adjusts.
// A second call restores them.
func hideDeferLinks() {
	for _, gp := range goroutines.all {
		for link := uintptr(unsafe.Pointer(&gp.defers)); *wordAt(link) != 0; {
			record := *wordAt(link)
			if gp.stack.contains(^record) {
				record = ^record
			}
			if gp.stack.contains(record) {
				*wordAt(link) = ^*wordAt(link)
			}
			link = record + unsafe.Offsetof(_defer{}.link)
		}
	}
}

func (s *span) checkObjects() {
	for i := range uintptr(s.count+63) / 64 {
		objects := s.check.allocated[i]
		if wrong := s.marks[i] &^ (objects | s.check.held[i]); wrong != 0 {
			failCheck(s.base+(i*64+uintptr(bits.TrailingZeros64(wrong)))*s.size, "a free object is marked")
		}
		if heapCheck.when == checkOld {
			objects &= s.marks[i]
		}
		for ; objects != 0 && (s.mask != 0 || s.typed); objects &= objects - 1 {
			index := i*64 + uintptr(bits.TrailingZeros64(objects))
			if addr := s.base + index*s.size; s.typed {
				heapCheck.marker.pushTyped(addr)
				checkListed(s.isMarked(index))
			} else {
				checkWords(markItem{addr, s.mask}, s.isMarked(index))
			}
		}
	}
}

// checkListed checks the words that the check's marker has been given.
func checkListed(marked bool) {
	for w := &heapCheck.marker; ; {
		for b := w.buffer; b.count > 0; {
			b.count--
			if item := b.items[b.count]; item.mask == 0 || item.addr%itemKinds != itemWords {
				w.expand(item)
			} else {
				checkWords(item, marked)
			}
		}
		if marking.full == nil {
			return
		}
		lock(&marking.lock)
		w.takeFull()
		unlock(&marking.lock)
	}
}

// checkWords is told whether the words belong to a root or a marked object.
func checkWords(item markItem, marked bool) {
	for mask := item.mask; mask != 0; mask &= mask - 1 {
		addr := item.addr + uintptr(bits.TrailingZeros64(mask))*wordSize
		target := *wordAt(addr)
		if isPoison(target) {
			failCheck(addr, "a pointer was read from freed memory or a dead frame")
		}
		if !inHeap(target) {
			continue
		}
		page := pageOf(target)
		s := *spanSlot(page)
		if s == nil {
			if groupOf(page).stacks>>(page%64)&1 != 0 {
				failCheck(addr, "a pointer into a stack has outlived or left its frame")
			} else if groupOf(page).free>>(page%64)&1 != 0 {
				failCheck(addr, "a pointer names a free object")
			}
			continue
		}
		switch index := s.indexOf(target); {
		case index >= uintptr(s.count) || !s.check.allocated.has(index):
			failCheck(addr, "a pointer names a free object")
		case !marked || s.isMarked(index):
		case heapCheck.when == checkMarked:
			failCheck(addr, "marking missed a live object")
		case heapCheck.when == checkOld && *cardOf(addr) == 0 && *cardOf(addr - cardSize) == 0:
			missCard(addr, s)
		}
	}
}

func missCard(addr uintptr, target *span) {
	// Threads without a p queue goroutines even now, and goroutines.all keeps those alive.
	if target.kind == spanOf(uintptr(unsafe.Pointer(goroutines.all[0]))).kind {
		return
	}
	for range interruptions {
		heapCheck.suspect = true
		return
	}
	failCheck(addr, "a pointer from an old object to a young one has no card")
}

// isHalfWritten reports whether a signal has stopped a copy by bytes inside the word.
func isHalfWritten(addr uintptr) bool {
	for s := range interruptions {
		for from, to := s.registers(); from < to; from += wordSize {
			if *wordAt(from)-addr-1 < wordSize-1 {
				return true
			}
		}
	}
	return false
}

// failCheck returns if the word is excused.
//
//go:noinline
func failCheck(addr uintptr, problem string) {
	// The records of threads keep nothing alive. The first just happens to be a variable.
	if addr-uintptr(unsafe.Pointer(&m0)) < unsafe.Sizeof(m0) || isHalfWritten(addr) {
		return
	}
	beginCrash()
	print("fatal error: heap check: ", problem, "\n\nThe word at ", hex(addr), " holds ", hex(*wordAt(addr)), ".\n")
	describeAddress("It lies", addr)
	describeAddress("It points", *wordAt(addr))
	print("GORAL_STRESS=", getenv("GORAL_STRESS"), " GORAL_STRESS_SEED=", stress.seed, ", after ", gc.cycles, " collections.\n")
	var w frameWalker
	gp := heapCheck.goroutine
	if gp == nil {
		gp = getg().m.curg
	}
	w.startStopped(gp, nil)
	endCrash(gp, &w, true)
}

func describeAddress(subject string, addr uintptr) {
	if s := spanOf(addr); s != nil {
		print(subject, " ", (addr-s.base)%s.size, " bytes into an object of ", s.size, ".\n")
		return
	}
	for _, gp := range goroutines.all {
		if !gp.stack.contains(addr) || gp.status == statusDead {
			continue
		}
		print(subject, " in the stack of goroutine ", gp.id)
		var u unwinder
		for u.startStopped(gp, nil); u.valid(); u.next() {
			if u.sp() <= addr && addr < u.callerSP() {
				fn, _ := u.site.fn.enclosing(position{})
				print(", ", addr-u.sp(), " bytes into the frame of ", funcName(fn.name))
			}
		}
		print(".\n")
		return
	}
	if !isPoison(addr) {
		print(subject, " in no object and no stack that is in use.\n")
	}
}

// reviewHeld is called before a sweep.
func reviewHeld() {
	if heapCheck.letsGo = heapCheck.heldBytes > heldLimit; heapCheck.letsGo {
		heapCheck.heldBytes = 0
	}
}

// holdUnmarked poisons what marking has not reached in a span that is being swept, and returns how many more objects now
// count as used. It spares the type at an object's end, which a stale word may still lead the marker to.
func (s *span) holdUnmarked() (count uintptr) {
	size := s.size
	if s.typed && s.kind != 0 {
		size -= wordSize
	}
	for i := range uintptr(s.count+63) / 64 {
		dead := s.check.allocated[i] &^ s.marks[i]
		if heapCheck.letsGo {
			s.check.held[i] &= s.marks[i]
		}
		s.check.allocated[i] &^= dead
		s.check.held[i] |= dead
		count += uintptr(bits.OnesCount64(s.check.held[i] &^ s.marks[i]))
		s.used[i] |= s.check.held[i]
		for ; dead != 0; dead &= dead - 1 {
			poison(s.base+(i*64+uintptr(bits.TrailingZeros64(dead)))*s.size, size)
			heapCheck.heldBytes += s.size
		}
	}
	return count
}
