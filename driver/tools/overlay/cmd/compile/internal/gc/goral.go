// Vet and `list -export` need gc's export data, which is complete before any code is made. Without its back
// end, gc's compiler is quicker to build and to run, and cannot make part of a program.

package gc

import (
	"cmd/compile/internal/ir"
	"cmd/compile/internal/pgoir"
	"cmd/compile/internal/ssagen"
)

func enqueueFunc(*ir.Func, *ssagen.SymABIs) {}

func compileFunctions(*pgoir.Profile) {}
