package lake

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestForeignFolderIsRefusedUntouched(t *testing.T) {
	for _, name := range []string{"notes.txt", "data/x.csv", "_log/app.log", "_manifests/7-0123456789abcdef.json"} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, name), "mine")
		wantError(t, errorOf(Open(t.Context(), dir, Options{Create: true})), "is not a flakehouse lake")
		same(t, 1, len(got(os.ReadDir(dir))(t)))
	}
}

func TestLeftoversOfAKilledCreationAreAccepted(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{manifestKey(0, "probe"), manifestKey(0, "json"), manifestKey(0, "json") + ".ABC.tmp", logKey(0) + ".ABC.tmp", "lost+found/x"} {
		write(t, filepath.Join(dir, name), "half")
	}
	l := openDir(t, dir)
	ingest(t, l, runA)
	wantRuns(t, l, runA)
}

func TestReadingCreatesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "typo")
	if _, err := Open(t.Context(), dir, Options{}); !errors.Is(err, ErrNoLake) {
		t.Fatalf("got %v", err)
	}
	wantError(t, errorOf(os.Stat(dir)), "no such file")
}

type overwritingStore struct{ *memStore }

func (s overwritingStore) Create(ctx context.Context, key string, body io.ReadSeeker) error {
	return s.Put(ctx, key, body)
}

func TestStoreWithoutConditionalWritesIsRefused(t *testing.T) {
	s := newMemStore()
	wantError(t, errorOf(OpenStore(t.Context(), overwritingStore{s}, options(t, 0))), "would not be safe")
	same(t, nil, s.keys())
}

func TestBadHeadIsNeverSkipped(t *testing.T) {
	for entry, want := range map[string]string{
		`{"format": 2, "commit": {"new": "shape"}}`: "lake format 2 is newer than this build reads (1); upgrade",
		`{"format": 1, "comm`:                       "damaged",
		`{}`:                                        "not a flakehouse commit",
		`{"format": 1, "commit": "c", "manifest": "_manifests/absent.json"}`: "damaged",
	} {
		s := newMemStore()
		l := openOn(t, s)
		w := got(prepare(t.Context(), l, runA))(t)
		s.objects[logKey(1)] = []byte(entry)
		before := s.keys()
		wantError(t, errorOf(OpenStore(t.Context(), s, options(t, 0))), want)
		wantError(t, errorOf(w.Commit(t.Context())), want)
		same(t, before, s.keys())
	}
}

func TestChangedManifestIsRefused(t *testing.T) {
	s := newMemStore()
	key := head(t, openOn(t, s)).entry.Manifest
	s.objects[key] = []byte(`{"files": []}`)
	wantError(t, errorOf(OpenStore(t.Context(), s, options(t, 0))), "SHA-256")
}

func TestManifestCannotLeadOutside(t *testing.T) {
	s := newMemStore()
	force(t, openOn(t, s), &change{add: []File{{Table: "runs", Path: "../other.parquet"}}})
	wantError(t, errorOf(OpenStore(t.Context(), s, options(t, 0))), "no data file of a lake")
}

// force commits a change that no operation would make.
func force(t *testing.T, l *Lake, c *change) { got(l.publish(t.Context(), head(t, l), "test", c))(t) }

func TestVerifyNamesDamage(t *testing.T) {
	first := func(l *Lake, name string) File { return head(t, l).Files(name)[0] }
	for want, damage := range map[string]func(*Lake){
		"the file is missing":         func(l *Lake) { must(t, os.Remove(l.store.URL(first(l, "runs").Path))) },
		"not what was committed":      func(l *Lake) { write(t, l.store.URL(first(l, "tests").Path), "cut") },
		"versions 0 to 0 are missing": func(l *Lake) { must(t, os.Remove(l.store.URL(logKey(0)))) },
		"is in the runs table twice":  func(l *Lake) { force(t, l, &change{add: []File{first(l, "runs")}}) },
		"which is no run of that day": func(l *Lake) { force(t, l, &change{remove: []File{first(l, "runs")}}) },
		"it has 1 rows, not 9": func(l *Lake) {
			wrong := first(l, "tests")
			wrong.Rows = 9
			force(t, l, &change{remove: []File{wrong}, add: []File{wrong}})
		},
	} {
		l := openDir(t, t.TempDir())
		ingest(t, l, runA)
		damage(l)
		problems := got(l.Verify(t.Context()))(t).Problems
		if len(problems) == 0 || slices.ContainsFunc(problems, func(p string) bool { return !strings.Contains(p, want) }) {
			t.Errorf("want only %q, got %q", want, problems)
		}
	}
}

func TestUpkeepRefusesADamagedLake(t *testing.T) {
	l := openDir(t, t.TempDir())
	ingest(t, l, runA)
	ingest(t, l, runB)
	path := l.store.URL(head(t, l).Files("tests")[0].Path)
	write(t, path, strings.ReplaceAll(string(got(os.ReadFile(path))(t)), "v1", "v9"))
	wantError(t, errorOf(l.Compact(t.Context(), false)), "not what was committed")

	must(t, os.Remove(path))
	before := keysOf(t, l.store, "")
	wantError(t, errorOf(l.Vacuum(t.Context(), 0, false)), "damaged: "+path)
	same(t, before, keysOf(t, l.store, ""))
}
