// Narrow loads and stores that the compiler may merge must act as they would one by one.
package main

import "encoding/binary"

//go:noinline
func little(b []byte) (uint16, uint32, uint64) {
	return binary.LittleEndian.Uint16(b[1:]), binary.LittleEndian.Uint32(b[3:]), binary.LittleEndian.Uint64(b[5:])
}

//go:noinline
func big(b []byte) (uint16, uint32, uint64) {
	return binary.BigEndian.Uint16(b[1:]), binary.BigEndian.Uint32(b[3:]), binary.BigEndian.Uint64(b[5:])
}

//go:noinline
func partial(b *[16]byte, i int, extra uint64) (shifted, gap, mixed uint64) {
	i &= 7
	shifted = uint64(b[i])<<8 | extra | uint64(b[i+1])<<16 | uint64(b[i+2])<<24
	gap = uint64(b[9]) | uint64(b[11])<<8
	mixed = uint64(b[12])<<8 | uint64(b[13]) | uint64(b[14])<<16 | uint64(b[15])<<24
	return
}

//go:noinline
func storeBetween(b, alias *[16]byte) uint16 {
	low := b[0]
	alias[0], alias[1] = 0xaa, 0xbb
	return uint16(low) | uint16(b[1])<<8
}

//go:noinline
func put(b []byte, x uint64) {
	binary.LittleEndian.PutUint16(b, uint16(x))
	binary.BigEndian.PutUint16(b[2:], uint16(x>>8))
	binary.BigEndian.PutUint32(b[4:], uint32(x))
	binary.BigEndian.PutUint64(b[8:], x)
}

//go:noinline
func putPieces(b *[16]byte, x int32) {
	b[0], b[1], b[2], b[3] = byte(x>>16), byte(x>>24), byte(x>>31), byte(x>>8)
	b[4], b[5], b[6], b[7], b[8] = 1, 0x82, 3, 0xf4, 5
	b[9], b[10], b[9] = byte(x), byte(x>>8), byte(x>>16)
}

//go:noinline
func putUntilPanic(b []byte, x uint32) {
	defer func() { recover() }()
	b[0] = byte(x)
	b[1] = byte(x >> 8)
	b[2] = byte(x >> 16)
	b[3] = byte(x >> 24)
}

func show(b *[16]byte) {
	for i := range b {
		print(" ", b[i])
		b[i] = byte(0xf0 + i)
	}
	println()
}

func main() {
	var b [16]byte
	show(&b)
	println(little(b[:]))
	println(big(b[:]))
	println(partial(&b, 3, 1<<40))
	println(storeBetween(&b, &b))
	put(b[:], 0x8102030405060708)
	show(&b)
	putPieces(&b, -0x12345678)
	show(&b)
	putUntilPanic(b[:3], 0x01020304)
	show(&b)
}
