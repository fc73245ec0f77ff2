package store

import "os"

// SetSync replaces fsync, for tests that watch it or make it fail.
func (d *Dir) SetSync(sync func(*os.File) error) { d.sync = sync }
