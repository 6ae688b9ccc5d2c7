package fmtcmd

import "cmd/go/internal/base"

func gofmtPath() string { return base.Tool("gofmt") }
