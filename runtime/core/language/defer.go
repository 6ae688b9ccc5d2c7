// Deferred calls. A goroutine has one list of them, newest first.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

type _defer struct {
	// Nil for a frame's place-holder, under which its range-over-func bodies gather their calls.
	fn    func()
	link  *_defer
	frame uintptr // The depth of the frame's SP.
	pc    uintptr // In the frame's function.
}

// A deferGroup is such a place-holder. The bodies may run on any goroutine.
type deferGroup struct {
	_defer
	calls unsafe.Pointer // A list of *_defer; the group itself once the frame has begun to run them.
}

//go:nosplit
func deferprocStack(d *_defer, fn func()) {
	if fn == nil {
		fn = panicmem
	}
	gp := getg()
	d.fn = *(*func())(noescape(unsafe.Pointer(&fn)))
	d.link, d.frame, d.pc = gp.defers, gp.stack.hi-callerSP(), callerPC()
	gp.defers = (*_defer)(noescape(unsafe.Pointer(d)))
}

func deferproc(fn func()) {
	if fn == nil {
		fn = panicmem
	}
	d := new(_defer)
	gp := getg()
	d.fn, d.link, d.frame, d.pc = fn, gp.defers, depthOf(callerSP()), callerPC()
	gp.defers = d
}

func deferrangefunc() unsafe.Pointer {
	group := new(deferGroup)
	gp := getg()
	group.link, group.frame, group.pc = gp.defers, depthOf(callerSP()), callerPC()
	gp.defers = &group._defer
	return unsafe.Pointer(group)
}

func deferprocat(fn func(), token unsafe.Pointer) {
	if fn == nil {
		fn = panicmem
	}
	group := (*deferGroup)(token)
	d := &_defer{fn: fn, frame: group.frame, pc: group.pc}
	for {
		newest := atomic.Loadp(unsafe.Pointer(&group.calls))
		if newest == token {
			throw("defer after range func returned")
		}
		d.link = (*_defer)(newest)
		if atomic.Casp1(&group.calls, newest, unsafe.Pointer(d)) {
			return
		}
	}
}

// openGroup replaces the place-holder at the head of the list by its calls.
//
//go:noinline
func (gp *g) openGroup() {
	group := (*deferGroup)(unsafe.Pointer(gp.defers))
	gp.defers = (*_defer)(group.calls)
	group.calls = unsafe.Pointer(group)
	end := &gp.defers
	for *end != nil {
		end = &(*end).link
	}
	*end, group.link = group.link, nil
}

// popDefer removes the newest call, and returns it. It returns nil if it only opened a group.
func (gp *g) popDefer() func() {
	d := gp.defers
	fn := d.fn
	if fn == nil {
		gp.openGroup()
	} else {
		gp.defers, d.fn, d.link = d.link, nil, nil
	}
	return fn
}

//goral:wrapper
func deferreturn() {
	gp := getg()
	frame := gp.stack.hi - callerSP()
	for gp.defers != nil && gp.defers.frame == frame {
		if fn := gp.popDefer(); fn != nil {
			fn()
		}
	}
}
