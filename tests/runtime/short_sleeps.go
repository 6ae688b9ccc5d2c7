// A timer that falls due while the scheduler looks for work must not leave its goroutine behind.
package main

import (
	"runtime"
	"time"
)

func main() {
	runtime.GOMAXPROCS(1)
	for i := range 20000 {
		time.Sleep(time.Duration(1 + i%300))
	}
	println("awake")
}
