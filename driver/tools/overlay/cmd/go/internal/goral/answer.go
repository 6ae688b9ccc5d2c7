// The answer to a build's question about modules, which driver/load/modules.cpp reads.

package goral

import (
	"fmt"
	"internal/testlog"
	"os"
	"sync"
)

// AnswerPath names the file for the answer. It is empty if there was no question.
var AnswerPath = os.Getenv("GORAL_ANSWER")

var answer struct {
	sync.Mutex
	bytes []byte
	seen  map[[2]string]bool
}

// Say adds a record: the number of its fields and then the fields, each ended by a zero byte.
func Say(fields ...string) {
	answer.Lock()
	defer answer.Unlock()
	answer.bytes = fmt.Appendf(answer.bytes, "%d\x00", len(fields))
	for _, field := range fields {
		answer.bytes = append(append(answer.bytes, field...), 0)
	}
}

// Finish writes the answer, and ends the command.
func Finish() {
	answer.Lock()
	bytes := answer.bytes
	answer.Unlock()
	if err := os.WriteFile(AnswerPath, bytes, 0o600); err != nil {
		fmt.Fprintln(os.Stderr, "go:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// WatchFiles makes the answer list every path that package os is asked about, since those decide it.
func WatchFiles() {
	answer.seen = map[[2]string]bool{}
	testlog.SetLogger(watcher{})
}

type watcher struct{}

func (watcher) Getenv(string)    {}
func (watcher) Chdir(string)     {}
func (watcher) Stat(path string) { note("stat", path) }
func (watcher) Open(path string) { note("open", path) }

func note(access, path string) {
	answer.Lock()
	seen := answer.seen[[2]string{access, path}]
	answer.seen[[2]string{access, path}] = true
	answer.Unlock()
	if !seen {
		Say(access, path)
	}
}
