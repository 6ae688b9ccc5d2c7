// Only a program that can read the heap profile pays for keeping it.

package pprof

func runtime_startMemProfile()

func init() { runtime_startMemProfile() }
