package synthetic

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const markerName = "SYNTHETIC.txt"

// Workspace holds the absolute paths of a demo.
type Workspace struct{ Bucket, Lake, Report string }

// NewWorkspace prepares a folder that is new, empty or an earlier demo's. It
// removes only that demo's bucket, lake and report.
func NewWorkspace(dir string) (Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Workspace{}, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Workspace{}, err
	}
	if _, err := os.Stat(filepath.Join(dir, markerName)); err != nil && len(entries) > 0 {
		return Workspace{}, fmt.Errorf("%s holds files that are not a demo's; name a new or empty folder with --dir", dir)
	}
	w := Workspace{Bucket: filepath.Join(dir, "bucket"), Lake: filepath.Join(dir, "lake"), Report: filepath.Join(dir, "report.html")}
	marker := files{markerName: []byte(Label + "\nThe next `flakehouse demo` here replaces bucket, lake and report.html.\n")}
	return w, errors.Join(marker.write(dir), os.RemoveAll(w.Bucket), os.RemoveAll(w.Lake), os.RemoveAll(w.Report))
}
