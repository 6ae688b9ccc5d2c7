// Prelude is what all generated programs share. They join it as files of this package, each under its seed.
package main

import (
	"os"
	"runtime"
)

var programs = map[string]func(){}

// The arguments are the seeds to run. No program can tell which others ran before it.
func main() {
	for _, seed := range os.Args[1:] {
		println("seed", seed)
		distant, counter, kept = far{}, 0, nil
		programs[seed]()
		// The heap check then finds what this program has spoiled before the next one starts.
		runtime.GC()
	}
}

func run(name string, f func()) {
	defer func() {
		println(name, sum, recover() != nil)
	}()
	sum = 0
	f()
}
