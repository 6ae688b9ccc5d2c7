// Rounding by way of an integer, which every machine does quickly.

package math

const (
	haveArchFloor = true
	haveArchCeil  = true
	haveArchTrunc = true

	allWhole = 1 << 52 // From here on, there are no fractions.
)

// signedLike gives a result of zero the sign of x. Any other has it already.
func signedLike(n int64, x float64) float64 {
	return Float64frombits(Float64bits(float64(n)) | Float64bits(x)&(1<<63))
}

func archFloor(x float64) float64 {
	if !(Abs(x) < allWhole) {
		return x
	}
	n := int64(x)
	if float64(n) > x {
		n--
	}
	return signedLike(n, x)
}

func archCeil(x float64) float64 {
	if !(Abs(x) < allWhole) {
		return x
	}
	n := int64(x)
	if float64(n) < x {
		n++
	}
	return signedLike(n, x)
}

func archTrunc(x float64) float64 {
	if !(Abs(x) < allWhole) {
		return x
	}
	return signedLike(int64(x), x)
}
