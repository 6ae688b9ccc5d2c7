// Package check admits a program to FIPS 140 mode. With gc it also compares the module's code with a sum that the
// linker recorded. Goral records none, and no validation covers its output, so the mode's rules and self-tests
// apply without that comparison.
package check

import "crypto/internal/fips140"

// Verified lets crypto/fips140 report that the mode is on.
var Verified bool

func init() {
	if !fips140.Enabled {
		return
	}
	if err := fips140.Supported(); err != nil {
		panic("fips140: " + err.Error())
	}
	Verified = true
}
