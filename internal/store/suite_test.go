package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/flakehouse/flakehouse/internal/store"
	"github.com/flakehouse/flakehouse/internal/store/storetest"
)

// TestEveryStore holds each kind of store to the same promises.
func TestEveryStore(t *testing.T) {
	roots := map[string]func(testing.TB) string{
		"folder":    testing.TB.TempDir,
		"gcs":       func(t testing.TB) string { return storetest.GCS(t).URL },
		"s3":        func(t testing.TB) string { return storetest.S3(t).URL },
		"seaweedfs": storetest.SeaweedFS,
	}
	promises := map[string]func(*testing.T, store.Store){
		"round-trip": roundTrip, "create-once": createOnce, "racing-creators": racingCreators,
		"listing": listing, "paging": paging, "bad-keys": badKeys, "cancelled": cancelled,
	}
	for kind, start := range roots {
		t.Run(kind, func(t *testing.T) {
			root := start(t)
			for name, promise := range promises {
				t.Run(name, func(t *testing.T) { promise(t, open(t, root+"/"+name, storetest.Quick)) })
			}
		})
	}
}

func open(t *testing.T, location string, opt store.Options) store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), location, opt)
	must(t, err)
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want %v with %q", err, kind, text)
	}
}

func wantContent(t *testing.T, s store.Store, key, want string) {
	t.Helper()
	got, err := store.ReadAll(t.Context(), s, key)
	must(t, err)
	if string(got) != want {
		t.Fatalf("%s holds %d bytes %.40q, want %d bytes %.40q", key, len(got), got, len(want), want)
	}
}

func keys(t *testing.T, s store.Store, opt store.ListOptions) (found []string) {
	t.Helper()
	for object, err := range s.List(t.Context(), opt) {
		must(t, err)
		if object.IsPrefix != strings.HasSuffix(object.Key, "/") {
			t.Errorf("%+v: only a prefix ends in a slash", object)
		}
		found = append(found, object.Key)
	}
	return found
}

func roundTrip(t *testing.T, s store.Store) {
	for key, content := range map[string]string{"empty": "", "a b/ü+%20#?=.log": "text", "large": strings.Repeat("0123456789", 300_000)} {
		must(t, s.Create(t.Context(), key, strings.NewReader(content)))
		wantContent(t, s, key, content)
		var listed []store.Object
		for object, err := range s.List(t.Context(), store.ListOptions{Prefix: key}) {
			must(t, err)
			listed = append(listed, object)
		}
		if len(listed) != 1 || listed[0].Key != key || listed[0].Size != int64(len(content)) || listed[0].Version == "" || listed[0].Modified.IsZero() {
			t.Errorf("%s is listed as %+v", key, listed)
		}
		must(t, s.Delete(t.Context(), key))
		must(t, s.Delete(t.Context(), key))
		_, err := s.Get(t.Context(), key)
		wantError(t, err, fs.ErrNotExist, s.URL(key))
	}
}

func createOnce(t *testing.T, s store.Store) {
	must(t, s.Create(t.Context(), "key", strings.NewReader("first")))
	wantError(t, s.Create(t.Context(), "key", strings.NewReader("second")), fs.ErrExist, s.URL("key"))
	wantContent(t, s, "key", "first")
	must(t, s.Put(t.Context(), "key", strings.NewReader("third")))
	wantContent(t, s, "key", "third")
	if got := keys(t, s, store.ListOptions{}); !slices.Equal(got, []string{"key"}) {
		t.Errorf("the store holds %v", got)
	}
}

func racingCreators(t *testing.T, s store.Store) {
	for round := range 5 {
		key, errs := fmt.Sprint("race-", round), make([]error, 16)
		var racers sync.WaitGroup
		for i := range errs {
			racers.Go(func() { errs[i] = s.Create(t.Context(), key, strings.NewReader(fmt.Sprint(i))) })
		}
		racers.Wait()
		winner := slices.Index(errs, nil)
		wantContent(t, s, key, fmt.Sprint(winner))
		for _, err := range slices.Delete(errs, winner, winner+1) {
			wantError(t, err, fs.ErrExist, key)
		}
	}
}

func fill(t *testing.T, s store.Store, all []string) {
	var group errgroup.Group
	group.SetLimit(16)
	for _, key := range all {
		group.Go(func() error { return s.Create(t.Context(), key, bytes.NewReader([]byte("x"))) })
	}
	must(t, group.Wait())
}

func listing(t *testing.T, s store.Store) {
	if got := keys(t, s, store.ListOptions{}); got != nil {
		t.Fatalf("a new store holds %v", got)
	}
	all := []string{"job-b/1/a", "job/10/a", "job/10/deep/b", "job/11/a", "job/20/a", "job/latest.txt", "top"}
	fill(t, s, all)
	for _, c := range []struct {
		opt  store.ListOptions
		want []string
	}{
		{store.ListOptions{Prefix: "job/"}, all[1:6]},
		{store.ListOptions{Prefix: "job/1"}, all[1:4]},
		{store.ListOptions{Prefix: "absent/"}, nil},
		{store.ListOptions{Prefix: "top/"}, nil},
		{store.ListOptions{}, all},
		{store.ListOptions{StartAt: "job/10/deep/b", EndBefore: "job/20/a"}, all[2:4]},
		{store.ListOptions{Shallow: true}, []string{"job-b/", "job/", "top"}},
		{store.ListOptions{Shallow: true, Prefix: "job/"}, []string{"job/10/", "job/11/", "job/20/", "job/latest.txt"}},
		{store.ListOptions{Shallow: true, Prefix: "job/", StartAt: "job/11", EndBefore: "job/:"}, []string{"job/11/", "job/20/"}},
	} {
		if diff := cmp.Diff(c.want, keys(t, s, c.opt)); diff != "" {
			t.Errorf("%+v: %s", c.opt, diff)
		}
	}
}

func paging(t *testing.T, s store.Store) {
	var all, folders []string
	for i := range 1010 {
		folders = append(folders, fmt.Sprintf("%04d/", i))
		all = append(all, folders[i]+"file")
	}
	fill(t, s, all)
	if diff := cmp.Diff(all, keys(t, s, store.ListOptions{})); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(folders[3:], keys(t, s, store.ListOptions{Shallow: true, StartAt: "0003"})); diff != "" {
		t.Error(diff)
	}
}

func badKeys(t *testing.T, s store.Store) {
	for _, key := range []string{"", "../other", "/root", "a/../../other", "a//b"} {
		_, err := s.Get(t.Context(), key)
		wantError(t, err, fs.ErrInvalid, "inside the store")
		wantError(t, s.Create(t.Context(), key, strings.NewReader("x")), fs.ErrInvalid, "inside the store")
		wantError(t, s.Delete(t.Context(), key), fs.ErrInvalid, "inside the store")
	}
}

func cancelled(t *testing.T, s store.Store) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, s.Create(ctx, "key", strings.NewReader("x")), context.Canceled, "")
	_, err := s.Get(ctx, "key")
	wantError(t, err, context.Canceled, "")
}

func TestBadLocations(t *testing.T) {
	for location, want := range map[string]string{
		"": "no location", "ftp://host/x": "unknown scheme", "gs://": "gs://bucket/prefix",
		"s3://key:secret@bucket": "no credentials", "suite_test.go": "is a file",
	} {
		_, err := store.Open(t.Context(), location, store.Options{Anonymous: true})
		wantError(t, err, nil, want)
	}
}
