package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/internal/store"
)

// openEmpty handles a location with no log: it refuses one that holds something
// else, and commits version 0 if asked to.
func (l *Lake) openEmpty(ctx context.Context, create bool) error {
	foreign, err := l.foreignKey(ctx)
	if err != nil {
		return err
	}
	// Another writer may have made the lake, and those files, since the first look.
	if _, err = l.Head(ctx); !errors.Is(err, ErrNoLake) {
		return err
	}
	if foreign != "" {
		return fmt.Errorf("%s is not a flakehouse lake: it holds %s and no commit in %s; name a lake, or a new or empty folder",
			l.Location(), foreign, logPrefix)
	}
	if !create {
		return err
	}
	if err := l.probe(ctx); err != nil {
		return fmt.Errorf("create the lake: %w", err)
	}
	_, err = l.publish(ctx, &Snapshot{lake: l, version: -1}, "create", &change{tables: ownTables()})
	if errors.Is(err, errLostRace) {
		_, err = l.Head(ctx)
	}
	return err
}

// clutter is what file systems and people put in a folder that is empty to them.
var clutter = []string{"lost+found/", ".DS_Store", ".gitkeep", ".gitignore"}

// foreignKey returns a name that no killed attempt at creating a lake could have left.
func (l *Lake) foreignKey(ctx context.Context) (string, error) {
	for _, prefix := range []string{"", logPrefix, manifestPrefix} {
		for object, err := range l.store.List(ctx, store.ListOptions{Prefix: prefix, Shallow: true}) {
			if err != nil {
				return "", err
			}
			name := finalName(object.Key)
			base, owned := baseOf(name)
			switch {
			case owned && base == 0, name == logKey(0):
			case name == logPrefix, name == manifestPrefix, slices.Contains(clutter, name):
			default:
				return object.Key, nil
			}
		}
	}
	return "", nil
}

// probe refuses a store that ignores the condition on which every commit rests.
func (l *Lake) probe(ctx context.Context) error {
	key := manifestKey(0, "probe")
	if err := l.create(ctx, key, strings.NewReader("first")); err != nil {
		return err
	}
	err := l.store.Create(ctx, key, strings.NewReader("second"))
	l.store.Delete(ctx, key) //nolint:errcheck // A writer need not be allowed to delete, and vacuum collects it.
	if err == nil {
		return fmt.Errorf("%s overwrote an object that it was told to create only if absent, so commits there would not be safe", l.Location())
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
