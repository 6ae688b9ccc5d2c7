//go:build !goral.stress

package runtime

const hasStress = false
