// Small maps whose storage compiled code provides.

package maps

import (
	"internal/abi"
	_ "unsafe"
)

// initSmall prepares a zeroed Map. Its dirPtr is nil, or room for a group that may hold anything.
//
//go:linkname initSmall runtime.initsmallmap
func initSmall(typ *abi.MapType, m *Map) {
	m.seed = uintptr(rand())
	if m.dirPtr != nil {
		typedmemclr(typ.Group, m.dirPtr)
		(&groupReference{m.dirPtr}).ctrls().setEmpty()
	}
}
