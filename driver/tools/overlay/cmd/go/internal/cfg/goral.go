package cfg

import (
	"go/build"
	"slices"

	"cmd/go/internal/goral"
)

// defaultContext selects the files that Goral would.
func defaultContext() build.Context {
	context := stockDefaultContext()
	context.ToolTags = append(context.ToolTags, goral.Tags...)
	context.CgoEnabled, CGOChanged = slices.Contains(goral.Tags, "cgo"), false
	return context
}
