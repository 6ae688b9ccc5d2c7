//go:build linux

// The runtime's generator is ChaCha8, and the seed does not stay in memory.
package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	_ "unsafe"
)

//go:linkname seedFrom runtime.seedFrom
func seedFrom(secret []byte)

func init() { runtime.LockOSThread() }

func main() {
	// Each of these goroutines gets a thread of its own.
	firsts, seen := make(chan uint64), map[uint64]bool{}
	for range 8 {
		go func() {
			runtime.LockOSThread()
			firsts <- rand.Uint64()
		}()
		seen[<-firsts] = true
	}
	fmt.Println(len(seen))

	const text = "sixteen bytes..."
	var key [32]byte
	copy(key[:], text)
	secret := []byte(text)
	seedFrom(secret)
	fmt.Println(string(secret) == text)

	reference := rand.NewChaCha8(key)
	for range 3 { // The cheap generator took one, and the secret's place two.
		reference.Uint64()
	}
	same := 0
	for same < 1000 && rand.Uint64() == reference.Uint64() {
		same++
	}
	fmt.Println(same)
}
