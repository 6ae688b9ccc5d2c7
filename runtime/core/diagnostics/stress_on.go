//go:build goral.stress

package runtime

const hasStress = true
