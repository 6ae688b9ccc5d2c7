// IEEE 754 arithmetic on the bits of floats, rounding to the nearest and ties to even. Machines without floats use all
// of it, and those with words of 32 bits the conversions. Calls of these functions are no safe points, so none may
// grow its stack.

//goral:pure

package runtime

import "math/bits"

const (
	fractionBits = 52
	quietNaN     = 0x7ff8 << 48
)

// floatParts takes a finite number other than 0. Its size is digits * 2**exponent, and bit 52 of the digits is their
// highest.
//
//go:nosplit
func floatParts(x uint64) (digits uint64, exponent int) {
	const offset = 1023 + fractionBits
	digits, exponent = x&(1<<fractionBits-1), int(x>>fractionBits&0x7ff)
	if exponent != 0 {
		return digits | 1<<fractionBits, exponent - offset
	}
	shift := bits.LeadingZeros64(digits) - (63 - fractionBits)
	return digits << (shift & 63), 1 - shift - offset
}

// floatOfParts rounds digits * 2**exponent to a format with so many bits of fraction and such a bias. The digits are
// not 0. If they are not exact, their lowest bit must be set, and lie below the two that follow the last one kept.
//
//go:nosplit
func floatOfParts(digits uint64, exponent int, fraction uint, bias int) uint64 {
	shift := bits.LeadingZeros64(digits)
	digits <<= shift & 63
	biased, dropped := exponent-shift+63+bias, 63-fraction
	if biased > 2*bias {
		return uint64(2*bias+1) << (fraction & 63)
	} else if biased < 1 {
		biased, dropped = 1, dropped+uint(1-biased)
	}
	if dropped > 64 {
		return 0
	}
	kept, rest := digits>>dropped, digits<<((64-dropped)&63)
	if rest|kept&1 > 1<<63 {
		kept++
	}
	// The leading digit, and any carry out of the fraction, count towards the exponent.
	return uint64(biased-1)<<(fraction&63) + kept
}

//go:nosplit
func doubleOfParts(digits uint64, exponent int) uint64 {
	return floatOfParts(digits, exponent, fractionBits, 1023)
}

//go:nosplit
func singleOfParts(digits uint64, exponent int) uint32 {
	return uint32(floatOfParts(digits, exponent, 23, 127))
}

// withTrace sets the lowest bit if anything was lost.
//
//go:nosplit
func withTrace(digits, lost uint64) uint64 {
	if lost != 0 {
		return digits | 1
	}
	return digits
}

//go:nosplit
func floatAdd(x, y uint64) uint64 {
	if x&^signBit < y&^signBit {
		x, y = y, x
	}
	switch size := x &^ signBit; {
	case size > infinityBits || size == infinityBits && x^y == signBit:
		return quietNaN
	case x^y == signBit:
		return 0
	case size == infinityBits || y&^signBit == 0:
		return x
	}
	const guard = 10
	large, exponent := floatParts(x)
	small, lower := floatParts(y)
	shift := uint(min(exponent-lower, 63)) & 63
	large, small = large<<guard, withTrace(small<<guard>>shift, small<<guard&(1<<shift-1))
	if (x^y)&signBit != 0 {
		small = -small
	}
	return x&signBit | doubleOfParts(large+small, exponent-guard)
}

//go:nosplit
func floatMultiply(x, y uint64) uint64 {
	sign := (x ^ y) & signBit
	large, small := max(x&^signBit, y&^signBit), min(x&^signBit, y&^signBit)
	switch {
	case large > infinityBits || large == infinityBits && small == 0:
		return quietNaN
	case large == infinityBits:
		return sign | infinityBits
	case small == 0:
		return sign
	}
	const room = 63 - fractionBits
	first, firstExponent := floatParts(x)
	second, secondExponent := floatParts(y)
	high, low := bits.Mul64(first<<room, second<<room)
	return sign | doubleOfParts(withTrace(high, low), firstExponent+secondExponent+64-2*room)
}

//go:nosplit
func floatDivide(x, y uint64) uint64 {
	sign := (x ^ y) & signBit
	x, y = x&^signBit, y&^signBit
	switch {
	case max(x, y) > infinityBits || x == y && (x == 0 || x == infinityBits):
		return quietNaN
	case x == infinityBits || y == 0:
		return sign | infinityBits
	case x == 0 || y == infinityBits:
		return sign
	}
	const steps = fractionBits + 5
	rest, exponent := floatParts(x)
	divisor, lower := floatParts(y)
	var quotient uint64
	for range steps {
		if quotient <<= 1; rest >= divisor {
			rest, quotient = rest-divisor, quotient|1
		}
		rest <<= 1
	}
	return sign | doubleOfParts(withTrace(quotient, rest), exponent-lower-(steps-1))
}

// floatRoot takes the digits two at a time, and then as many zeros as it needs.
//
//go:nosplit
func floatRoot(x uint64) uint64 {
	if x&^signBit == 0 || x == infinityBits {
		return x
	} else if x > infinityBits {
		return quietNaN
	}
	const room, steps = 10, fractionBits + 5
	digits, exponent := floatParts(x)
	digits, exponent = digits<<(room+exponent&1), exponent&^1-room
	var root, rest uint64
	for range steps {
		rest, digits = rest<<2|digits>>62, digits<<2
		if root <<= 1; rest > 2*root {
			rest, root = rest-2*root-1, root|1
		}
	}
	return doubleOfParts(withTrace(root, rest), (exponent+64)/2-steps)
}

//go:nosplit
func areOrdered(x, y uint64) bool { return x&^signBit <= infinityBits && y&^signBit <= infinityBits }

// floatRank orders all floats but NaNs, with one rank for both zeros.
//
//go:nosplit
func floatRank(x uint64) int64 {
	sign := int64(x) >> 63
	return int64(x&^signBit) ^ sign - sign
}

//go:nosplit
func floatEqual(x, y uint64) bool { return areOrdered(x, y) && floatRank(x) == floatRank(y) }

//go:nosplit
func floatLess(x, y uint64) bool { return areOrdered(x, y) && floatRank(x) < floatRank(y) }

//go:nosplit
func floatAtMost(x, y uint64) bool { return areOrdered(x, y) && floatRank(x) <= floatRank(y) }

// A NaN keeps its payload as far as that fits, and becomes quiet.
//
//go:nosplit
func floatWiden(x uint32) uint64 {
	const gap, infinity = fractionBits - 23, 0xff << 23
	sign, size := uint64(x>>31)<<63, x&^(1<<31)
	switch {
	case size > infinity:
		return sign | quietNaN | uint64(size)<<gap
	case size == infinity:
		return sign | infinityBits
	case size >= 1<<23:
		return sign | (uint64(size)<<gap + (1023-127)<<fractionBits)
	case size == 0:
		return sign
	}
	return sign | doubleOfParts(uint64(size), 1-127-23)
}

//go:nosplit
func floatNarrow(x uint64) uint32 {
	const gap, quiet = fractionBits - 23, 0x1ff << 22
	sign, size := uint32(x>>63)<<31, x&^signBit
	if size > infinityBits {
		return sign | quiet | uint32(size>>gap)&(1<<23-1)
	} else if size == 0 {
		return sign
	}
	return sign | singleOfParts(floatParts(x))
}

// floatToInteger gives the least integer for whatever does not fit.
//
//go:nosplit
func floatToInteger(x uint64) int64 {
	whole := int(x>>fractionBits&0x7ff) - 1023 // The number of digits before the point, less one.
	if whole < 0 {
		return 0
	} else if whole >= 63 {
		return -1 << 63
	}
	sign := int64(x) >> 63
	return int64((x<<(63-fractionBits)|1<<63)>>((63-whole)&63)) ^ sign - sign
}

//go:nosplit
func integerToDouble(n int64) uint64 {
	if n == 0 {
		return 0
	}
	return uint64(n)&signBit | doubleOfParts(uint64(n^n>>63-n>>63), 0)
}

//go:nosplit
func integerToSingle(n int64) uint32 {
	if n == 0 {
		return 0
	}
	return uint32(uint64(n)>>63)<<31 | singleOfParts(uint64(n^n>>63-n>>63), 0)
}
