package cache

import (
	"os"
	"path/filepath"
)

// Open keeps to Goral's part of GOCACHE.
func Open(folder string) (*DiskCache, error) {
	folder = filepath.Join(folder, "goral", "analysis")
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	return stockOpen(folder)
}
