package queries

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/duckdb/duckdb-go/v2"
)

// text renders a value for a table or a CSV cell. NULL is empty.
func (t *valueType) text(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	case float32:
		return floatText(float64(v), 32)
	case float64:
		return floatText(v, 64)
	case time.Time:
		return v.Format(t.timeLayout())
	case []byte:
		return t.bytesText(v)
	case duckdb.Interval:
		return intervalText(v)
	case duckdb.Union:
		return t.child(slices.Index(t.fields, v.Tag)).text(v.Value)
	case []any, map[string]any, duckdb.OrderedMap:
		return string(t.appendJSON(nil, v))
	}
	return fmt.Sprint(value)
}

func (t *valueType) appendJSON(b []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(b, "null"...)
	case bool:
		return strconv.AppendBool(b, v)
	case duckdb.Union:
		return t.child(slices.Index(t.fields, v.Tag)).appendJSON(b, v.Value)
	case []any:
		return t.appendList(b, v)
	case map[string]any:
		return t.appendStruct(b, v)
	case duckdb.OrderedMap:
		return t.appendMap(b, v)
	}
	text := t.text(value)
	_, isFloat := value.(float64) // inside a JSON value it has no type of its own
	// JSON has no NaN or Infinity, so those become strings.
	if (t.isNumeric() || isFloat) && text != "NaN" && !strings.HasSuffix(text, "Inf") {
		return append(b, text...)
	}
	return appendJSONString(b, text)
}

func (t *valueType) appendList(b []byte, items []any) []byte {
	b = append(b, '[')
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		b = t.child(0).appendJSON(b, item)
	}
	return append(b, ']')
}

func (t *valueType) appendStruct(b []byte, members map[string]any) []byte {
	names := t.fields
	if len(names) != len(members) {
		names = slices.Sorted(maps.Keys(members))
	}
	b = append(b, '{')
	for i, name := range names {
		b = t.child(i).appendJSON(appendKey(b, i, name), members[name])
	}
	return append(b, '}')
}

func (t *valueType) appendMap(b []byte, entries duckdb.OrderedMap) []byte {
	values := entries.Values()
	b = append(b, '{')
	for i, key := range entries.Keys() {
		b = t.child(1).appendJSON(appendKey(b, i, t.child(0).text(key)), values[i])
	}
	return append(b, '}')
}

func appendKey(b []byte, position int, key string) []byte {
	if position > 0 {
		b = append(b, ',')
	}
	return append(appendJSONString(b, key), ':')
}

// appendJSONString also escapes the controls that JSON allows but a terminal obeys.
func appendJSONString(b []byte, text string) []byte {
	b = append(b, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case r < ' ' || 0x7f <= r && r < 0xa0:
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}

func floatText(f float64, bits int) string {
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(f, 'e', -1, bits)
	}
	return strconv.FormatFloat(f, 'f', -1, bits)
}

func (t *valueType) timeLayout() string {
	switch t.name {
	case "DATE":
		return time.DateOnly
	case "TIME":
		return "15:04:05.999999"
	case "TIMETZ":
		return "15:04:05.999999Z07:00"
	}
	return time.RFC3339Nano
}

func (t *valueType) bytesText(b []byte) string {
	if t.name == "UUID" && len(b) == 16 {
		return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	}
	var text strings.Builder
	for _, c := range b {
		if c < ' ' || c > '~' || c == '\\' {
			fmt.Fprintf(&text, `\x%02X`, c)
		} else {
			text.WriteByte(c)
		}
	}
	return text.String()
}

func intervalText(v duckdb.Interval) string {
	var parts []string
	if v.Months != 0 {
		parts = append(parts, fmt.Sprintf("%d months", v.Months))
	}
	if v.Days != 0 {
		parts = append(parts, fmt.Sprintf("%d days", v.Days))
	}
	if v.Micros != 0 || parts == nil {
		sign, micros := "", v.Micros
		if micros < 0 {
			sign, micros = "-", -micros
		}
		const microsPerHour = 3600e6
		rest := time.UnixMicro(micros % microsPerHour).UTC().Format("04:05.999999")
		parts = append(parts, fmt.Sprintf("%s%02d:%s", sign, micros/microsPerHour, rest))
	}
	return strings.Join(parts, " ")
}
