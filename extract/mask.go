package extract

import (
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flakehouse/flakehouse/extract/internal/lines"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/redact"
)

// madeSafe are the columns that hold a hash, or text that was masked as it was read.
var madeSafe = []string{"signature", "pattern", "sample", "excerpt"}

// safeText makes text fit for a row: valid UTF-8, with no secret and no escape sequence.
func safeText(text string) string {
	if strings.ContainsAny(text, "\x1b\r\x00") {
		text = string(lines.Clean([]byte(text)))
	}
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	return redact.String(text)
}

// maskRows covers every text column of every table, so that a new one cannot be forgotten. Events are masked as they stream.
func maskRows(rows *table.Rows) {
	run := []table.Run{rows.Run}
	maskTable(reflect.ValueOf(run))
	rows.Run = run[0]
	for name, value := range rows.Run.Labels {
		rows.Run.Labels[name] = safeText(value)
	}
	all := reflect.ValueOf(rows).Elem()
	for i := range all.NumField() {
		if field := all.Field(i); field.Kind() == reflect.Slice && field.Len() > 0 {
			maskTable(field)
		}
	}
}

// textColumns holds, for each type of row, the fields to mask. A column of a named type holds one of our own constants.
var textColumns = func() map[reflect.Type][]int {
	columns := map[reflect.Type][]int{}
	for field := range reflect.TypeFor[table.Rows]().Fields() {
		row := field.Type
		if row.Kind() == reflect.Slice {
			row = row.Elem()
		}
		for column := range row.Fields() {
			if column.Type == reflect.TypeFor[string]() && !slices.Contains(madeSafe, column.Tag.Get("col")) {
				columns[row] = append(columns[row], column.Index[0])
			}
		}
	}
	return columns
}()

// maskTable masks a slice of rows.
func maskTable(rows reflect.Value) {
	for _, column := range textColumns[rows.Type().Elem()] {
		var raw, masked string // most columns repeat the row above
		for i := range rows.Len() {
			cell := rows.Index(i).Field(column)
			if text := cell.String(); text != raw {
				raw, masked = text, safeText(text)
			}
			if masked != raw {
				cell.SetString(masked)
			}
		}
	}
}
