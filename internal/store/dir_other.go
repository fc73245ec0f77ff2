//go:build !linux

package store

import "os"

func openWithoutLinks(string) (*os.File, bool) { return nil, false }
