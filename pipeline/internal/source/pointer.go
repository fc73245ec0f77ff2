package source

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

const maxPointerBytes = 4 << 10

// follow returns the run that a pointer names, and any other run as it is.
//
// Only the part from pr-logs/pull on is used, below the pointer's own pr-logs
// folder. That keeps a mirror's pointers in the mirror, and all in the source.
func (s *Source) follow(ctx context.Context, ref Ref) (Ref, error) {
	if ref.Kind != ProwPointer {
		return ref, nil
	}
	body, err := s.readSmall(ctx, ref.Key, maxPointerBytes)
	if err != nil {
		return Ref{}, err
	}
	job, build := s.jobAndBuild(ref)
	_, run, found := strings.Cut(strings.TrimSpace(string(body)), "/"+pullRoot)
	run = strings.TrimSuffix(run, "/")
	if !found || !fs.ValidPath(run) || !strings.HasSuffix(run, "/"+job+"/"+build) || !isPullJobDir(parent("/"+pullRoot+run)) {
		return Ref{}, fmt.Errorf("%s: %w", s.URL(ref.Key), ErrBadPointer)
	}
	// A pointer that lies less deep than this in the store has no siblings there.
	pointers := parent(parent(ref.Key))
	if baseName(pointers) != "directory" {
		return Ref{}, fmt.Errorf("%s: %w", s.URL(ref.Key), ErrBadPointer)
	}
	return Ref{Kind: ProwRun, Key: parent(pointers) + "pull/" + run + "/"}, nil
}

// readSmall returns the start of an object.
func (s *Source) readSmall(ctx context.Context, key string, limit int64) ([]byte, error) {
	body, err := s.store.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(body, limit))
}
