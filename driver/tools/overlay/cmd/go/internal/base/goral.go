package base

import (
	"cmd/go/internal/goral"
	"cmd/internal/par"
)

var toolPaths par.Cache[string, string]

// ToolPath has Goral build the tool from GOROOT's source, unless it has already.
func ToolPath(name string) (string, error) {
	if goral.OnlyRefuses {
		return name, nil
	}
	return toolPaths.Do(name, func() string { return goral.Ask("tool", "make", name) }), nil
}
