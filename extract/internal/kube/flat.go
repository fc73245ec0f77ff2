package kube

import (
	"bytes"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// parseFlat reads an event as kubectl prints most of them: two levels of keys
// with plain or simply quoted values. It leaves all else to the YAML library by
// returning false. With that alone, an ingest of a real must-gather takes 70% more CPU time.
func parseFlat(text []byte, into *object) bool {
	var (
		o      object
		parent []byte
		// plain is the field that a deeper line would continue.
		plain       *string
		plainIndent int
		discard     string
	)
	for len(text) > 0 {
		line, rest, _ := bytes.Cut(text, []byte("\n"))
		entry := text
		text = rest
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		content = bytes.TrimSpace(content)
		if plain != nil && indent > plainIndent && len(content) > 0 && isPlain(content) {
			*plain += " " + string(content)
			continue
		}
		key, raw, _ := bytes.Cut(content, []byte(": "))
		value, isSimple := simpleValue(raw)
		switch {
		case indent == 0 && raw == nil && format.HasSuffix(key, ":"):
			parent, plain = key[:len(key)-1], nil
			continue
		case indent == 0 && !isSimple && (string(key) == "message" || string(key) == "note"):
			// One real message in four is quoted over several lines, or is a block. The library reads that entry alone.
			parent, plain, text = nil, nil, afterIndented(rest)
			if yaml.Unmarshal(entry[:len(entry)-len(text)], &o) != nil {
				return false
			}
			continue
		case !isSimple || !isPlain(key) || indent != 0 && (indent != 2 || parent == nil):
			return false
		case indent == 0:
			parent = nil
		}
		field, number := o.field(parent, key)
		if field == nil {
			field = &discard
		}
		if number != nil {
			*number, _ = strconv.ParseInt(value, 10, 64)
		}
		if *field, plain = value, nil; value != "" && isPlain(raw) {
			plain, plainIndent = field, indent
		}
	}
	if o.Kind == "Event" {
		*into = o
	}
	return o.Kind == "Event"
}

// afterIndented passes over the lines that are indented or empty.
func afterIndented(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\n') {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return text
}

func isPlain(text []byte) bool {
	return len(text) > 0 && bytes.IndexByte([]byte(`"'{}[]|>&*!%@#-?,`+"`"), text[0]) < 0 &&
		!format.Contains(text, " #") && !format.Contains(text, ": ") && !format.HasSuffix(text, ":")
}

func simpleValue(raw []byte) (value string, ok bool) {
	switch {
	case string(raw) == "null" || string(raw) == "{}" || string(raw) == "~":
		return "", true
	case isPlain(raw):
		return string(raw), true
	case len(raw) >= 2 && (raw[0] == '"' || raw[0] == '\'') && bytes.IndexByte(raw[1:], raw[0]) == len(raw)-2 && bytes.IndexByte(raw, '\\') < 0:
		return string(raw[1 : len(raw)-1]), true
	}
	return "", false
}

// field returns where the value of a key goes, if anywhere.
func (o *object) field(parent, key []byte) (text *string, number *int64) {
	switch string(parent) {
	case "":
		return o.topField(key)
	case "involvedObject":
		return o.Involved.field(key), nil
	case "regarding":
		return o.Regarding.field(key), nil
	}
	switch string(parent) + "." + string(key) {
	case "metadata.name":
		return &o.Metadata.Name, nil
	case "metadata.namespace":
		return &o.Metadata.Namespace, nil
	case "metadata.uid":
		return &o.Metadata.UID, nil
	case "source.component":
		return &o.Source.Component, nil
	case "deprecatedSource.component":
		return &o.OldSource.Component, nil
	case "series.lastObservedTime":
		return &o.Series.Last, nil
	case "series.count":
		return nil, &o.Series.Count
	}
	return nil, nil
}

func (r *reference) field(key []byte) *string {
	switch string(key) {
	case "kind":
		return &r.Kind
	case "name":
		return &r.Name
	case "namespace":
		return &r.Namespace
	}
	return nil
}

func (o *object) topField(key []byte) (text *string, number *int64) {
	switch string(key) {
	case "kind":
		text = &o.Kind
	case "type":
		text = &o.Type
	case "reason":
		text = &o.Reason
	case "message":
		text = &o.Message
	case "note":
		text = &o.Note
	case "eventTime":
		text = &o.EventTime
	case "firstTimestamp":
		text = &o.First
	case "lastTimestamp":
		text = &o.Last
	case "deprecatedFirstTimestamp":
		text = &o.OldFirst
	case "deprecatedLastTimestamp":
		text = &o.OldLast
	case "reportingComponent":
		text = &o.Reporter
	case "reportingController":
		text = &o.Controller
	case "count":
		number = &o.Count
	case "deprecatedCount":
		number = &o.OldCount
	}
	return text, number
}
