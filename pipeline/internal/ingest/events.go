package ingest

import (
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake"
)

const (
	// queuedBatches covers the time in which a full row group is encoded.
	queuedBatches = 32
	// A run's first batches are only held, which is no work for another core.
	heldBatches = 16
)

// eventQueue stages a run's events on a goroutine of its own, so that a large
// run is encoded on one core while it is parsed on another.
type eventQueue struct {
	staged  *lake.StagedRun
	added   int
	batches chan arrow.RecordBatch
	staging sync.WaitGroup
	failure atomic.Pointer[lakeError]
}

func (q *eventQueue) add(batch arrow.RecordBatch) error {
	if q.added++; q.added == heldBatches {
		q.batches = make(chan arrow.RecordBatch, queuedBatches)
		q.staging.Go(func() {
			for batch := range q.batches {
				q.stage(batch)
			}
		})
	}
	if q.batches == nil {
		q.stage(batch)
	} else {
		q.batches <- batch
	}
	return q.err()
}

func (q *eventQueue) stage(batch arrow.RecordBatch) {
	if q.err() != nil {
		batch.Release()
	} else if err := q.staged.Add(table.Events.Table, batch); err != nil {
		q.failure.Store(&lakeError{err})
	}
}

// close waits until every batch is staged.
func (q *eventQueue) close() error {
	if q.batches != nil {
		close(q.batches)
		q.staging.Wait()
	}
	return q.err()
}

func (q *eventQueue) err() error {
	if failure := q.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}
