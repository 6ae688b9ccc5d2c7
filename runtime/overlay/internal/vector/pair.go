//go:build !goral.vectors

package vector

// Available says that the functions on lanes work.
const Available = false

// V is 128 bits in two words.
type V struct{ first, second uint64 }
