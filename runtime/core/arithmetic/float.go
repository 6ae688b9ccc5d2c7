// Floating-point operations that compiled code leaves to the runtime.

//goral:pure

package runtime

import "unsafe"

const (
	signBit      = 1 << 63
	infinityBits = 0x7ff << 52
)

func float64bits(f float64) uint64     { return *(*uint64)(unsafe.Pointer(&f)) }
func float64frombits(b uint64) float64 { return *(*float64)(unsafe.Pointer(&b)) }

func abs(f float64) float64   { return float64frombits(float64bits(f) &^ signBit) }
func isInf(f float64) bool    { return float64bits(f)&^signBit == infinityBits }
func isFinite(f float64) bool { return float64bits(f)&^signBit < infinityBits }

func withSignOf(magnitude, sign float64) float64 {
	return float64frombits(float64bits(magnitude) | float64bits(sign)&signBit)
}

func fmin64(a, b float64) float64 {
	switch {
	case a < b:
		return a
	case b < a:
		return b
	case a == b: // Perhaps zeros of both signs.
		return float64frombits(float64bits(a) | float64bits(b))
	}
	return a + b
}

func fmax64(a, b float64) float64 {
	switch {
	case a > b:
		return a
	case b > a:
		return b
	case a == b:
		return float64frombits(float64bits(a) & float64bits(b))
	}
	return a + b
}

func fmin32(a, b float32) float32 { return float32(fmin64(float64(a), float64(b))) }
func fmax32(a, b float32) float32 { return float32(fmax64(float64(a), float64(b))) }

// complex128div is Smith's method, with the infinities and zeros of C99's annex G.
//
//go:noinline
func complex128div(n, d complex128) complex128 {
	a, b, c, e := real(n), imag(n), real(d), imag(d)
	var re, im float64
	if abs(c) >= abs(e) {
		ratio := e / c
		scale := c + ratio*e
		re, im = (a+b*ratio)/scale, (b-a*ratio)/scale
	} else {
		ratio := c / e
		scale := e + ratio*c
		re, im = (a*ratio+b)/scale, (b*ratio-a)/scale
	}
	if re == re || im == im {
		return complex(re, im)
	}
	infinity := float64frombits(infinityBits)
	switch {
	case d == 0 && (a == a || b == b):
		return complex(withSignOf(infinity, c)*a, withSignOf(infinity, c)*b)
	case (isInf(a) || isInf(b)) && isFinite(c) && isFinite(e):
		a, b = direction(a), direction(b)
		return complex(infinity*(a*c+b*e), infinity*(b*c-a*e))
	case (isInf(c) || isInf(e)) && isFinite(a) && isFinite(b):
		c, e = direction(c), direction(e)
		return complex(0*(a*c+b*e), 0*(b*c-a*e))
	}
	return complex(re, im)
}

// direction turns an infinity into 1 and anything else into 0, keeping the sign.
func direction(f float64) float64 {
	if isInf(f) {
		return withSignOf(1, f)
	}
	return withSignOf(0, f)
}
