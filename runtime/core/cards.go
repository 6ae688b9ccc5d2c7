// Cards: how marking that takes several pauses learns what the program has changed between them.
//
// After writing a pointer, compiled code sets the card of an address at most cardSize bytes before it. Addresses
// that lie a multiple of 8 GiB apart share a card.

package runtime

import "unsafe"

const (
	cardShift   = 9
	cardSize    = 1 << cardShift
	cardsPerJob = 8192
)

var cards [cardCount]uint8

//go:nosplit
func cardOf(addr uintptr) *uint8 { return &cards[addr>>cardShift%cardCount] }

// heapCards returns the cards that the heap uses, which starts at the first.
func heapCards() []uint8 { return cards[:min(heap.mapped>>cardShift, cardCount)] }

// noteCopy is the write barrier for bytes of unknown type.
//
//go:nosplit
func noteCopy(to unsafe.Pointer, n uintptr) {
	if hasThreads && gc.phase == phaseMarking {
		for at := uintptr(0); at < n; at += cardSize {
			*cardOf(uintptr(to) + at) = 1
		}
	}
}

// scanCards offers again what is marked under one share of the cards that are set, and clears them.
func (w *marker) scanCards(job uintptr) {
	words := (*[cardsPerJob / 8]uint64)(unsafe.Pointer(&cards[job*cardsPerJob]))
	for i := range words {
		if words[i] == 0 {
			continue
		}
		first := job*cardsPerJob + uintptr(i)*8
		for card := first; card < first+8; card++ {
			for addr := heapBase + card<<cardShift; cards[card] != 0 && inHeap(addr); addr += cardCount << cardShift {
				w.rescan(addr)
				if next := card + 1; next == first+8 || cards[next] == 0 {
					w.rescan(addr + cardSize)
				}
			}
		}
		words[i] = 0
	}
}

// rescan offers the marked objects in the cardSize bytes from addr.
func (w *marker) rescan(addr uintptr) {
	s := spanOf(addr)
	if s == nil || s.mask == 0 && !s.typed {
		return
	}
	end := addr + cardSize
	for index := s.indexOf(addr); index < uintptr(s.count) && s.base+index*s.size < end; index++ {
		if object := s.base + index*s.size; !s.isMarked(index) {
			continue
		} else if s.typed {
			w.pushRange(max(object, addr), min(object+s.size, end))
		} else {
			w.push(object, s.mask)
		}
	}
}

// prepareToResume is called when a pause ends before marking does. The first writes to a new object set no
// card, so no object may count as scanned if such writes are still to come.
func prepareToResume() {
	for _, pp := range allProcessors() {
		for id := range kinds.count {
			if r := &pp.cache.runs[id]; r.span != nil {
				r.span.unmarkRange(r.next, r.end)
			}
		}
	}
	for mp := threads.all; mp != nil; mp = mp.next {
		if mp.interruptedAt != 0 {
			setCardsOfTargets(mp.interruptedAt, mp.gsignal.stack.hi)
			setCardsOfTargets(mp.interruptedSP, mp.interruptedG.stack.hi)
		}
	}
}

func setCardsOfTargets(from, to uintptr) {
	for ; from < to; from += wordSize {
		if target := *wordAt(from); inHeap(target) {
			*cardOf(target) = 1
		}
	}
}

// unmarkRange undoes what stale words have done to free objects.
func (s *span) unmarkRange(from, to uintptr) {
	for index, end := s.indexOf(from), s.indexOf(to); index < end; index = (index | 63) + 1 {
		s.marks[index/64] &^= pageMask(index, end)
	}
}
