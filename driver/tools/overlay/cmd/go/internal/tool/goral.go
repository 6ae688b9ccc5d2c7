package tool

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"cmd/go/internal/base"
	"cmd/go/internal/cache"
	"cmd/go/internal/cfg"
	"cmd/go/internal/fsys"
	"cmd/go/internal/goral"
	"cmd/go/internal/modload"
	"cmd/go/internal/str"
	"cmd/go/internal/work"
)

// These are part of the goral command.
var ownTools = []string{"check", "compile", "dist", "make"}

// runTool lists or runs tools, which Goral builds.
func runTool(ctx context.Context, _ *base.Command, arguments []string) {
	state := modload.NewState()
	if len(arguments) == 0 {
		list(ctx, state)
		return
	}
	name := arguments[0]
	if slices.Contains(ownTools, name) {
		runBuiltTool(name, nil, str.StringList(goral.Command, "tool", arguments))
		return
	}
	if loadBuiltinTool(name) != "" {
		runBuiltTool(name, nil, str.StringList(base.Tool(name), arguments[1:]))
		return
	}
	path := loadModTool(state, ctx, name)
	if path == "" {
		fmt.Fprintf(os.Stderr, "go: no such tool %q\n", name)
		base.SetExitStatus(2)
		return
	}
	runBuiltTool(name, base.AppendPATH(slices.Clip(cfg.OrigEnv)), str.StringList(work.FindExecCmd(), makeExecutable(state, path), arguments[1:]))
}

func list(ctx context.Context, state *modload.State) {
	names := slices.Clone(ownTools)
	entries, _ := os.ReadDir(filepath.Join(cfg.GOROOTsrc, "cmd"))
	for _, entry := range entries {
		if name := entry.Name(); name != "link" && !slices.Contains(names, name) && loadBuiltinTool(name) != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	if state.InitWorkfile(); state.WillBeEnabled() {
		modload.LoadModFile(state, ctx)
		names = append(names, slices.Sorted(maps.Keys(state.MainModules.Tools()))...)
	}
	for _, name := range names {
		fmt.Println(name)
	}
}

// makeExecutable builds a module's tool into the cache, where `tool -n` can name it.
func makeExecutable(state *modload.State, path string) string {
	folder, _, err := cache.DefaultDir()
	if err != nil || folder == "off" {
		base.Fatalf("go: a module's tool is kept in the build cache, and GOCACHE names none")
	}
	place := sha256.Sum256(fmt.Append(nil, state.MainModules.ModRoot(state.MainModules.Versions()[0]), path, cfg.ModFile, cfg.Goos, cfg.Goarch))
	executable := filepath.Join(folder, "goral", "tools", fmt.Sprintf("%x", place[:16]), defaultExecName(path)+cfg.ExeSuffix)
	arguments := []string{"build", "-buildvcs=false", "-o", executable}
	if cfg.ModFile != "" {
		arguments = append(arguments, "-modfile="+cfg.ModFile)
	}
	if fsys.OverlayFile != "" {
		arguments = append(arguments, "-overlay="+fsys.OverlayFile)
	}
	if cfg.ModCacheRW {
		arguments = append(arguments, "-modcacherw")
	}
	goral.Ask(append(arguments, path)...)
	return executable
}
