// Division, for machines that have no instruction for it, or only one for 32 bits. No divisor is 0. Calls of these
// functions are no safe points, so none may grow its stack.

//goral:pure

package runtime

import "math/bits"

// hasDivision is set at the start, on a machine where only some processors divide.
var hasDivision bool

//go:nosplit
func quotient32U(x, y uint32) (quotient uint32) {
	if x < y {
		return 0
	}
	shift := uint(bits.LeadingZeros32(y)-bits.LeadingZeros32(x)) & 31
	for bit, part := uint32(1)<<shift, y<<shift; bit != 0; bit, part = bit>>1, part>>1 {
		if x >= part {
			x, quotient = x-part, quotient|bit
		}
	}
	return quotient
}

//go:nosplit
func quotient32(x, y int32) int32 {
	xSign, ySign := x>>31, y>>31
	size := int32(quotient32U(uint32(x^xSign-xSign), uint32(y^ySign-ySign)))
	return size ^ (xSign ^ ySign) - (xSign ^ ySign)
}

//go:nosplit
func quotient64(x, y int64) int64 {
	xSign, ySign := x>>63, y>>63
	size := int64(quotient64U(uint64(x^xSign-xSign), uint64(y^ySign-ySign)))
	return size ^ (xSign ^ ySign) - (xSign ^ ySign)
}

//go:nosplit
func quotient64U(x, y uint64) uint64 {
	high := uint32(x >> 32)
	if y>>32 == 0 {
		word := uint32(y)
		if high == 0 {
			return uint64(uint32(x) / word)
		}
		return uint64(high/word)<<32 | uint64(wordQuotient(high%word, uint32(x), word))
	}
	// The divisor's first 32 bits give a quotient that is right or one too large.
	shift := uint(bits.LeadingZeros32(uint32(y>>32))) & 31
	estimate := wordQuotient(high>>1, uint32(x>>1), uint32(y<<shift>>32)) >> (31 - shift)
	quotient := uint64(max(estimate, 1) - 1)
	if x-quotient*y >= y {
		quotient++
	}
	return quotient
}

// wordQuotient divides two words by one that exceeds the first. It is long division with digits of 16 bits.
//
//go:nosplit
func wordQuotient(high, low, y uint32) uint32 {
	shift := uint(bits.LeadingZeros32(y)) & 31
	y, high, low = y<<shift, high<<shift|low>>1>>(31-shift), low<<shift
	first := quotientDigit(high, low>>16, y)
	return first<<16 | quotientDigit(high<<16|low>>16-first*y, low&0xffff, y)
}

// quotientDigit divides high<<16 + digit by y, whose top bit is set. The guess is at most two too large.
//
//go:nosplit
func quotientDigit(high, digit, y uint32) uint32 {
	guess := min(high/(y>>16), 0xffff)
	for uint64(guess)*uint64(y) > uint64(high)<<16|uint64(digit) {
		guess--
	}
	return guess
}
