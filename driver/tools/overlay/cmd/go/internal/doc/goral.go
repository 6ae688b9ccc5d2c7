package doc

import "cmd/go/internal/goral"

func goCmd() string { return goral.Command }
