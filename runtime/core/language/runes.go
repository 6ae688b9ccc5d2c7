// Reading and writing UTF-8.

//goral:pure

package runtime

func countrunes(s string) (count int) {
	for at := 0; at < len(s); count++ {
		if s[at] < 0x80 {
			at++
		} else {
			_, at = decoderune(s, at)
		}
	}
	return count
}

const badRune = 0xfffd

func isScalar(r rune) bool { return uint32(r) <= 0x10ffff && r&^0x7ff != 0xd800 }

func encodeRune(out []byte, r rune) int {
	if uint32(r) < 0x80 {
		out[0] = byte(r)
		return 1
	}
	if !isScalar(r) {
		r = badRune
	}
	size := 2
	if r >= 0x10000 {
		size = 4
	} else if r >= 0x800 {
		size = 3
	}
	for i := size - 1; i > 0; i-- {
		out[i] = 0x80 | byte(r)&0x3f
		r >>= 6
	}
	out[0] = ^byte(0xff>>size) | byte(r)
	return size
}

//go:noinline
func decoderune(s string, at int) (r rune, next int) {
	lead := s[at]
	if lead < 0x80 {
		return rune(lead), at + 1
	}
	// A byte that continues a character gives its six bits, and any other gives more.
	more := func(n int) rune { return rune(s[at+n] ^ 0x80) }
	switch left := len(s) - at; {
	case lead < 0xe0:
		if lead >= 0xc2 && left > 1 && more(1) < 0x40 {
			return rune(lead&0x1f)<<6 | more(1), at + 2
		}
	case lead < 0xf0:
		if left > 2 && more(1)|more(2) < 0x40 {
			if r = rune(lead&0xf)<<12 | more(1)<<6 | more(2); r >= 0x800 && isScalar(r) {
				return r, at + 3
			}
		}
	case left > 3 && more(1)|more(2)|more(3) < 0x40:
		if r = rune(lead&0xf)<<18 | more(1)<<12 | more(2)<<6 | more(3); r >= 0x10000 && isScalar(r) {
			return r, at + 4
		}
	}
	return badRune, at + 1
}
