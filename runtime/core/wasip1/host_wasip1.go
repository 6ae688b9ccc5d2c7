// Calls from the host to exported functions, and calls to a host that may make those.

package runtime

import "unsafe"

// hostStack is where on the system stack the host's next call starts. The link step's code reads it.
var hostStack uintptr = firstStackTop - 256

// A hostCall lies on the system stack while its goroutine runs.
type hostCall struct {
	fn     registerFunc
	ints   intRegs
	floats floatRegs
	sp, pc uintptr
}

// innermostCall is the only one that may return.
var innermostCall *hostCall

func closureAsFunc(closure unsafe.Pointer) registerFunc {
	return *(*registerFunc)(unsafe.Pointer(&closure))
}

// callFromHost runs the func value in the closure register on a new goroutine. Others run while that waits.
//
//goral:topframe
func callFromHost(ints intRegs, floats floatRegs) (intRegs, floatRegs) {
	call := hostCall{fn: closureAsFunc(closurePtr()), ints: ints, floats: floats}
	if m0.p == nil {
		const message = "fatal error: an exported function was called before _initialize or _start\n"
		write(2, unsafe.Pointer(unsafe.StringData(message)), int32(len(message)))
		exit(2)
	}
	outer, top := innermostCall, m0.g0.stack.hi
	innermostCall = (*hostCall)(noescape(unsafe.Pointer(&call)))
	acquirem()
	gp := newGoroutine(&m0, runExport, 0, false)
	releasem(&m0)
	innermostCall.await(gp)
	innermostCall, m0.g0.stack.hi = outer, top
	return call.ints, call.floats
}

//go:noinline
func (c *hostCall) await(gp *g) {
	c.sp, c.pc = callerSP(), callerPC()
	m0.g0.stack.hi = c.sp - 4*wordSize
	execute(&m0, gp)
}

func runExport() {
	call := innermostCall
	call.ints, call.floats = call.fn(call.ints, call.floats)
	for innermostCall != call {
		Gosched()
	}
	switchToScheduler(finishExport)
}

func finishExport(gp *g) {
	m0.curg = nil
	m0.p.retire(gp)
	resume(innermostCall.sp, innermostCall.pc)
}

// callHost calls the func value in the closure register while the goroutine is suspended, so that its frames
// can be scanned.
//
//go:noinline
func callHost(ints intRegs, floats floatRegs) (intRegs, floatRegs) {
	fn, gp := closureAsFunc(closurePtr()), getg()
	onSystemStack(func() {
		outer := hostStack
		hostStack = belowCaller()
		gp.syscallSP, gp.syscallPC = gp.sp, gp.pc
		m0.curg, gp.status = nil, statusWaiting
		ints, floats = fn(ints, floats)
		m0.curg, gp.status, gp.unchanged = gp, statusRunning, false
		hostStack, gp.syscallSP = outer, 0
	})
	return ints, floats
}

// belowCaller leaves room for one small frame.
func belowCaller() uintptr { return callerSP() - 256 }

// leaveIfLibrary hands control back to the host once a library's initializers have run.
func leaveIfLibrary() {
	if buildMode == "c-shared" {
		switchToScheduler(finishInitialization)
	}
}

// A pc of 0 ends the link step's loop.
func finishInitialization(gp *g) {
	m0.curg = nil
	m0.p.retire(gp)
	resume(hostStack, 0)
}

var buildMode string

// loopCounters and reenter let a long loop move to the engine's optimized code, which only new calls use.
var loopCounters [4096]uint32

//go:nosplit
//go:noinline
func reenter() { resume(callerSP(), callerPC()) }
