//go:build !amd64

package prefetch

func word(*uint64) {}
