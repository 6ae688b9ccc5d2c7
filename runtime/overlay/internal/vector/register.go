//go:build goral.vectors

package vector

// Available says that the functions on lanes work.
const Available = true

// V is 128 bits in a register. The compiler knows it by the name of its field, which must not be used.
type V struct{ v128 [2]uint64 }
