package columnar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

const batchRows, batchBytes = 8192, 4 << 20

// Reader reads one Parquet file, which its caller closes.
type Reader struct {
	file   *pqarrow.FileReader
	Schema *arrow.Schema
}

// NewReader reads a file's footer.
func NewReader(source parquet.ReaderAtSeeker) (_ *Reader, err error) {
	defer reportDamage(&err)
	raw, err := file.NewParquetReader(source)
	if err != nil {
		return nil, err
	}
	props := pqarrow.ArrowReadProperties{BatchSize: rowsPerBatch(raw)}
	r := &Reader{}
	if r.file, err = pqarrow.NewFileReader(raw, props, memory.DefaultAllocator); err != nil {
		return nil, err
	}
	r.Schema, err = r.file.Schema()
	return r, err
}

// rowsPerBatch keeps buffers, which are sized by the batch, small for short files and for long rows.
func rowsPerBatch(f *file.Reader) int64 {
	rows := min(batchRows, f.NumRows())
	for i := range f.NumRowGroups() {
		group := f.MetaData().RowGroup(i)
		rows = min(rows, batchBytes*group.NumRows()/max(1, group.TotalByteSize()))
	}
	return max(1, rows)
}

// Each calls each with batches of the named columns that the file has, or of
// all columns when none is named. A batch is valid only during its call.
func (r *Reader) Each(ctx context.Context, columns []string, each func(arrow.RecordBatch) error) error {
	records, err := r.records(ctx, columns)
	if err != nil {
		return err
	}
	defer records.Release()
	for {
		batch, err := next(records)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if err := each(batch); err != nil {
			return err
		}
	}
}

func (r *Reader) records(ctx context.Context, columns []string) (_ pqarrow.RecordReader, err error) {
	defer reportDamage(&err)
	var leaves []int
	schema := r.file.ParquetReader().MetaData().Schema
	for i := range schema.NumColumns() {
		if len(columns) == 0 || slices.Contains(columns, schema.Column(i).ColumnPath()[0]) {
			leaves = append(leaves, i)
		}
	}
	return r.file.GetRecordReader(ctx, leaves, nil)
}

func next(records pqarrow.RecordReader) (_ arrow.RecordBatch, err error) {
	defer reportDamage(&err)
	return records.Read()
}

// arrow-go panics on some damaged files.
func reportDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("damaged Parquet: %v", cause)
	}
}
