// Package columnar writes and reads the lake's Parquet files.
//
// arrow-go reads them, and writes their schemas and footers. The pages are
// encoded here, because log rows repeat their neighbours in most columns and a
// general writer spends most of an ingest finding that out value by value. With
// pqarrow an ingest of real logs takes 75% more CPU time, and in BenchmarkWriteEvents a file is twice the size.
// Encoded row groups wait in a Spool, so a run's key can be added afterwards and
// no file has to stay open.
package columnar

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/flakehouse/flakehouse/extract/table"
)

// A row group is compressed as a whole, so larger ones pack better. These
// bounds keep one within what a writer or a query thread can hold.
const (
	groupRows  = 1 << 19
	groupBytes = 28 << 20
)

// column gathers the values of one column of a row group.
type column interface {
	add(values arrow.Array)
	addNulls(n int)
	size() int
}

// leaf is what becomes one chunk. Every column is one, but for a map.
type leaf interface{ encode(e *encoder) }

func leavesOf(columns []column) (leaves []leaf) {
	for _, c := range columns {
		if m, ok := c.(*mapColumn); ok {
			leaves = append(leaves, &m.keys, &m.values)
		} else {
			leaves = append(leaves, c.(leaf))
		}
	}
	return leaves
}

func newColumn(field arrow.Field) (column, error) {
	switch t := field.Type.(type) {
	case *arrow.StringType:
		return &textColumn{}, nil
	case *arrow.Date32Type:
		return &dateColumn{}, nil
	case *arrow.Int64Type, *arrow.TimestampType:
		return &integerColumn{}, nil
	case *arrow.Float64Type:
		return &numberColumn{}, nil
	case *arrow.BooleanType:
		return &flagColumn{}, nil
	case *arrow.ListType:
		if t.Elem().ID() == arrow.STRING {
			return &listColumn{}, nil
		}
	case *arrow.MapType:
		if t.KeyType().ID() == arrow.STRING && t.ItemType().ID() == arrow.STRING {
			return &mapColumn{}, nil
		}
	}
	return nil, fmt.Errorf("column %s has type %s, which this build cannot write; upgrade flakehouse", field.Name, field.Type)
}

// Builder gathers rows for one row group at a time.
type Builder struct {
	fields  []arrow.Field
	columns []column
	rows    int
}

// NewBuilder returns an empty builder. All columns are written as nullable.
func NewBuilder(schema *arrow.Schema) (*Builder, error) {
	b := &Builder{fields: schema.Fields(), columns: make([]column, schema.NumFields())}
	return b, b.empty()
}

func (b *Builder) empty() (err error) {
	b.rows = 0
	for i, field := range b.fields {
		if b.columns[i], err = newColumn(field); err != nil {
			return err
		}
	}
	return nil
}

// Append copies a batch, matching columns by name. One that it lacks is NULL.
// After an error the builder must be dropped.
func (b *Builder) Append(batch arrow.RecordBatch) error { return b.appendFrom(0, batch) }

// AppendRun is Append for a batch without the key columns, which the builder's
// schema must start with.
func (b *Builder) AppendRun(key table.Key, body arrow.RecordBatch) error {
	b.addKey(key, int(body.NumRows()))
	return b.appendFrom(keyColumns, body)
}

const keyColumns = 2

func (b *Builder) addKey(key table.Key, rows int) {
	b.columns[0].(*textColumn).repeat([]byte(key.RunID), rows)
	if key.Day.IsZero() {
		b.columns[1].addNulls(rows)
	} else {
		b.columns[1].(*dateColumn).repeat(arrow.Date32FromTime(key.Day.UTC()), rows)
	}
}

func (b *Builder) appendFrom(first int, batch arrow.RecordBatch) error {
	for i := first; i < len(b.fields); i++ {
		field := b.fields[i]
		at := batch.Schema().FieldIndices(field.Name)
		if len(at) == 0 {
			b.columns[i].addNulls(int(batch.NumRows()))
			continue
		}
		values := batch.Column(at[0])
		if !fits(values.DataType(), field.Type) {
			return fmt.Errorf("column %s is %s, not %s", field.Name, values.DataType(), field.Type)
		}
		b.columns[i].add(values)
	}
	b.rows += int(batch.NumRows())
	return nil
}

// fits reports whether values of a type can be added to a column. Text may come run-end encoded.
func fits(values, column arrow.DataType) bool {
	if runs, ok := values.(*arrow.RunEndEncodedType); ok {
		return runs.RunEnds().ID() == arrow.INT32 && runs.Encoded().ID() == arrow.STRING && column.ID() == arrow.STRING
	}
	return values.ID() == column.ID()
}

// Rows counts the rows held.
func (b *Builder) Rows() int { return b.rows }

// Size is roughly the memory that the rows take, in bytes.
func (b *Builder) Size() int {
	size := 0
	for _, c := range b.columns {
		size += c.size()
	}
	return size
}

// Full reports whether it is time to Seal.
func (b *Builder) Full() bool { return b.rows >= groupRows || b.Size() >= groupBytes }

// Seal encodes the rows into the spool and leaves the builder empty.
func (b *Builder) Seal(spool *Spool) (Group, error) {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	group := Group{Rows: int64(b.rows)}
	for _, c := range leavesOf(b.columns) {
		e.begin()
		if c.encode(e); e.err == nil {
			e.chunk.data, e.err = spool.write(e.out)
		}
		if e.err != nil {
			return Group{}, e.err
		}
		group.chunks = append(group.chunks, e.chunk)
	}
	return group, b.empty()
}

// Group is an encoded row group, valid while its spool is open.
type Group struct {
	Rows   int64
	chunks []chunk
}

// Bytes is the room that the group takes in a file.
func (g Group) Bytes() int64 {
	var total int64
	for _, c := range g.chunks {
		total += c.data.Size()
	}
	return total
}

// WithKey copies a group of body columns to another spool, behind key columns.
func (g Group) WithKey(key table.Key, spool *Spool) (Group, error) {
	b := &Builder{columns: []column{&textColumn{}, &dateColumn{}}, rows: int(g.Rows)}
	b.addKey(key, b.rows)
	keyed, err := b.Seal(spool)
	if err != nil {
		return Group{}, err
	}
	for _, c := range g.chunks {
		if c.data, err = spool.copy(c.data); err != nil {
			return Group{}, err
		}
		keyed.chunks = append(keyed.chunks, c)
	}
	return keyed, nil
}
