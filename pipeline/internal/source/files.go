package source

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/internal/store"
)

// Run is a run's files, listed but not yet read.
type Run struct {
	extract.Input
	// URL is where the files are, which for a pointer is not where it was found.
	URL string
}

// List returns the files of a run that extraction may want.
func (s *Source) List(ctx context.Context, ref Ref) (Run, error) {
	target, err := s.follow(ctx, ref)
	if err != nil {
		return Run{}, err
	}
	files, err := s.files(ctx, target)
	if err != nil {
		return Run{}, err
	}
	if len(files) == 0 && ref.Kind == ProwPointer {
		return Run{}, fmt.Errorf("%s: %w", s.URL(ref.Key), ErrBadPointer)
	}
	run := Run{Input: extract.Input{Layout: ref.Layout(), Path: s.runPath(target)}, URL: s.URL(target.Key)}
	if s.Remote() {
		run.Path = strings.TrimPrefix(run.Path, "/")
	}
	for _, file := range files {
		run.Files = append(run.Files, file.File)
	}
	return run, nil
}

// runPath returns the path that names a run. Some Zuul sites keep the files one level below it.
func (s *Source) runPath(ref Ref) string {
	path := strings.TrimSuffix(s.path(ref.Key), "/")
	if ref.Kind == ZuulBuild {
		return strings.TrimSuffix(path, "/logs")
	}
	return path
}

type listedFile struct {
	extract.File
	version string
}

func (s *Source) files(ctx context.Context, ref Ref) ([]listedFile, error) {
	if ref.Kind == LogFile {
		return []listedFile{s.listed(store.Object{Key: ref.Key, Size: ref.Size, Version: ref.Version}, baseName(ref.Key))}, nil
	}
	var files []listedFile
	for object, err := range s.store.List(ctx, store.ListOptions{Prefix: ref.Key}) {
		if err != nil {
			return nil, err
		}
		if path := object.Key[len(ref.Key):]; wanted(ref, path) {
			files = append(files, s.listed(object, path))
		}
	}
	if ref.Kind == LogFolder {
		files = withoutLakes(files)
	}
	return files, nil
}

func wanted(ref Ref, path string) bool {
	switch {
	case path == "" || strings.HasSuffix(path, "/"): // a folder marker
		return false
	case ref.Kind == LogFolder:
		return !isClutter(path) && !strings.Contains("/"+path, "/.git/")
	}
	return extract.NeedOf(path) != extract.Never
}

func (s *Source) listed(object store.Object, path string) listedFile {
	open := func(ctx context.Context) (io.ReadCloser, error) { return s.store.Get(ctx, object.Key) }
	return listedFile{File: extract.File{Path: path, Size: object.Size, Open: open}, version: object.Version}
}

// withoutLakes drops the lake that "flakehouse ingest ." leaves in an install
// folder, which would otherwise make that a new run each time.
func withoutLakes(files []listedFile) []listedFile {
	for _, file := range files {
		if lake, isLake := strings.CutSuffix(file.Path, "/_log/"+firstCommit); isLake {
			return withoutLakes(slices.DeleteFunc(files, func(f listedFile) bool { return strings.HasPrefix(f.Path, lake+"/") }))
		}
	}
	return files
}

const firstCommit = "00000000000000000000.json"
