// Concatenating and converting strings.

//goral:unbound

package runtime

import (
	_ "internal/bytealg"
	"unsafe"
)

// A stringBuffer is the caller's room for a short result that does not escape.
type stringBuffer = [32]byte

func stringStorage(buf *stringBuffer, size int) unsafe.Pointer {
	if buf != nil && size <= len(buf) {
		return unsafe.Pointer(buf)
	}
	if size > maxSmall {
		return mallocgc(uintptr(size), nil, false)
	}
	return allocBytes(uintptr(size))
}

// joinedLength adds the lengths of strings, which can overflow where words have 32 bits.
func joinedLength(a, b int) int {
	if wordSize == 4 && a+b < 0 {
		fatal("string concatenation too long")
	}
	return a + b
}

// put copies s to an offset, and returns the offset after it.
func put(p unsafe.Pointer, at int, s string) int {
	memmove(unsafe.Add(p, at), unsafe.Pointer(unsafe.StringData(s)), uintptr(len(s)))
	return at + len(s)
}

// soleOperand returns a concatenation's only operand that is not empty. One that lies on the stack is copied,
// so that no operand ever escapes.
func soleOperand(buf *stringBuffer, s string) string {
	p := unsafe.Pointer(unsafe.StringData(s))
	if getg().stack.contains(uintptr(p)) {
		copied := stringStorage(buf, len(s))
		return stringAt(copied, put(copied, 0, s))
	}
	return stringAt(noescape(p), len(s))
}

// stringAt is unsafe.String without its checks.
func stringAt(p unsafe.Pointer, size int) string {
	header := struct {
		p    unsafe.Pointer
		size int
	}{p, size}
	return *(*string)(unsafe.Pointer(&header))
}

//go:noinline
func concatstring2(buf *stringBuffer, a, b string) string {
	if b == "" {
		return soleOperand(buf, a)
	}
	if a == "" {
		return soleOperand(buf, b)
	}
	p := stringStorage(buf, joinedLength(len(a), len(b)))
	return stringAt(p, put(p, put(p, 0, a), b))
}

//go:noinline
func concatstring3(buf *stringBuffer, a, b, c string) string {
	return concatstrings(buf, []string{a, b, c})
}

//go:noinline
func concatstring4(buf *stringBuffer, a, b, c, d string) string {
	return concatstrings(buf, []string{a, b, c, d})
}

//go:noinline
func concatstrings(buf *stringBuffer, parts []string) string {
	size, last := 0, 0
	for i := range parts {
		if len(parts[i]) > 0 {
			size, last = joinedLength(size, len(parts[i])), i
		}
	}
	if size == len(parts[last]) {
		return soleOperand(buf, parts[last])
	}
	p, at := stringStorage(buf, size), 0
	for _, part := range parts {
		at = put(p, at, part)
	}
	return stringAt(p, size)
}

//go:noinline
func slicebytetostring(buf *stringBuffer, bytes *byte, size int) string {
	switch size {
	case 0:
		return ""
	case 1:
		return stringAt(smallInteger(*bytes, 1), 1)
	}
	p := stringStorage(buf, size)
	memmove(p, unsafe.Pointer(bytes), uintptr(size))
	return stringAt(p, size)
}

//go:noinline
func stringtoslicebyte(buf *stringBuffer, s string) []byte {
	if buf != nil && len(s) <= len(buf) {
		*buf = stringBuffer{}
		return buf[:copy(buf[:], s)]
	}
	bytes := makeNoZero(len(s))
	if len(s) > maxSmall {
		clear(bytes[len(s):cap(bytes)])
	}
	copy(bytes, s)
	return bytes
}

//go:noinline
func stringtoslicerune(s string) []rune {
	runes := make([]rune, countrunes(s))
	i := 0
	for _, r := range s {
		runes[i] = r
		i++
	}
	return runes
}

//go:noinline
func slicerunetostring(runes []rune) string {
	var scratch [4]byte
	size := 0
	for _, r := range runes {
		size += encodeRune(scratch[:], r)
	}
	// Another goroutine may change the runes meanwhile.
	bytes, at := make([]byte, size+len(scratch)-1), 0
	for _, r := range runes {
		if at < size {
			at += encodeRune(bytes[at:], r)
		}
	}
	return stringAt(unsafe.Pointer(&bytes[0]), at)
}

//go:noinline
func intstring(buf *stringBuffer, v int64) string {
	if uint64(v) < 0x80 {
		return stringAt(smallInteger(uint8(v), 1), 1)
	}
	if int64(rune(v)) != v {
		v = badRune
	}
	bytes := (*[4]byte)(stringStorage(buf, 4))
	return stringAt(unsafe.Pointer(bytes), encodeRune(bytes[:], rune(v)))
}

//go:linkname cmpstring internal/bytealg.CompareString
//go:noescape
func cmpstring(a, b string) int

//go:noinline
func cString(addr uintptr) string {
	size := uintptr(0)
	for *(*byte)(unsafe.Pointer(addr + size)) != 0 {
		size++
	}
	return stringAt(unsafe.Pointer(addr), int(size))
}
