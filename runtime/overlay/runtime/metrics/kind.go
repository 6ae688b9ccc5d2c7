// Tells the runtime which metrics there are.

package metrics

import _ "unsafe"

//go:linkname kindOf
func kindOf(name string) ValueKind {
	for _, description := range All() {
		if description.Name == name {
			return description.Kind
		}
	}
	return KindBad
}
