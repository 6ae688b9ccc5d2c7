package clean

import (
	"context"
	"os"
	"path/filepath"

	"cmd/go/internal/base"
	"cmd/go/internal/cache"
	"cmd/go/internal/load"
	"cmd/go/internal/work"
)

// runClean empties Goral's part of GOCACHE, and leaves gc's alone.
func runClean(ctx context.Context, command *base.Command, arguments []string) {
	if len(arguments) > 0 || !(cleanCache || cleanTestcache) {
		stockRunClean(ctx, command, arguments)
		return
	}
	folder, _, err := cache.DefaultDir()
	if err != nil {
		base.Fatal(err)
	}
	if folder != "off" {
		folder = filepath.Join(folder, "goral")
		if !cleanCache {
			folder = filepath.Join(folder, "tests")
		}
		if err := work.NewShell("", &load.TextPrinter{Writer: os.Stdout}).RemoveAll(folder); err != nil {
			base.Error(err)
		}
	}
	cleanCache, cleanTestcache = false, false
	if cleanModcache || cleanFuzzcache || cleanI || cleanR {
		stockRunClean(ctx, command, arguments)
	}
}
