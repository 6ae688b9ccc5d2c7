// Prints how many microseconds one routine, for which gc has assembly, takes over 16 KiB.
package main

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"log"
	"os"
	"time"
)

const size = 16 << 10

var sink any

func main() {
	data, other := make([]byte, size), make([]byte, size, size+16)
	block, err := aes.NewCipher(data[:16])
	if err != nil {
		log.Fatal(err)
	}
	gcm, err := cipher.NewGCM(block)
	if err != nil {
		log.Fatal(err)
	}
	routine := map[string]func(){
		"IndexByte": func() { sink = bytes.IndexByte(data, 1) < 0 },
		"Equal":     func() { sink = bytes.Equal(data, other) },
		"copy":      func() { copy(other, data) },
		"CRC-32":    func() { sink = crc32.ChecksumIEEE(data) == 0 },
		"SHA-256":   func() { sink = sha256.Sum256(data)[0] == 0 },
		"AES-GCM":   func() { gcm.Seal(other[:0], data[:12], data, nil) },
	}[os.Args[1]]
	start, runs := time.Now(), 0
	for ; time.Since(start) < 200*time.Millisecond; runs += 100 {
		for range 100 {
			routine()
		}
	}
	fmt.Println(time.Since(start).Seconds() * 1e6 / float64(runs))
}
