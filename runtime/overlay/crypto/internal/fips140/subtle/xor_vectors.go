package subtle

import (
	"internal/vector"
	"unsafe"
)

func xorBytes(dst, x, y *byte, n int) {
	to, a, b := unsafe.Pointer(dst), unsafe.Pointer(x), unsafe.Pointer(y)
	at := 0
	for ; !vector.Unaligned && at < n && (uintptr(to)+uintptr(at))%8 != 0; at++ {
		*(*byte)(unsafe.Add(to, at)) = *(*byte)(unsafe.Add(a, at)) ^ *(*byte)(unsafe.Add(b, at))
	}
	for ; vector.Available && at <= n-vector.Size; at += vector.Size {
		vector.Store(to, at, vector.Xor(vector.Load(a, at), vector.Load(b, at)))
	}
	for ; at <= n-8; at += 8 {
		*(*uint64)(unsafe.Add(to, at)) = vector.Load64(unsafe.Add(a, at)) ^ vector.Load64(unsafe.Add(b, at))
	}
	for ; at < n; at++ {
		*(*byte)(unsafe.Add(to, at)) = *(*byte)(unsafe.Add(a, at)) ^ *(*byte)(unsafe.Add(b, at))
	}
}
