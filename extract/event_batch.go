package extract

import (
	"bytes"
	"runtime"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/spare"
)

const (
	batchRows  = 2048
	batchBytes = 256 << 10
)

// eventBatch holds the Arrow buffers of some events, and is used again once Arrow has released them.
// Events are nearly all of a run's rows, and Arrow's builders check and grow on every value.
type eventBatch struct {
	rows                               int
	artifact, format, level, component runColumn
	line, time                         numberColumn
	message, signature                 textColumn
	// unreleased counts the arrays that still point into the batch.
	unreleased atomic.Int32
}

var spareBatches = spare.Stack[*eventBatch]{Limit: 16 * runtime.GOMAXPROCS(0)}

func takeBatch() *eventBatch {
	const longLine = 4 << 10
	b, found := spareBatches.Take()
	if !found {
		b = new(eventBatch)
		b.message.data, b.signature.data = make([]byte, 0, batchBytes+longLine), make([]byte, 0, 16*batchRows)
	}
	b.rows, b.message.data, b.signature.data = 0, b.message.data[:0], b.signature.data[:0]
	clear(b.line.valid[:])
	clear(b.time.valid[:])
	for _, c := range [...]*runColumn{&b.artifact, &b.format, &b.level, &b.component} {
		c.ends, c.values.data = c.ends[:0], c.values.data[:0]
	}
	return b
}

func (b *eventBatch) recycle() {
	if cap(b.message.data) <= 4*batchBytes { // one huge line should not be paid for ever after
		spareBatches.Put(b)
	}
}

// record returns the batch with the columns of table.Event.
func (b *eventBatch) record(runEnds bool) arrow.RecordBatch {
	runs, schema := b.expandedArray, table.Events.Body
	if runEnds {
		runs, schema = b.runArray, runEndSchema
	}
	b.unreleased.Store(1)
	defer b.Free(nil)
	arrays := []arrow.Array{
		runs(&b.artifact), b.numberArray(&b.line, schema.Field(1).Type), b.numberArray(&b.time, schema.Field(2).Type),
		runs(&b.format), runs(&b.level), runs(&b.component), b.textArray(&b.message, b.rows), b.textArray(&b.signature, b.rows),
	}
	record := array.NewRecordBatch(schema, arrays, int64(b.rows))
	for _, a := range arrays {
		a.Release()
	}
	return record
}

var runEndSchema = func() *arrow.Schema {
	fields := table.Events.Body.Fields()
	for i, field := range fields {
		if field.Type.ID() == arrow.STRING && field.Name != "message" && field.Name != "signature" {
			fields[i].Type = arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, field.Type)
		}
	}
	return arrow.NewSchema(fields, nil)
}()

// lend makes an array of buffers that are the batch's own. A nil bitmap says that no value is NULL.
func (b *eventBatch) lend(kind arrow.DataType, rows int, valid []byte, content ...[]byte) arrow.Array {
	b.unreleased.Add(1)
	buffers, nulls := []*memory.Buffer{nil, memory.NewBufferWithAllocator(content[0], b)}, 0
	defer buffers[1].Release()
	if valid != nil {
		buffers[0], nulls = memory.NewBufferBytes(valid), rows-bitutil.CountSetBits(valid, 0, rows)
	}
	for _, more := range content[1:] {
		buffers = append(buffers, memory.NewBufferBytes(more))
	}
	data := array.NewData(kind, rows, buffers, nil, nulls, 0)
	defer data.Release()
	return array.MakeFromData(data)
}

// Free is called by Arrow as each array is released. The last makes the batch ready for reuse.
func (b *eventBatch) Free([]byte) {
	if b.unreleased.Add(-1) == 0 {
		b.recycle()
	}
}

// Allocate and Reallocate complete memory.Allocator; Arrow never grows these buffers.
func (*eventBatch) Allocate(size int) []byte { return memory.DefaultAllocator.Allocate(size) }

func (*eventBatch) Reallocate(size int, b []byte) []byte {
	return memory.DefaultAllocator.Reallocate(size, b)
}

// numberColumn takes 0 for NULL.
type numberColumn struct {
	valid  [batchRows / 8]byte
	values [batchRows]int64
}

func (c *numberColumn) set(row int, n int64) {
	if c.values[row] = n; n != 0 {
		bitutil.SetBit(c.valid[:], row)
	}
}

func (b *eventBatch) numberArray(c *numberColumn, kind arrow.DataType) arrow.Array {
	return b.lend(kind, b.rows, c.valid[:], arrow.GetBytes(c.values[:b.rows]))
}

// textColumn takes empty text for NULL.
type textColumn struct {
	data    []byte
	offsets [batchRows + 1]int32
}

// end ends a row, whose text has been appended to data.
func (c *textColumn) end(row int) { c.offsets[row+1] = int32(len(c.data)) }

func (b *eventBatch) textArray(c *textColumn, rows int) arrow.Array {
	var valid []byte
	for row := range rows {
		if c.offsets[row] != c.offsets[row+1] {
			continue
		}
		if valid == nil {
			valid = bytes.Repeat([]byte{0xff}, rows/8+1)
		}
		bitutil.ClearBit(valid, row)
	}
	return b.lend(arrow.BinaryTypes.String, rows, valid, arrow.GetBytes(c.offsets[:rows+1]), c.data)
}

// runColumn holds text that seldom changes from one row to the next, once for each run of rows.
// Written out for each row, it costs an ingest 10 to 23% more CPU time.
type runColumn struct {
	values textColumn
	// ends has the row before which each run ends. That of the last is set when the batch is done.
	ends []int32
	last []byte
}

// set gives the rows from this one on a value.
func (c *runColumn) set(row int, value []byte) {
	if row > 0 {
		if bytes.Equal(value, c.last) {
			return
		}
		c.ends[len(c.ends)-1] = int32(row)
	}
	c.values.data = append(c.values.data, value...)
	c.values.end(len(c.ends))
	c.ends, c.last = append(c.ends, 0), c.values.data[len(c.values.data)-len(value):]
}

func (b *eventBatch) runArray(c *runColumn) arrow.Array {
	c.ends[len(c.ends)-1] = int32(b.rows)
	ends, values := b.lend(arrow.PrimitiveTypes.Int32, len(c.ends), nil, arrow.GetBytes(c.ends)), b.textArray(&c.values, len(c.ends))
	defer ends.Release()
	defer values.Release()
	return array.NewRunEndEncodedArray(ends, values, b.rows, 0)
}

func (b *eventBatch) expandedArray(c *runColumn) arrow.Array {
	builder := array.NewStringBuilder(memory.DefaultAllocator)
	defer builder.Release()
	c.ends[len(c.ends)-1] = int32(b.rows)
	for i, end := range c.ends {
		for value := c.values.data[c.values.offsets[i]:c.values.offsets[i+1]]; builder.Len() < int(end); {
			if len(value) == 0 {
				builder.AppendNull()
			} else {
				builder.BinaryBuilder.Append(value)
			}
		}
	}
	return builder.NewArray()
}
