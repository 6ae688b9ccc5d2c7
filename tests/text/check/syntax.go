package p

func a() {
	if x := 1 { // ERROR cannot use x := 1 as value in if statement
	}
}

func b() {
	_ = []int{
		1 // ERROR unexpected newline in composite literal; possibly missing comma or }
	}
}

var _ = 08   // ERROR invalid digit '8' in octal literal
var _ = 'ab' // ERROR more than one character in rune literal
var _ = "\q" // ERROR unknown escape
