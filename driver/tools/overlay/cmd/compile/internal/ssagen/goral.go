package ssagen

import "cmd/compile/internal/base"

// InitConfig prepares no back end, and turns off the inlining that only code would gain from.
func InitConfig() { base.Flag.LowerL, base.Flag.GenDwarfInl = 0, 0 }
