package extract

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/internal/signature"
)

// eventWriter hands over a run's events in batches.
type eventWriter struct {
	deliver func(arrow.RecordBatch) error
	runEnds bool
	batch   *eventBatch
	err     error

	// file is that of the last row, whose path need not be masked again.
	file *format.File
}

func (w *eventWriter) add(l *format.Line, id signature.ID) {
	if w.deliver == nil || w.err != nil {
		return
	}
	if w.batch == nil {
		w.batch, w.file = takeBatch(), nil
	}
	b, row := w.batch, w.batch.rows
	if l.File != w.file {
		w.file = l.File
		b.artifact.set(row, []byte(safeText(l.File.Path)))
	}
	b.format.set(row, []byte(l.Format))
	b.level.set(row, []byte(l.Level))
	if len(l.Component) > 0 {
		b.component.set(row, l.Component)
	} else {
		b.component.set(row, []byte(l.File.Component))
	}
	b.line.set(row, l.Number)
	b.time.set(row, l.Time)
	b.message.data, b.signature.data = append(b.message.data, l.Text...), id.Append(b.signature.data)
	b.message.end(row)
	b.signature.end(row)
	if b.rows++; b.rows == batchRows || len(b.message.data) >= batchBytes {
		w.err = w.flush()
	}
}

func (w *eventWriter) flush() error {
	b := w.batch
	if b == nil || w.err != nil {
		return w.err
	}
	w.batch = nil
	return w.deliver(b.record(w.runEnds))
}

func (w *eventWriter) discard() {
	if w.batch != nil {
		w.batch.recycle()
		w.batch = nil
	}
}
