package p

import (
	"os"          // ERROR "os" imported and not used
	str "strings" // ERROR "strings" imported as str and not used
)

func pair() (int, error) { return 0 } // ERROR not enough return values

func ends(c chan int) int {
	for {
		select {
		case <-c:
			break
		}
	}
}

func runsOff() int {
outer:
	for {
		break outer
	}
} // ERROR missing return

func mistakes(data []byte, m map[string]struct{ n int }, v any) {
	unused := 1 // ERROR declared and not used: unused
	unused = 2
	one := pair()     // ERROR 1 variable but pair returns 2 values
	m["a"].n = 1      // ERROR cannot assign to struct field
	len(data)         // ERROR is not used
	var _ string = data // ERROR variable of type \[\]byte
	switch x := v.(type) { // ERROR declared and not used: x
	case int, int: // ERROR duplicate case int
	}
	goto end // ERROR jumps over variable declaration
	late := 1
	_ = late
end:
	continue // ERROR continue is not in a loop
}
