package table

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Encode converts rows to a batch in the table's Body schema.
func (t Of[T]) Encode(rows []T) arrow.RecordBatch {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, t.Body)
	defer builder.Release()
	builder.Reserve(len(rows))
	values := reflect.ValueOf(rows)
	for i, f := range t.fields {
		column := builder.Field(i)
		if text, ok := column.(*array.StringBuilder); ok {
			size := 0
			for row := range rows {
				size += values.Index(row).Field(i).Len()
			}
			text.ReserveData(size)
		}
		for row := range rows {
			f.shape.encode(column, values.Index(row).Field(i))
		}
	}
	return builder.NewRecordBatch()
}

func (s shape) encode(column array.Builder, v reflect.Value) {
	if s != integerShape && s != flagShape && v.IsZero() || (s == listShape || s == mapShape) && v.Len() == 0 {
		column.AppendNull()
		return
	}
	switch b := column.(type) {
	case *array.StringBuilder:
		b.Append(validText(v.String()))
	case *array.Int64Builder:
		b.Append(v.Int())
	case *array.BooleanBuilder:
		b.Append(v.Bool())
	case *array.Float64Builder:
		b.Append(v.Elem().Float())
	case *array.TimestampBuilder:
		at, _ := reflect.TypeAssert[time.Time](v)
		b.Append(arrow.Timestamp(at.UnixMicro()))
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

// One invalid byte in a Parquet file makes DuckDB fail every query that reads it.
func validText(s string) string {
	if utf8.ValidString(s) { // many times quicker than the repair's own check
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}
