// The API for program counters and frames.

package runtime

import "unsafe"

// collect stores the PCs of the remaining frames, less the wrappers and the first skip others.
func (w *frameWalker) collect(skip int, pcs []uintptr) int {
	count := 0
	for w.first(); w.valid() && count < len(pcs); w.advance() {
		if w.isElided() {
			continue
		}
		if skip > 0 {
			skip--
			continue
		}
		pcs[count] = w.pc()
		count++
	}
	return count
}

// callers counts skip from its caller.
func callers(skip int, pcs []uintptr) int {
	var w frameWalker
	w.startAtDepth(depthOf(callerSP()), callerPC())
	return w.collect(skip, pcs)
}

// Callers fills pc with the return addresses of the goroutine's frames and returns their number. It skips
// skip frames, of which its own is the first.
func Callers(skip int, pc []uintptr) int { return callers(skip, pc) }

// Caller describes the call skip frames above its caller.
func Caller(skip int) (pc uintptr, file string, line int, ok bool) {
	var pcs [1]uintptr
	if callers(skip+1, pcs[:]) == 0 {
		return 0, "", 0, false
	}
	frame, _ := describePC(pcs[0] - 1)
	return frame.PC, frame.File, frame.Line, true
}

// Frame describes one call.
type Frame struct {
	PC       uintptr
	Func     *Func // Nil for an inlined call.
	Function string
	File     string
	Line     int
	Entry    uintptr

	startLine int
}

// describePC leaves Func nil. The result's Entry is 0 if pc is not in Go code.
func describePC(pc uintptr) (frame Frame, inlined bool) {
	pos, fn, _ := sourceAt(pc)
	if fn.entry == 0 {
		return Frame{}, false
	}
	return Frame{
		PC: pc, Function: funcName(fn.name), File: fileName(pos.file), Line: int(pos.line),
		Entry: fn.entry, startLine: int(fn.startLine),
	}, pos.inlined != 0
}

// describeStart is describePC for an address that may come from a func value. That stands for the function, even
// if its code starts with an inlined call.
func describeStart(pc uintptr) Frame {
	frame, inlined := describePC(pc)
	if inlined && pc == frame.Entry {
		for _, _, call := sourceAt(pc); call.pc != 0; _, _, call = sourceAt(call.pc) {
			frame, _ = describePC(call.pc)
		}
		frame.PC = pc
	}
	return frame
}

func entryOf(pc uintptr) uintptr {
	_, fn, _ := sourceAt(pc)
	return fn.entry
}

// Frames iterates over the result of Callers.
type Frames struct {
	pcs []uintptr
}

// CallersFrames prepares to describe the PCs that Callers returned.
func CallersFrames(callers []uintptr) *Frames { return &Frames{callers} }

// Next returns the next frame, and whether there are more.
func (ci *Frames) Next() (frame Frame, more bool) {
	for frame.Entry == 0 && len(ci.pcs) > 0 {
		var inlined bool
		if pc := ci.pcs[0]; pc == findFunc(pc).entry {
			frame = describeStart(pc)
		} else {
			frame, inlined = describePC(pc - 1)
		}
		if !inlined {
			frame.Func = (*Func)(unsafe.Pointer(frame.Entry))
		}
		ci.pcs = ci.pcs[1:]
	}
	for len(ci.pcs) > 0 && entryOf(ci.pcs[0]-1) == 0 && entryOf(ci.pcs[0]) == 0 {
		ci.pcs = ci.pcs[1:]
	}
	return frame, len(ci.pcs) > 0
}

// Func stands for a function. A *Func is the function's entry or, for an inlined call, a PC in it.
type Func struct {
	_ struct{}
}

// FuncForPC returns the innermost function that contains pc, or nil.
func FuncForPC(pc uintptr) *Func {
	frame, inlined := describePC(pc)
	if inlined && pc != frame.Entry {
		return (*Func)(unsafe.Pointer(pc))
	}
	return (*Func)(unsafe.Pointer(frame.Entry))
}

// Name returns the function's name.
func (f *Func) Name() string {
	return describeStart(uintptr(unsafe.Pointer(f))).Function
}

// Entry returns the address of the first instruction of the function, or of the one it is inlined in.
func (f *Func) Entry() uintptr { return entryOf(uintptr(unsafe.Pointer(f))) }

// FileLine returns the source position of a pc in the function.
func (f *Func) FileLine(pc uintptr) (file string, line int) {
	frame := describeStart(pc)
	if frame.Entry == 0 {
		return "?", 0
	}
	return frame.File, frame.Line
}
