package work

import (
	"context"
	"runtime"

	"cmd/go/internal/base"
	"cmd/go/internal/goral"
)

// toolID needs no tool to be built. It differs from gc's, so that a shared cache never hands gc an archive
// that holds export data alone.
func (b *Builder) toolID(name string) string {
	if name == "vet" || name == "fix" {
		return b.stockToolID(name)
	}
	return name + " for Goral " + runtime.Version()
}

// Do is reached once the packages are loaded and found sound. Only their //go:debug lines are still unchecked.
func (b *Builder) Do(ctx context.Context, root *Action) {
	if goral.OnlyRefuses {
		for _, action := range actionList(root) {
			if action.Mode == "build" && action.Package != nil && action.Package.Internal.Build != nil {
				if err := b.checkDirectives(action); err != nil {
					base.Errorf("%v", err)
				}
			}
		}
		b.Close()
		base.Exit()
	}
	b.stockDo(ctx, root)
}

// Assembly adds nothing to export data, so none is assembled.

func (gcToolchain) asm(*Builder, *Action, []string) ([]string, error) { return nil, nil }

func (gcToolchain) symabis(*Builder, *Action, []string) (string, error) { return "", nil }
