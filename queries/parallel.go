package queries

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/flakehouse/flakehouse/internal/resources"
)

// A task is work for sideBySide.
type task struct {
	run   func(context.Context, *DB) error
	after []int // the earlier tasks that must have succeeded
}

// sideBySide runs tasks two at a time until one fails, since planning, decoding and most work on small
// tables take only one core. Each task's DB shares the session's maps, so only one may change them at a time.
func (db *DB) sideBySide(ctx context.Context, tasks []task) error {
	idle := make(chan *DB, 2)
	first := *db
	first.isShared = true
	idle <- &first
	if len(tasks) > 1 && resources.DuckDBBounds(db.memoryBytes).Threads > 1 {
		second, err := first.secondConnection(ctx)
		if err != nil {
			return err
		}
		defer second.conn.Close()
		idle <- second
	}
	done := make([]chan struct{}, len(tasks))
	group, ctx := errgroup.WithContext(ctx)
	for i, t := range tasks {
		done[i] = make(chan struct{})
		group.Go(func() error {
			for _, earlier := range t.after {
				select {
				case <-done[earlier]:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			worker := <-idle
			defer func() { idle <- worker }()
			err := t.run(ctx, worker)
			if err == nil {
				close(done[i])
			}
			return err
		})
	}
	return group.Wait()
}

// secondConnection sees the session's catalog, and has the same variables.
func (db *DB) secondConnection(ctx context.Context) (_ *DB, err error) {
	second := *db
	if second.conn, err = db.pool.Conn(ctx); err != nil {
		return nil, err
	}
	if err := second.exec(ctx, slices.Concat([]string{"use " + db.catalog}, db.preamble(), db.scope.statements())...); err != nil {
		return nil, errors.Join(err, second.conn.Close())
	}
	return &second, nil
}
