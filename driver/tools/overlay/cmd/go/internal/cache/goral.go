package cache

import (
	"os"
	"path/filepath"

	"cmd/go/internal/base"
)

// Open keeps to Goral's part of GOCACHE.
func Open(folder string) (*DiskCache, error) {
	folder = filepath.Join(folder, "goral", "analysis")
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	return stockOpen(folder)
}

// initDefaultCache takes GOCACHE=off as Goral does: nothing is kept beyond this command.
func initDefaultCache() Cache {
	if folder, _, err := DefaultDir(); err != nil || folder != "off" {
		return stockInitDefaultCache()
	}
	folder, err := os.MkdirTemp("", "goral-")
	if err != nil {
		base.Fatal(err)
	}
	base.AtExit(func() { os.RemoveAll(folder) })
	cache, err := stockOpen(folder)
	if err != nil {
		base.Fatal(err)
	}
	return cache
}
