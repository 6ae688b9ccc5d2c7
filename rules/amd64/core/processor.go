package runtime

import "internal/vector"

// checkProcessor refuses one that lacks an instruction which the rules use at this level of GOAMD64.
func checkProcessor() {
	const popcnt, bmi, lzcnt = 1 << 23, 1<<3 | 1<<8, 1 << 5
	if processorLevel >= 2 && vector.ProcessorId(vector.ECX, 1)&popcnt == 0 ||
		processorLevel >= 3 && (vector.ProcessorId(vector.EAX, 0) < 7 || vector.ProcessorId(vector.EBX, 7)&bmi != bmi ||
			vector.ProcessorId(vector.ECX, 0x80000001)&lzcnt == 0) {
		print("This processor is too old for the GOAMD64 level that the program was built with.\n")
		exit(1)
	}
}
