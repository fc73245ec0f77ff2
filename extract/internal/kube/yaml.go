package kube

import (
	"bytes"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/lines"
)

func (d *document) readYAML(r io.Reader) error {
	s := yamlSplitter{document: d}
	report, err := lines.Read(r, lines.Options{Longest: d.file.Run.Limits.LineBytes}, func(group []lines.Line) {
		for _, l := range group {
			s.line(l.Text, l.Number)
		}
	})
	s.endDocument()
	d.backlog.finish()
	if report.Cut > 0 {
		d.file.Damaged("lines cut for their length (limits.line_bytes): %d", report.Cut)
	}
	return err
}

// yamlSplitter cuts a stream into objects by indentation, so that a list of any
// length is parsed an item at a time. It leaves out the bulky parts that give no rows.
type yamlSplitter struct {
	*document
	top, item yamlObject
	// inItems is true within a top-level "items:"; dashAt is the column of its dashes, once one is seen.
	inItems, isList bool
	dashAt          int
}

type yamlObject struct {
	text []byte
	line int64
	kind string
	// skipBelow is the indentation of the key being left out, plus one.
	skipBelow int
	indents   []int
	tooDeep   bool
}

func (s *yamlSplitter) line(text []byte, number int64) {
	content := bytes.TrimLeft(text, " ")
	indent := len(text) - len(content)
	switch {
	case indent == 0 && format.HasPrefix(text, "---"):
		s.endDocument()
	case s.inItems && format.HasPrefix(content, "- ") && (s.dashAt < 0 || indent == s.dashAt):
		s.parse(&s.item)
		s.dashAt = indent
		s.item.add(s, content[2:], number)
	case s.inItems && (len(content) == 0 || content[0] == '#' && indent <= s.dashAt):
		s.item.add(s, nil, number)
	case s.inItems && s.dashAt >= 0 && indent >= s.dashAt+2:
		s.item.add(s, text[s.dashAt+2:], number)
	case format.HasPrefix(text, "items:"):
		s.inItems, s.isList, s.dashAt = true, true, -1
	default:
		s.parse(&s.item)
		s.inItems = false
		s.top.add(s, text, number)
	}
}

func (o *yamlObject) add(s *yamlSplitter, text []byte, number int64) {
	content := bytes.TrimLeft(text, " ")
	indent := len(text) - len(content)
	if o.skipBelow > 0 && (len(content) == 0 || indent >= o.skipBelow || indent == o.skipBelow-1 && format.HasPrefix(content, "- ")) {
		return
	}
	if o.skipBelow = 0; isBulky(content, indent) {
		o.skipBelow = indent + 1
		return
	}
	if len(o.text) == 0 {
		o.line = number
	}
	if kind, found := bytes.CutPrefix(text, []byte("kind: ")); found {
		o.kind = string(bytes.Trim(kind, `"' `))
	}
	if len(content) > 0 {
		o.nest(indent, content, s.file.Run.Limits.DocumentDepth)
	}
	if len(o.text) <= s.file.Run.Limits.LineBytes {
		o.text = append(append(o.text, text...), '\n')
	}
}

func isBulky(content []byte, indent int) bool {
	switch indent {
	case 0:
		return format.HasAnyPrefix(content, "spec:", "data:", "stringData:", "binaryData:", "users:")
	case 2:
		return format.HasAnyPrefix(content, "managedFields:", "annotations:", "labels:", "ownerReferences:", "images:")
	}
	return false
}

func (o *yamlObject) nest(indent int, content []byte, deepest int) {
	for len(o.indents) > 0 && o.indents[len(o.indents)-1] >= indent {
		o.indents = o.indents[:len(o.indents)-1]
	}
	o.indents = append(o.indents, indent)
	inline := 0
	if len(content) > deepest {
		inline = bytes.Count(content, []byte("[[")) + bytes.Count(content, []byte("- -"))
		inline = 2*inline + bytes.Count(content, []byte("{")) - bytes.Count(content, []byte("}"))
	}
	o.tooDeep = o.tooDeep || len(o.indents)+inline > deepest
}

func (s *yamlSplitter) endDocument() {
	s.parse(&s.item)
	if s.isList {
		s.unused++
		s.top.text = nil
	}
	s.parse(&s.top)
	s.inItems, s.isList = false, false
}

// parse queues an object, and empties it for the next.
func (s *yamlSplitter) parse(o *yamlObject) {
	if len(bytes.TrimSpace(o.text)) > 0 {
		whole := *o
		whole.text = bytes.Clone(o.text)
		s.backlog.queue(len(o.text), func() func() { return s.parseYAML(&whole) })
	}
	*o = yamlObject{text: o.text[:0], indents: o.indents[:0]}
}

func (d *document) parseYAML(o *yamlObject) (add func()) {
	limits := d.file.Run.Limits
	switch {
	case o.tooDeep:
		return func() { d.file.Damaged("line %d: %v", o.line, format.TooDeep(limits)) }
	case o.kind != "" && !givesRows(o.kind):
		return func() {
			d.passOver(o.kind, bytes.HasPrefix(o.text, []byte("metadata:")) || format.Contains(o.text, "\nmetadata:"))
		}
	case len(o.text) > limits.LineBytes:
		return func() {
			d.file.Damaged("the object on line %d is larger than %d bytes (limits.line_bytes)", o.line, limits.LineBytes)
		}
	}
	if parsed := new(object); parseFlat(o.text, parsed) || yaml.Unmarshal(o.text, parsed) == nil {
		return func() { d.add(parsed, o.line) }
	}
	return func() { d.file.Damaged("the object on line %d is cut off or is invalid YAML", o.line) }
}
