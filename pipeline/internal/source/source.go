// Package source finds the runs at an address, names them, and hands their
// files to extraction. It knows the layouts of Prow and Zuul, and no lake.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/internal/store"
)

// Source is a folder, a file or a part of a bucket. It is safe for concurrent use.
type Source struct {
	at    location
	store store.Store
}

// Open makes no request. The address is a path, gs://, s3:// or a Prow link.
func Open(ctx context.Context, address string, opt store.Options) (*Source, error) {
	at, err := locate(address)
	if err != nil {
		return nil, err
	}
	opened, err := store.Open(ctx, at.root, opt)
	if err != nil {
		return nil, err
	}
	return &Source{at: at, store: opened}, nil
}

// Address returns the source's canonical address.
func (s *Source) Address() string { return s.at.String() }

// Remote reports whether reading the source costs requests.
func (s *Source) Remote() bool { return s.at.remote() }

// URL returns the address of a run, or of any key.
func (s *Source) URL(key string) string {
	return location{root: s.at.root, key: strings.TrimSuffix(key, "/")}.String()
}

// path returns a key with the folders above the store's root, which are part
// of a layout's shape when the user names a folder deep within one.
func (s *Source) path(key string) string {
	if s.Remote() {
		return "/" + key
	}
	return strings.TrimSuffix(s.at.root, "/") + "/" + key
}

// Kind is how a run was recognised.
type Kind int

// The kinds of run.
const (
	ProwRun      Kind = iota // a build folder within its job's folder
	ProwPointer              // a file under pr-logs/directory that names a ProwRun
	StrayProwRun             // a build folder somewhere else
	ZuulBuild
	LogFolder // an install folder, a log bundle or a must-gather
	LogFile
)

// Ref leads to a run. It is small, since an ingest holds one for each new run.
type Ref struct {
	Kind Kind   `json:"kind,omitempty"`
	Key  string `json:"key"`
	// Size and Version are those of a LogFile, whose listing is already known.
	Size    int64  `json:"size,omitempty"`
	Version string `json:"version,omitempty"`
}

// Layout returns the layout that extraction should expect.
func (r Ref) Layout() extract.Layout {
	switch r.Kind {
	case ProwRun, ProwPointer, StrayProwRun:
		return extract.Prow
	case ZuulBuild:
		return extract.Zuul
	default:
		return extract.Loose
	}
}

// IssuedAt returns the time within the run's build id, or zero.
func (r Ref) IssuedAt() time.Time {
	if r.Kind != ProwRun && r.Kind != ProwPointer {
		return time.Time{}
	}
	issued, _ := issuedAt(strings.TrimSuffix(baseName(r.Key), ".txt"))
	return issued
}

func (s *Source) list(ctx context.Context, dir string) (folder, error) {
	listed := folder{path: s.path(dir)}
	for entry, err := range s.store.List(ctx, store.ListOptions{Prefix: dir, Shallow: true}) {
		if err != nil {
			return folder{}, err
		}
		if entry.Key != dir { // some tools mark a folder with an empty object
			listed.entries = append(listed.entries, entry)
		}
	}
	return listed, nil
}

// named returns the object or folder that the address names.
func (s *Source) named(ctx context.Context) (store.Object, error) {
	dir := store.Object{Key: strings.TrimPrefix(s.at.key+"/", "/"), IsPrefix: true}
	if s.at.kind == folderEntry {
		return dir, nil
	}
	for entry, err := range s.store.List(ctx, store.ListOptions{Prefix: s.at.key, EndBefore: s.at.key + "0", Shallow: true}) {
		if err != nil {
			return store.Object{}, err
		}
		if entry.Key == s.at.key || entry.Key == dir.Key {
			return entry, nil
		}
	}
	return store.Object{}, s.errMissing()
}

func (s *Source) errMissing() error {
	return fmt.Errorf("%s: %w", s.Address(), fs.ErrNotExist)
}

// ErrBadPointer marks a pointer file that names no run of its own job and build.
var ErrBadPointer = errors.New("the pointer names no run of its job and build in this source")
