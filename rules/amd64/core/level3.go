//go:build amd64.v3

package runtime

const processorLevel = 3
