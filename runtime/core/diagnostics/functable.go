// Reading the function table. link/function_table.cpp and link/frame_maps.cpp write it, and describe the format.

//goral:compact

package runtime

import (
	"internal/bytealg"
	"math/bits"
	"unsafe"
)

type funcEntry struct {
	entry  uint32 // An offset from textStart.
	record uint32 // An offset from funcTable.
}

// A funcRecord is followed by the function's sections.
type funcRecord struct {
	_, name         uint32
	arguments       uint32 // An offset from pcTables, as are files and lines.
	recoverPC, _    uint32
	files, lines    uint32
	_, _, startLine uint32
	_, _, flags, _  uint8
}

type inlinedFunc struct {
	name      uint32
	startLine uint32 // Doubled, plus 1 for a wrapper.
}

// The link step makes these. Each array stands for a longer one.
var (
	funcHeader struct {
		_     [8]byte
		count int
	}
	funcTable            [1]funcEntry // By address, and then the end of the code.
	inlinedFuncs         [1]inlinedFunc
	fileOffsets          [1]uint32
	funcNames, fileNames [1]byte
	pcTables             [1]byte
)

func element[T any](first *[1]T, index uintptr) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(first), index*unsafe.Sizeof(first[0])))
}

func funcEntryAt(index int) *funcEntry { return element(&funcTable, uintptr(index)) }

func textBase() uintptr  { return uintptr(unsafe.Pointer(&textStart)) }
func textSize() uint32   { return funcEntryAt(funcHeader.count).entry }
func tableBase() uintptr { return uintptr(unsafe.Pointer(&funcTable)) }

// A function's flags.
const (
	funcTopFrame      = 1 << iota
	funcWrapper       // Tracebacks and recover look through it.
	funcInterruptible // A signal may stop a goroutine in it.
	funcSigpanic      // Its caller is a faultRecord.
	funcReflectStub   // Its arguments have no static pointer map.
	funcPure          // It touches none of the runtime's state, and may be stopped where its caller may.
	funcUnbound       // It may be stopped in the pure functions that it calls.
	funcAssembly      // With a link register, its return address is at the bottom of its frame.
)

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

//go:noinline
func funcName(offset uintptr) string {
	rest := unsafe.String(element(&funcNames, offset), uintptr(unsafe.Pointer(&inlinedFuncs))-uintptr(unsafe.Pointer(&funcNames))-offset)
	return rest[:bytealg.IndexByteString(rest, 0)]
}

//go:noinline
func fileName(number uintptr) string {
	start, next := *element(&fileOffsets, number), *element(&fileOffsets, number+1)
	return unsafe.String(element(&fileNames, uintptr(start)), next-start-1)
}

// funcInfo names a function's record. Its entry is 0 if there is no such function.
type funcInfo struct {
	entry, flags uintptr
	at           uintptr
}

func (f funcInfo) record() *funcRecord { return (*funcRecord)(unsafe.Pointer(f.at)) }

// lastFuncUpTo finds the last entry in which the field at this offset is at most limit. Both fields ascend.
func lastFuncUpTo(limit, field uintptr) *funcEntry {
	low, high := 0, funcHeader.count
	for low+1 < high {
		middle := int(uint(low+high) / 2)
		if uintptr(*(*uint32)(unsafe.Add(unsafe.Pointer(funcEntryAt(middle)), field))) <= limit {
			low = middle
		} else {
			high = middle
		}
	}
	return funcEntryAt(low)
}

//go:noinline
func findFunc(pc uintptr) funcInfo {
	offset := pc - textBase()
	if offset < uintptr(funcTable[0].entry) || offset >= uintptr(textSize()) {
		return funcInfo{}
	}
	found := lastFuncUpTo(offset, unsafe.Offsetof(funcEntry{}.entry))
	f := funcInfo{entry: textBase() + uintptr(found.entry), at: tableBase() + uintptr(found.record)}
	f.flags = uintptr(f.record().flags)
	return f
}

// The sections of a function's record, in order.
const (
	sectionDepths = iota
	sectionObjects
	sectionMaps
	sectionSafePoints
	sectionPrologue
	sectionInlined
	sectionInnermost
	sectionLostArguments
)

//go:noinline
func (f funcInfo) section(index int) (start, end uintptr) {
	end = f.at + unsafe.Sizeof(funcRecord{})
	for range index + 1 {
		start, end = section(end)
	}
	return start, end
}

// recoverPC returns where the function continues after a recovery.
func (f funcInfo) recoverPC() uintptr { return f.entry + uintptr(f.record().recoverPC) }

// depthAt returns the distance from SP to the caller's SP before the instruction at pc, and whether the return
// address is only in the link register there.
func (f funcInfo) depthAt(pc uintptr) (depth uintptr, inLink bool) {
	at, end := f.section(sectionDepths)
	depth = 1 << 1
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
//
//go:noinline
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

// valueAt reads a pc table. The padding after a function has its last value.
//
//go:noinline
func valueAt(table, offset uintptr) uintptr {
	value := ^uintptr(0)
	for end := uintptr(0); end <= offset; {
		var step, length uintptr
		if step, table = uvarint(table); step == 0 {
			break
		}
		length, table = uvarint(table)
		value += step>>1 ^ -(step & 1)
		end += length
	}
	return value
}

func (f funcInfo) positionAt(pc uintptr) (pos position) {
	tables, offset := uintptr(unsafe.Pointer(&pcTables)), pc-f.entry
	pos.file = valueAt(tables+uintptr(f.record().files), offset)
	pos.line = valueAt(tables+uintptr(f.record().lines), offset)
	if at, end := f.section(sectionInnermost); at < end {
		pos.inlined = valueAt(at, offset)
	}
	return pos
}

// enclosing returns the function that a position lies in and, if that is inlined, the position of its call.
func (f funcInfo) enclosing(pos position) (fn sourceFunc, call position) {
	if pos.inlined == 0 {
		fn.name, fn.startLine = uintptr(f.record().name), uintptr(f.record().startLine)
		fn.entry, fn.wrapper = f.entry, f.flags&funcWrapper != 0
		return fn, call
	}
	at, _ := f.section(sectionInlined)
	fn, call, _ = f.inlinedCall(at + pos.inlined - 1)
	return fn, call
}

// An inlined call has no instruction of its own, but it needs one PC, whatever its callee is doing. So each
// byte of the records has a PC beyond all code, and a call has those of its record.
func firstCallPC() uintptr { return textBase() + 2<<bits.Len32(textSize()) }

// inlinedCall reads the record at an address, and returns the address of the next.
//
//go:noinline
func (f funcInfo) inlinedCall(at uintptr) (fn sourceFunc, call position, next uintptr) {
	// Records have at least four bytes. Programs step back from a return address, and some do it twice.
	const intoRecord = 3
	call.pc = firstCallPC() + at - tableBase() + intoRecord
	index, at := uvarint(at)
	callee := element(&inlinedFuncs, index)
	fn = sourceFunc{uintptr(callee.name), uintptr(callee.startLine >> 1), f.entry, callee.startLine&1 != 0}
	call.file, at = uvarint(at)
	call.line, at = uvarint(at)
	call.inlined, next = uvarint(at)
	return fn, call, next
}

// findInlinedCall returns the function and the position of the call that has this PC, if one does.
func findInlinedCall(pc uintptr) (funcInfo, position) {
	offset := pc - firstCallPC()
	found := lastFuncUpTo(offset, unsafe.Offsetof(funcEntry{}.record))
	f := findFunc(textBase() + uintptr(found.entry))
	if f.entry == 0 {
		return funcInfo{}, position{}
	}
	for at, end := f.section(sectionInlined); at < end && at-tableBase() <= offset; {
		var call position
		if _, call, at = f.inlinedCall(at); offset < at-tableBase() {
			return f, call
		}
	}
	return funcInfo{}, position{}
}
