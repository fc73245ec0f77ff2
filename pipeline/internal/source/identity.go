package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/internal/store"
	"github.com/flakehouse/flakehouse/pipeline/internal/provider"
)

// Glance returns what is known of a run without a request. The ID is empty unless that is enough.
func (s *Source) Glance(ref provider.Ref) provider.Identity {
	if ref.Identity != nil {
		return *ref.Identity
	}
	if glancer, ok := s.providerOf(ref).(provider.Glancer); ok {
		return glancer.Glance(ref)
	}
	return provider.Identity{}
}

// Identify reads as little as it can to name a run. With an error it returns what it could learn.
// listed holds the files that Fingerprint listed, or is nil.
func (s *Source) Identify(ctx context.Context, ref provider.Ref, listed []provider.Object) (provider.Identity, error) {
	if ref.Identity != nil {
		return *ref.Identity, nil
	}
	identity, err := s.providerOf(ref).Name(ctx, ref)
	if identity.ID == "" && err == nil && MayBePacked(ref) {
		identity, err = s.identifyPacked(ctx, ref)
	}
	if identity.ID != "" || err != nil {
		return identity, err
	}
	return s.identifyContent(ctx, ref, listed)
}

// identifyContent hashes a run's files without their names, so that a copy or
// a renamed file is the same run.
func (s *Source) identifyContent(ctx context.Context, ref provider.Ref, listed []provider.Object) (provider.Identity, error) {
	run, err := s.providerOf(ref).Describe(ctx, ref)
	if err != nil {
		return provider.Identity{}, err
	}
	if s.tree == nil {
		return provider.Identity{}, fmt.Errorf("%s has no job and build to be named by", s.URL(ref.Key))
	}
	if listed == nil || run.Ref.Key != ref.Key {
		if listed, err = s.listAll(ctx, run.Ref); err != nil {
			return provider.Identity{}, err
		}
	}
	var sums []string
	for _, object := range listed {
		if !isDocument(run.Build, object.Path) && !isRead(run.Build, object.Path) {
			continue
		}
		sum := object.Path
		if !extract.IsSecret(object.Path) {
			if sum, err = s.hash(ctx, object.Key); err != nil {
				return provider.Identity{}, err
			}
		}
		sums = append(sums, sum)
	}
	slices.Sort(sums)
	return provider.Identity{ID: fmt.Sprintf("logs-%016x", xxh3.HashString(strings.Join(sums, "\n")))}, nil
}

// hash reads an object without the bucket's encoding, so that it is the same in a folder.
func (s *Source) hash(ctx context.Context, key string) (string, error) {
	body, err := s.tree.Store.Get(ctx, key)
	hash := xxh3.New()
	if err == nil {
		defer body.Close()
	}
	for err == nil {
		if _, err = io.CopyN(hash, body, 16<<20); err == nil {
			err = ctx.Err()
		}
	}
	if err != io.EOF && !errors.Is(err, store.ErrDamaged) { //nolint:errorlint // A wrapped EOF is a failed download.
		return "", err
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), nil
}

// Fingerprint lets a later ingest know, without reading a run, that it has seen it as it is.
// It is empty where naming the run costs no more than that. The run's files come with it, if it had to list them.
func (s *Source) Fingerprint(ctx context.Context, ref provider.Ref) (_ string, listed []provider.Object, err error) {
	if !ref.Changing && (s.Glance(ref).ID != "" || !s.Remote()) {
		return "", nil, nil
	}
	hash := xxh3.New()
	fmt.Fprintln(hash, s.URL(ref.Key))
	if ref.Changing {
		if listed, err = s.listAll(ctx, ref); err != nil {
			return "", nil, err
		}
		for _, object := range listed {
			fmt.Fprintf(hash, "%q %d %s\n", object.Path, object.Size, object.Version)
		}
	}
	return fmt.Sprintf("%016x", hash.Sum64()), listed, nil
}

func (s *Source) listAll(ctx context.Context, ref provider.Ref) ([]provider.Object, error) {
	return s.tree.Objects(ctx, ref, func(string) bool { return true })
}
