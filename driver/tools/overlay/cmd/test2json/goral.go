package main

import (
	"errors"
	"io"
	"os"
	"strings"

	"cmd/internal/test2json"
)

// main converts the output of a test that Goral runs itself, when it is started as
//
//	test2json -goral PACKAGE FILE
//
// By the end of the input, FILE holds "pass", or "fail" and perhaps the package whose build failed.
func main() {
	if len(os.Args) != 4 || os.Args[1] != "-goral" {
		stockMain()
		return
	}
	ignoreSignals()
	converter := test2json.NewConverter(os.Stdout, os.Args[2], test2json.Timestamp)
	defer converter.Close()
	io.Copy(converter, os.Stdin)
	text, err := os.ReadFile(os.Args[3])
	verdict, failedBuild, _ := strings.Cut(string(text), " ")
	if verdict != "pass" {
		err = errors.New(verdict)
	}
	converter.SetFailedBuild(failedBuild)
	converter.Exited(err)
}
