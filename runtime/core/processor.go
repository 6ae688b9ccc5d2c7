// A target with levels may replace this file.

package runtime

func checkProcessor() {}
