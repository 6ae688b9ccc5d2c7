package telemetry

// MaybeParent starts no uploader: what Goral does is not the Go project's data.
func MaybeParent() {}
