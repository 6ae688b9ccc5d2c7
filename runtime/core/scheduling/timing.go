// The processor's mode in which no instruction's time depends on its data. It belongs to a goroutine and to
// those that it starts, but the processor keeps it for a thread.

package runtime

import (
	"internal/runtime/sys"
	"internal/vector"
	_ "unsafe"
)

var steadyTiming struct{ used, always bool }

func initSteadyTiming() {
	if vector.Has(vector.SteadyTiming) {
		sys.DITSupported = true
		steadyTiming.always = debugSetting("dataindependenttiming") == "1"
		steadyTiming.used = steadyTiming.always
	}
}

// applyTiming gives the thread the goroutine's mode.
//
//go:nosplit
func (gp *g) applyTiming() {
	if !vector.MayHave(vector.SteadyTiming) || !steadyTiming.used {
		return
	}
	if gp.steadyTiming || steadyTiming.always {
		vector.SetSteadyTiming(1)
	} else {
		vector.SetSteadyTiming(0)
	}
}

func setSteadyTiming(on bool) (old bool) {
	gp := getg()
	old, gp.steadyTiming, steadyTiming.used = gp.steadyTiming, on, true
	gp.applyTiming()
	return old
}

//go:linkname enableDIT crypto/subtle.setDITEnabled
func enableDIT() (wasOn bool) { return setSteadyTiming(true) }

//go:linkname disableDIT crypto/subtle.setDITDisabled
func disableDIT() { setSteadyTiming(false) }
