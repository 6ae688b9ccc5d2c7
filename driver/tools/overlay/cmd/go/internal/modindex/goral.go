package modindex

import "go/build"

// Import selects the files that Goral would.
func (rp *IndexPackage) Import(context build.Context, mode build.ImportMode) (*build.Package, error) {
	return context.ImportPortably(func(context *build.Context) (*build.Package, error) { return rp.stockImport(*context, mode) })
}

// Disable turns the index off. Making it costs more than one look at the files, and needs a build cache.
func Disable() { enabled = false }
