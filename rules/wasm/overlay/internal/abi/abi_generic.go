package abi

// As many as wasm.target lists. They are a function's own parameters.
const (
	IntArgRegs            = 12
	FloatArgRegs          = 8
	EffectiveFloatRegSize = 8
)
