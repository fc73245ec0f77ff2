package source

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// location is an address split into a store and a key within it.
type location struct {
	root string // a folder, gs://bucket or s3://bucket
	key  string // without a final slash; "" for the root itself
	kind entryKind
}

type entryKind int

const (
	unknownEntry entryKind = iota // a bucket must be asked
	folderEntry
	fileEntry
)

func (l location) remote() bool { return strings.Contains(l.root, "://") }

func (l location) String() string {
	if l.key == "" {
		return l.root
	}
	return strings.TrimSuffix(l.root, "/") + "/" + l.key
}

// Canonical returns the one spelling of an address: an absolute path, or a
// gs:// or s3:// address. It makes no request, but a local path must exist.
func Canonical(address string) (string, error) {
	at, err := locate(address)
	return at.String(), err
}

// IsBucket reports whether an address leads to a bucket rather than to local files.
func IsBucket(address string) bool {
	return strings.Contains(address, "://") && !strings.HasPrefix(address, "file://")
}

func locate(address string) (location, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	switch {
	case !IsBucket(address):
		return locatePath(strings.TrimPrefix(address, "file://"))
	case scheme == "gs" || scheme == "s3":
		return locateInBucket(scheme, rest)
	case scheme == "http" || scheme == "https":
		return locateLink(address)
	}
	return location{}, fmt.Errorf("unknown scheme %q: a source is a path, gs://, s3:// or a Prow link", scheme)
}

func locatePath(path string) (location, error) {
	if path == "" {
		return location{}, errors.New("a source's address is empty")
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return location{}, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	if err != nil {
		return location{}, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return location{}, fmt.Errorf("%s is a pipe or a device: save its content to a file first", path)
	}
	// The user named this link, so it is followed. Links below it are not.
	if path, err = filepath.Abs(path); err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return location{}, err
	}
	at := location{root: path, kind: folderEntry}
	if !info.IsDir() {
		at = location{root: filepath.Dir(path), key: filepath.Base(path), kind: fileEntry}
	}
	if dir := at.root + "/"; isPointer(path) || (info.IsDir() && (isPointerDir(dir) || isPointerDir(parent(dir)))) {
		// Pointers name their siblings under pr-logs/pull.
		split := strings.LastIndex(dir, "/"+pointerRoot) + len("/pr-logs")
		at.root, at.key = path[:split], path[split+1:]
	}
	return at, nil
}

func locateInBucket(scheme, rest string) (location, error) {
	parts := strings.FieldsFunc(rest, func(r rune) bool { return r == '/' })
	switch {
	case len(parts) == 0 || rest[0] == '/':
		return location{}, fmt.Errorf("the address names no bucket: write %s://bucket/prefix", scheme)
	case strings.ContainsAny(parts[0], "@:"):
		return location{}, fmt.Errorf("write %s://bucket/prefix, without credentials or a port", scheme)
	case slices.Contains(parts, "..") || slices.Contains(parts, "."):
		return location{}, fmt.Errorf("%s://%s: an address in a bucket cannot hold . or .. as a part", scheme, rest)
	}
	at := location{root: scheme + "://" + parts[0], key: strings.Join(parts[1:], "/")}
	if isPointer("/" + at.key + ".txt") { // as Prow's links spell it
		at.key += ".txt"
	} else if at.key == "" || strings.HasSuffix(rest, "/") {
		at.kind = folderEntry
	}
	return at, nil
}

// linkForms are the paths under which web front ends show a bucket.
var linkForms = []struct{ host, path, scheme string }{
	{"storage.googleapis.com", "/", "gs"},
	{"storage.cloud.google.com", "/", "gs"},
	{"console.cloud.google.com", "/storage/browser/", "gs"},
	{"", "/view/gs/", "gs"},
	{"", "/view/gcs/", "gs"},
	{"", "/view/s3/", "s3"},
	{"", "/job-history/gs/", "gs"},
	{"", "/job-history/s3/", "s3"},
	{"", "/job-history/", "gs"},
	{"", "/gcs/", "gs"},
}

// locateLink reads the bucket and key out of a link. Its host is never contacted.
func locateLink(address string) (location, error) {
	link, err := url.Parse(address)
	if err != nil {
		return location{}, fmt.Errorf("the link cannot be read: %w", errors.Unwrap(err))
	}
	for _, form := range linkForms {
		rest, matches := strings.CutPrefix(link.Path, form.path)
		if matches && (form.host == "" || form.host == link.Host) {
			return locateInBucket(form.scheme, rest)
		}
	}
	return location{}, fmt.Errorf("%s://%s%s names no bucket: a Prow link holds /view/gs/BUCKET/ or /gcs/BUCKET/; download other logs first",
		link.Scheme, link.Host, link.Path)
}
