// Reading the function table. link/runtime_tables.cpp writes it and describes the format.

package runtime

import (
	"math/bits"
	"unsafe"
)

type funcEntry struct {
	entry  uint32
	record uint32 // An offset in funcData.
}

type dataRoot struct {
	addr     uint32
	pointers uint32 // The offset of a word set in funcData.
}

var (
	funcTable []funcEntry // By address.
	dataRoots []dataRoot
	funcData  [1]byte // The first of many.
	funcNames [1]byte
)

// A function's flags.
const (
	funcTopFrame      = 1 << iota
	funcWrapper       // Tracebacks and recover look through it.
	funcInterruptible // A signal may stop a goroutine in it.
	funcSigpanic      // Its caller is a faultRecord.
	funcReflectStub   // Its arguments have no static pointer map.
)

func funcDataAt(offset uint32) uintptr { return uintptr(unsafe.Pointer(&funcData)) + uintptr(offset) }

// uvarint returns the number at an address, and the address after it.
func uvarint(at uintptr) (value, next uintptr) {
	for shift := uint(0); ; shift += 7 {
		b := *(*byte)(unsafe.Pointer(at))
		at++
		value |= uintptr(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return value, at
		}
	}
}

// section returns the contents of a length-prefixed part, and the address after it.
func section(at uintptr) (start, end uintptr) {
	size, start := uvarint(at)
	return start, start + size
}

func tableString(offset uintptr) string {
	start, end := section(uintptr(unsafe.Pointer(&funcNames)) + offset)
	return unsafe.String((*byte)(unsafe.Pointer(start)), end-start)
}

// funcInfo is the head of a function's record. Its entry is 0 if there is no such function.
type funcInfo struct {
	entry, flags uintptr
	rest         uintptr
}

func findFunc(pc uintptr) funcInfo {
	low, high := 0, len(funcTable)
	for low < high {
		if middle := int(uint(low+high) / 2); uintptr(funcTable[middle].entry) <= pc {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low == 0 {
		return funcInfo{}
	}
	entry := uintptr(funcTable[low-1].entry)
	size, at := uvarint(funcDataAt(funcTable[low-1].record))
	if pc-entry >= size {
		return funcInfo{}
	}
	flags, at := uvarint(at)
	return funcInfo{entry, flags, at}
}

// The sections of a function's record, in order.
const (
	sectionDepths = iota
	sectionObjects
	sectionMaps
	sectionSafePoints
	sectionPrologue
	sectionInlined
	sectionLines
)

func (f funcInfo) section(index int) (start, end uintptr) {
	_, end = uvarint(f.rest)
	for range index + 1 {
		start, end = section(end)
	}
	return start, end
}

// recoverPC returns where the function continues after a recovery.
func (f funcInfo) recoverPC() uintptr {
	offset, _ := uvarint(f.rest)
	return f.entry + offset
}

// depthAt returns the distance from SP to the caller's SP before the instruction at pc, and whether the return
// address is only in the link register there.
func (f funcInfo) depthAt(pc uintptr) (depth uintptr, inLink bool) {
	at, end := f.section(sectionDepths)
	for from := f.entry; at < end; {
		var step uintptr
		step, at = uvarint(at)
		if from += step; from > pc {
			break
		}
		depth, at = uvarint(at)
	}
	return depth >> 1 * wordSize, depth == 0 || depth&1 != 0
}

// A wordSet iterates over a set of word indices: bit i of mask stands for word+i. With at 0 it is empty.
type wordSet struct {
	at         uintptr
	word, mask uintptr
}

func (s *wordSet) next() bool {
	if s.at == 0 {
		return false
	}
	if s.mask, s.at = uvarint(s.at); s.mask == 0 {
		return false
	}
	var skip uintptr
	skip, s.at = uvarint(s.at)
	s.word += skip
	return true
}

// An objectList iterates over the slots of a frame that have pointers. With at 0 it is empty.
type objectList struct {
	at           uintptr
	offset, size uintptr // In bytes.
	pinned       bool
	pointers     uintptr // A word set.
}

func (l *objectList) next() bool {
	if l.at == 0 {
		return false
	}
	head, at := uvarint(l.at)
	if head == 0 {
		return false
	}
	offset, at := uvarint(at)
	l.offset, l.size, l.pinned = offset*wordSize, head>>1*wordSize, head&1 != 0
	l.pointers, l.at = section(at)
	return true
}

// A site describes a frame that is stopped at one pc.
type site struct {
	pc         uintptr
	fn         funcInfo
	depth      uintptr
	inLink     bool
	inPrologue bool
	registers  uintptr // In the prologue: the saved registers that hold pointers.
	pointers   uintptr // A word set from SP; in the prologue, from the caller's SP.
	named      uintptr // A word set: the first words of the objects that later code names.
	objects    uintptr // An object list.
}

// A siteCache spares a thread from decoding the same few records over and over.
type siteCache [128]site

// findMaps fills in where the pointers are. A call that is no safe point has only its pinned objects.
func (s *site) findMaps() {
	offset := s.pc - s.fn.entry
	if at, end := s.fn.section(sectionPrologue); at < end {
		if returnPC, at := uvarint(at); returnPC == offset {
			s.inPrologue = true
			s.registers, s.pointers = uvarint(at)
			return
		}
	}
	s.findObjects()
	maps, _ := s.fn.section(sectionMaps)
	at, end := s.fn.section(sectionSafePoints)
	for returnPC := uintptr(0); at < end && returnPC < offset; {
		var step, start uintptr
		step, at = uvarint(at)
		start, at = uvarint(at)
		if returnPC += step; returnPC == offset {
			s.pointers, s.named = section(maps + start)
		}
	}
}

func (s *site) findObjects() {
	if at, end := s.fn.section(sectionObjects); at < end {
		s.objects = at
	}
}

// A position is a line in a function or in one of the calls inlined in it.
type position struct {
	file, line uintptr
	inlined    uintptr // 1 + an offset in sectionInlined, or 0.
	pc         uintptr // For the position of an inlined call: what stands for its return address.
}

// A sourceFunc is a function as the programmer sees it.
type sourceFunc struct {
	name, startLine uintptr
	entry           uintptr // Of the code that holds it.
	wrapper         bool
}

func (f funcInfo) positionAt(pc uintptr) (pos position) {
	at, end := f.section(sectionLines)
	_, at = uvarint(at)
	pos.line, at = uvarint(at)
	pos.file, at = uvarint(at)
	for from := f.entry; at < end; {
		var step, change uintptr
		step, at = uvarint(at)
		if from += step; from > pc {
			break
		}
		change, at = uvarint(at)
		pos.line += change>>3 ^ -(change >> 2 & 1)
		if change&1 != 0 {
			pos.file, at = uvarint(at)
		}
		if change&2 != 0 {
			pos.inlined, at = uvarint(at)
		}
	}
	return pos
}

// enclosing returns the function that a position lies in and, if that is inlined, the position of its call.
func (f funcInfo) enclosing(pos position) (fn sourceFunc, call position) {
	if pos.inlined == 0 {
		at, _ := f.section(sectionLines)
		fn.name, at = uvarint(at)
		fn.startLine, _ = uvarint(at)
		fn.entry, fn.wrapper = f.entry, f.flags&funcWrapper != 0
		return fn, call
	}
	at, _ := f.section(sectionInlined)
	fn, call, _ = f.inlinedCall(at + pos.inlined - 1)
	return fn, call
}

// An inlined call has no instruction of its own, but it needs one PC, whatever its callee is doing. So each
// byte of funcData has a PC beyond all code, and a call has those of its record.
func firstCallPC() uintptr { return 2 << bits.Len32(funcTable[len(funcTable)-1].entry) }

// inlinedCall reads the record at an address, and returns the address of the next.
func (f funcInfo) inlinedCall(at uintptr) (fn sourceFunc, call position, next uintptr) {
	// Records have at least five bytes. Programs step back from a return address, and some do it twice.
	const intoRecord = 3
	call.pc = firstCallPC() + at - funcDataAt(0) + intoRecord
	fn.name, at = uvarint(at)
	fn.startLine, at = uvarint(at)
	fn.entry, fn.startLine, fn.wrapper = f.entry, fn.startLine>>1, fn.startLine&1 != 0
	call.file, at = uvarint(at)
	call.line, at = uvarint(at)
	call.inlined, next = uvarint(at)
	return fn, call, next
}

// findInlinedCall returns the function and the position of the call that has this PC, if one does.
func findInlinedCall(pc uintptr) (funcInfo, position) {
	offset := pc - firstCallPC()
	low, high := 0, len(funcTable)
	for low+1 < high {
		if middle := int(uint(low+high) / 2); uintptr(funcTable[middle].record) <= offset {
			low = middle
		} else {
			high = middle
		}
	}
	f := findFunc(uintptr(funcTable[low].entry))
	if f.entry == 0 {
		return funcInfo{}, position{}
	}
	for at, end := f.section(sectionInlined); at < end && at-funcDataAt(0) <= offset; {
		var call position
		if _, call, at = f.inlinedCall(at); offset < at-funcDataAt(0) {
			return f, call
		}
	}
	return funcInfo{}, position{}
}
