package table

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Decode reads rows, and the key of each, from a batch. Columns are found by
// name, and one that the batch lacks leaves its field zero.
func (t Of[T]) Decode(batch arrow.RecordBatch) ([]Key, []T, error) {
	keys, err := decode[Key](keyFields, batch)
	if err != nil {
		return nil, nil, fmt.Errorf("table %s: %w", t.Name, err)
	}
	rows, err := decode[T](t.fields, batch)
	if err != nil {
		return nil, nil, fmt.Errorf("table %s: %w", t.Name, err)
	}
	return keys, rows, nil
}

func decode[T any](fields []field, batch arrow.RecordBatch) ([]T, error) {
	rows := make([]T, batch.NumRows())
	values := reflect.ValueOf(rows)
	for i, f := range fields {
		at := batch.Schema().FieldIndices(f.Name)
		if len(at) == 0 {
			continue
		}
		column := batch.Column(at[0])
		if column.DataType().ID() != storage[f.shape].arrow.ID() {
			return nil, fmt.Errorf("column %s is %s, not %s", f.Name, column.DataType(), f.SQLType)
		}
		for row := range rows {
			if column.IsValid(row) {
				decodeValue(values.Index(row).Field(i), column, row)
			}
		}
	}
	return rows, nil
}

func decodeValue(v reflect.Value, column arrow.Array, row int) {
	switch c := column.(type) {
	case *array.String:
		v.SetString(strings.Clone(c.Value(row)))
	case *array.Int64:
		v.SetInt(c.Value(row))
	case *array.Boolean:
		v.SetBool(c.Value(row))
	case *array.Float64:
		v.Set(reflect.ValueOf(new(c.Value(row))))
	case *array.Timestamp:
		v.Set(reflect.ValueOf(c.Value(row).ToTime(c.DataType().(*arrow.TimestampType).Unit)))
	case *array.Date32:
		v.Set(reflect.ValueOf(c.Value(row).ToTime()))
	case *array.List:
		var items []string
		for from, to := c.ValueOffsets(row); from < to; from++ {
			items = append(items, strings.Clone(c.ListValues().ValueStr(int(from))))
		}
		v.Set(reflect.ValueOf(items))
	case *array.Map:
		entries := map[string]string{}
		for from, to := c.ValueOffsets(row); from < to; from++ {
			entries[strings.Clone(c.Keys().ValueStr(int(from)))] = strings.Clone(c.Items().ValueStr(int(from)))
		}
		v.Set(reflect.ValueOf(entries))
	}
}
