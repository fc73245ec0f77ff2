//go:build !linux

package store

import (
	"errors"
	"os"
)

func openWithoutLinks(string) (*os.File, error) { return nil, errors.ErrUnsupported }
