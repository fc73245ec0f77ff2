package store_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flakehouse/flakehouse/internal/store"
)

const (
	racerEnv = "STORE_TEST_RACER"
	raceKeys = 100
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(racerEnv); dir != "" {
		race(dir)
		return
	}
	os.Exit(m.Run())
}

// race prints the keys that this process won.
func race(dir string) {
	s, err := store.OpenDir(dir)
	for i := 0; i < raceKeys && (err == nil || errors.Is(err, fs.ErrExist)); i++ {
		key := fmt.Sprint("log/", i)
		if err = s.Create(context.Background(), key, strings.NewReader(fmt.Sprint(os.Getpid()))); err == nil {
			fmt.Println(key)
		}
	}
}

func TestEachKeyHasOneWinnerAmongProcesses(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	racers, outputs := make([]*exec.Cmd, 4), make([]strings.Builder, 4)
	for i := range racers {
		racers[i] = exec.Command(os.Args[0])
		racers[i].Env, racers[i].Stdout = append(os.Environ(), racerEnv+"="+dir), &outputs[i]
		must(t, racers[i].Start())
	}
	won := 0
	for i, racer := range racers {
		must(t, racer.Wait())
		for key := range strings.FieldsSeq(outputs[i].String()) {
			wantContent(t, open(t, dir, store.Options{}), key, fmt.Sprint(racer.Process.Pid))
			won++
		}
	}
	if won != raceKeys {
		t.Errorf("%d wins for %d keys", won, raceKeys)
	}
}

// A kill does not test fsync, so the order is asserted here.
func TestContentIsSyncedBeforeItsNameAndFoldersAfter(t *testing.T) {
	parent := t.TempDir()
	s, err := store.OpenDir(filepath.Join(parent, "root"))
	must(t, err)
	var synced []string
	s.SetSync(func(f *os.File) error {
		name, _ := filepath.Rel(parent, f.Name())
		if strings.HasSuffix(name, store.TempSuffix) {
			name = "content"
		}
		_, err := os.Stat(s.URL("a/b/key"))
		synced = append(synced, fmt.Sprint(name, " visible=", err == nil))
		return nil
	})
	must(t, s.Create(t.Context(), "a/b/key", strings.NewReader("x")))
	want := []string{". visible=false", "content visible=false", "root/a/b visible=true", "root/a visible=true", "root visible=true"}
	if diff := cmp.Diff(want, synced); diff != "" {
		t.Error(diff)
	}
}

func TestFullDiskLeavesNothing(t *testing.T) {
	s, err := store.OpenDir(t.TempDir())
	must(t, err)
	s.SetSync(func(*os.File) error { return syscall.ENOSPC })
	wantError(t, s.Create(t.Context(), "a/key", strings.NewReader("x")), syscall.ENOSPC, s.URL("a/key"))
	if got := keys(t, s, store.ListOptions{}); got != nil {
		t.Errorf("left %v", got)
	}
}

func TestLinksLeadNowhereOutside(t *testing.T) {
	outside, dir := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "private"), []byte("private"), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "own"), []byte("own"), 0o600))
	for name, target := range map[string]string{"alias": "own", "file": filepath.Join(outside, "private"), "folder": outside, "loop": "."} {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	s := open(t, dir, store.Options{})

	if got := keys(t, s, store.ListOptions{}); !slices.Equal(got, []string{"alias", "own"}) {
		t.Errorf("listed %v", got)
	}
	wantContent(t, s, "alias", "own")
	for _, key := range []string{"file", "folder/private", "pipe"} {
		_, err := s.Get(t.Context(), key)
		wantError(t, err, nil, key)
	}
	wantError(t, s.Create(t.Context(), "folder/new", strings.NewReader("x")), nil, "folder")
	wantError(t, s.Delete(t.Context(), "folder/private"), nil, "folder")
	if got := keys(t, open(t, outside, store.Options{}), store.ListOptions{}); !slices.Equal(got, []string{"private"}) {
		t.Errorf("the outside folder now holds %v", got)
	}
}
