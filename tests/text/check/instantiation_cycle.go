package p

func Fine[T any]() { Fine[T](); Fine[int]() }

func Grows[T any]() { Grows[*T]() } // ERROR instantiation cycle
