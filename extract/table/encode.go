package table

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Encode converts rows to a batch in the table's Body schema.
func (t Of[T]) Encode(rows []T) arrow.RecordBatch {
	values := make([]reflect.Value, len(rows))
	for i := range rows {
		values[i] = reflect.ValueOf(&rows[i]).Elem()
	}
	arrays := make([]arrow.Array, len(t.fields))
	for i, f := range t.fields {
		arrays[i] = cells{values, i, f.shape}.encode()
	}
	batch := array.NewRecordBatch(t.Body, arrays, int64(len(rows)))
	for _, a := range arrays {
		a.Release()
	}
	return batch
}

// cells are one field of some rows.
type cells struct {
	rows  []reflect.Value
	field int
	shape shape
}

func (c cells) at(row int) reflect.Value { return c.rows[row].Field(c.field) }

// encode fills the buffers of a flat column directly. Most of a run's tables
// have a few rows, and Arrow's builders take longer to set up than those to write:
// with them an ingest of job logs takes 4 to 5% more CPU time.
func (c cells) encode() arrow.Array {
	if c.shape == listShape || c.shape == mapShape {
		return c.encodeNested()
	}
	n := len(c.rows)
	valid := make([]byte, bitutil.BytesForBits(int64(n)))
	buffers := append(make([]*memory.Buffer, 0, 3), memory.NewBufferBytes(valid))
	switch c.shape {
	case textShape:
		offsets, data := c.texts(valid)
		buffers = append(buffers, memory.NewBufferBytes(arrow.GetBytes(offsets)), memory.NewBufferBytes(data))
	case flagShape:
		flags := make([]byte, len(valid))
		for row := range n {
			bitutil.SetBit(valid, row)
			bitutil.SetBitTo(flags, row, c.at(row).Bool())
		}
		buffers = append(buffers, memory.NewBufferBytes(flags))
	default:
		buffers = append(buffers, memory.NewBufferBytes(arrow.GetBytes(c.numbers(valid))))
	}
	data := array.NewData(storage[c.shape].arrow, n, buffers, nil, n-bitutil.CountSetBits(valid, 0, n), 0)
	defer data.Release()
	return array.MakeFromData(data)
}

func (c cells) texts(valid []byte) (offsets []int32, data []byte) {
	size := 0
	for row := range c.rows {
		size += c.at(row).Len()
	}
	offsets, data = make([]int32, len(c.rows)+1), make([]byte, 0, size)
	if size == 0 {
		return offsets, data
	}
	for row := range c.rows {
		if text := c.at(row).String(); text != "" {
			bitutil.SetBit(valid, row)
			data = append(data, validText(text)...)
		}
		offsets[row+1] = int32(len(data))
	}
	return offsets, data
}

// numbers returns the bits of integers, times or floats.
func (c cells) numbers(valid []byte) []int64 {
	numbers := make([]int64, len(c.rows))
	for row := range numbers {
		switch v := c.at(row); {
		case c.shape == integerShape || c.shape == optionalIntegerShape && v.Int() != 0:
			numbers[row] = v.Int()
		case c.shape == optionalIntegerShape || v.IsZero():
			continue
		case c.shape == numberShape:
			numbers[row] = int64(math.Float64bits(v.Elem().Float()))
		default:
			at, _ := reflect.TypeAssert[time.Time](v)
			numbers[row] = at.UnixMicro()
		}
		bitutil.SetBit(valid, row)
	}
	return numbers
}

func (c cells) encodeNested() arrow.Array {
	builder := array.NewBuilder(memory.DefaultAllocator, storage[c.shape].arrow)
	defer builder.Release()
	for row := range c.rows {
		v := c.at(row)
		if v.Len() == 0 {
			builder.AppendNull()
			continue
		}
		switch b := builder.(type) {
		case *array.ListBuilder:
			b.Append(true)
			for i := range v.Len() {
				b.ValueBuilder().(*array.StringBuilder).Append(validText(v.Index(i).String()))
			}
		case *array.MapBuilder:
			b.Append(true)
			entries, _ := reflect.TypeAssert[map[string]string](v)
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				b.KeyBuilder().(*array.StringBuilder).Append(validText(key))
				b.ItemBuilder().(*array.StringBuilder).Append(validText(entries[key]))
			}
		}
	}
	return builder.NewArray()
}

// One invalid byte in a Parquet file makes DuckDB fail every query that reads it.
func validText(s string) string {
	if utf8.ValidString(s) { // many times quicker than the repair's own check
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}
