// Calls whose signature is known only at run time: reflect's Call, MakeFunc and method values.

//goral:unbound

package runtime

import (
	"internal/abi"
	"unsafe"
)

// A registerFunc takes and returns every argument register.
type registerFunc = func(intRegs, floatRegs) (intRegs, floatRegs)

type dynamicCall struct {
	fn   unsafe.Pointer // A func value.
	regs *abi.RegArgs
	// The stack arguments, then from resultsAt on the stack results.
	stackArgs       unsafe.Pointer
	size, resultsAt uintptr
}

//goral:wrapper
func reflectcall(_ *abi.Type, fn, stackArgs unsafe.Pointer, size, resultsAt, _ uint32, regs *abi.RegArgs) {
	call := dynamicCall{fn, regs, stackArgs, uintptr(size), uintptr(resultsAt)}
	call.run(call.size)
}

// run picks a function whose frame has this much room for stack arguments and results.
//
//goral:wrapper
func (c *dynamicCall) run(room uintptr) {
	switch {
	case room <= 128:
		c.withRoom128()
	case room <= 4<<10:
		c.withRoom4K()
	case room <= 256<<10:
		c.withRoom256K()
	case room <= 64<<20:
		c.withRoom64M()
	default:
		panic(errorString("reflect: arguments and results are too large"))
	}
}

//goral:wrapper
func (c *dynamicCall) withRoom128() {
	c.copyIn(outgoingArgs(128))
	*c.ints(), *c.floats() = c.target()(*c.ints(), *c.floats())
	c.copyOut(outgoingArgs(128))
}

//goral:wrapper
func (c *dynamicCall) withRoom4K() {
	c.copyIn(outgoingArgs(4 << 10))
	*c.ints(), *c.floats() = c.target()(*c.ints(), *c.floats())
	c.copyOut(outgoingArgs(4 << 10))
}

//goral:wrapper
func (c *dynamicCall) withRoom256K() {
	c.copyIn(outgoingArgs(256 << 10))
	*c.ints(), *c.floats() = c.target()(*c.ints(), *c.floats())
	c.copyOut(outgoingArgs(256 << 10))
}

//goral:wrapper
func (c *dynamicCall) withRoom64M() {
	c.copyIn(outgoingArgs(64 << 20))
	*c.ints(), *c.floats() = c.target()(*c.ints(), *c.floats())
	c.copyOut(outgoingArgs(64 << 20))
}

// From copyIn to the call, and from there to the end of copyOut, pointers are untyped. So there may be no
// safe point.

//go:nosplit
func (c *dynamicCall) target() registerFunc { return *(*registerFunc)(unsafe.Pointer(&c.fn)) }

//go:nosplit
func (c *dynamicCall) ints() *intRegs { return (*intRegs)(unsafe.Pointer(&c.regs.Ints)) }

//go:nosplit
func (c *dynamicCall) floats() *floatRegs { return (*floatRegs)(unsafe.Pointer(&c.regs.Floats)) }

//go:nosplit
func (c *dynamicCall) copyIn(area unsafe.Pointer) { memmove(area, c.stackArgs, c.size) }

//go:nosplit
//go:noinline
func (c *dynamicCall) copyOut(area unsafe.Pointer) {
	memmove(unsafe.Add(c.stackArgs, c.resultsAt), unsafe.Add(area, c.resultsAt), c.size-c.resultsAt)
	for i := range uint(len(c.regs.Ints)) {
		if c.regs.ReturnIsPtr[i/8]>>(i%8)&1 != 0 {
			c.regs.Ptrs[i] = unsafe.Pointer(c.regs.Ints[i])
		}
	}
}

//go:linkname callReflect reflect.callReflect
//go:noescape
func callReflect(context, stackArgs unsafe.Pointer, resultsValid *bool, regs *abi.RegArgs)

//go:linkname callMethod reflect.callMethod
//go:noescape
func callMethod(context, stackArgs unsafe.Pointer, resultsValid *bool, regs *abi.RegArgs)

// stubFrame is what the two stubs keep. The collector takes every word of their frames, and of their callers',
// for a possible pointer. None of the arguments points to a stack, since a call through a func value lets all
// escape.
type stubFrame struct {
	regs         abi.RegArgs
	resultsValid bool
}

//go:nosplit
func (f *stubFrame) ints() *intRegs { return (*intRegs)(unsafe.Pointer(&f.regs.Ints)) }

//go:nosplit
func (f *stubFrame) floats() *floatRegs { return (*floatRegs)(unsafe.Pointer(&f.regs.Floats)) }

// offerPointers fills Ptrs, from which reflect reads just the arguments that are pointers.
//
//go:nosplit
func (f *stubFrame) offerPointers() {
	*(*[abi.IntArgRegs]uintptr)(unsafe.Pointer(&f.regs.Ptrs)) = f.regs.Ints
}

//go:linkname makeFuncStub reflect.makeFuncStub
//go:nosplit
//goral:wrapper
func makeFuncStub(ints intRegs, floats floatRegs) (intRegs, floatRegs) {
	var f stubFrame
	*f.ints(), *f.floats() = ints, floats
	f.offerPointers()
	callReflect(closurePtr(), unsafe.Pointer(callerSP()), &f.resultsValid, &f.regs)
	return *f.ints(), *f.floats()
}

//go:linkname methodValueCall reflect.methodValueCall
//go:nosplit
//goral:wrapper
func methodValueCall(ints intRegs, floats floatRegs) (intRegs, floatRegs) {
	var f stubFrame
	*f.ints(), *f.floats() = ints, floats
	f.offerPointers()
	callMethod(closurePtr(), unsafe.Pointer(callerSP()), &f.resultsValid, &f.regs)
	return *f.ints(), *f.floats()
}
