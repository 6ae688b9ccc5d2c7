// Of another toolchain, Goral takes the source and runs nothing.

package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"cmd/go/internal/base"
	"cmd/go/internal/goral"
	"cmd/go/internal/gover"
	"cmd/go/internal/modload"
)

func isOtherLanguage(name string) bool {
	version := gover.FromToolchain(name)
	return version != "" && gover.Lang(version) != gover.Lang(gover.Local())
}

// modGoToolchain passes over a toolchain line that Goral cannot follow. Unlike the go line, it is a suggestion.
func modGoToolchain(state *modload.State) (file, goVersion, toolchain string) {
	file, goVersion, toolchain = stockModGoToolchain(state)
	if isOtherLanguage(toolchain) {
		toolchain = ""
	}
	return file, goVersion, toolchain
}

// Exec refuses another language version before anything is downloaded.
func Exec(state *modload.State, name string) {
	if !isOtherLanguage(name) {
		stockExec(state, name)
	}
	language := gover.Lang(gover.Local())
	if gover.Startup.AutoGoVersion != "" {
		base.Fatalf("go: %s requires go >= %s, but Goral compiles Go %s", base.ShortPath(gover.Startup.AutoFile), gover.Startup.AutoGoVersion, language)
	}
	base.Fatalf("go: cannot switch to %s: Goral compiles Go %s (GOTOOLCHAIN=%s)", name, language, gover.Startup.GOTOOLCHAIN)
}

// execGoToolchain starts Goral again with the toolchain's tree as GOROOT.
func execGoToolchain(name, tree, command string) {
	if tree == "" {
		// It is in PATH, and only it knows where its source is.
		os.Unsetenv("GOROOT")
		ask := exec.Command(command, "env", "GOROOT")
		ask.Env = append(os.Environ(), "GOTOOLCHAIN=local")
		output, _ := ask.Output()
		tree = strings.TrimSuffix(string(output), "\n")
	}
	text, _ := os.ReadFile(filepath.Join(tree, "VERSION"))
	if version, _, _ := strings.Cut(string(text), "\n"); version != name {
		base.Fatalf("go: %s does not come with the source of %s", command, name)
	}
	if goral.AnswerPath != "" {
		goral.Say("goroot", tree)
		goral.Finish()
	}
	os.Setenv("GOROOT", tree)
	err := syscall.Exec(goral.Command, append([]string{goral.Command}, os.Args[1:]...), os.Environ())
	base.Fatalf("go: cannot run %s: %v", goral.Command, err)
}
