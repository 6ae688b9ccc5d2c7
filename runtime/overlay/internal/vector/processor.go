// A target with features replaces this file.

package vector

// HasRuns says that CopyRun and ClearRun work.
const HasRuns = false

const possible Features = 0

func askProcessor() Features { return 0 }
