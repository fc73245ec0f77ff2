package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// openWithoutLinks opens a path that holds no link in one system call, where
// os.Root needs two for each folder on the way. Only the error fs.ErrNotExist is final.
// With os.Root alone, an ingest of runs with many files takes 6% more CPU time.
func openWithoutLinks(path string) (*os.File, error) {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: readFlags | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}
