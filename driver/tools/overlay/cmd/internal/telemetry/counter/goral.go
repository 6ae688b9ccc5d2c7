package counter

// Open opens no file, so that nothing is counted.
func Open() {}
