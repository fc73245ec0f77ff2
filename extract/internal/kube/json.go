package kube

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/jsondoc"
)

// readJSON reads objects, lists and arrays of objects, one after another. A list's items stream.
func (d *document) readJSON(r io.Reader) error {
	err := d.readJSONFrom(r, 0)
	d.backlog.finish()
	return err
}

// readJSONFrom reads a document that has that many lines of the file before it.
func (d *document) readJSONFrom(r io.Reader, linesBefore int64) error {
	j := jsonReader{document: d, decoder: jsondoc.NewDecoder(r, d.file.Run.Limits), linesBefore: linesBefore}
	for {
		var err error
		switch j.decoder.PeekKind() {
		case '{':
			err = j.topObject()
		case '[':
			err = j.decoder.Elements(j.item)
		default:
			if err = j.decoder.SkipValue(); errors.Is(err, io.EOF) {
				return nil
			}
		}
		if err != nil {
			return j.decoder.Explain(err)
		}
	}
}

type jsonReader struct {
	*document
	decoder     *jsondoc.Decoder
	linesBefore int64
	listKind    string
}

func (j *jsonReader) item() error {
	line := j.linesBefore + j.decoder.Line()
	value, err := j.decoder.ReadValue()
	if err == nil {
		j.parse(value, j.listKind, line)
	}
	return err
}

func (j *jsonReader) parse(value []byte, kind string, line int64) {
	value = bytes.Clone(value)
	j.backlog.queue(len(value), func() func() { return j.parseJSON(value, kind, line) })
}

func (d *document) parseJSON(value []byte, kind string, line int64) (add func()) {
	o := object{Kind: kind}
	if err := jsondoc.Unmarshal(value, &o); err == nil {
		return func() { d.add(&o, line) }
	}
	// Other kinds use the same field names for other things.
	var named struct {
		Kind     string    `json:"kind"`
		Metadata *struct{} `json:"metadata"`
	}
	_ = jsondoc.Unmarshal(value, &named)
	return func() {
		if givesRows(named.Kind) {
			d.file.Damaged("the %s on line %d has a field of the wrong type", named.Kind, line)
		}
		d.passOver(named.Kind, named.Metadata != nil)
	}
}

// topObject streams "items", and gathers the other members in case it is a single object.
func (j *jsonReader) topObject() error {
	d := j.decoder
	line, members, isList := j.linesBefore+d.Line(), []byte("{"), false
	j.listKind = ""
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	for d.PeekKind() != '}' {
		token, err := d.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		if name == "items" {
			isList, err = true, d.Elements(j.item)
		} else if members, err = j.member(name, members); len(members) > j.file.Run.Limits.LineBytes {
			members = members[:1]
		}
		if err != nil {
			return err
		}
	}
	if isList {
		j.unused++
	} else {
		j.parse(append(members[:max(1, len(members)-1)], '}'), "", line)
	}
	_, err := d.ReadToken()
	return err
}

func (j *jsonReader) member(name string, members []byte) ([]byte, error) {
	value, err := j.decoder.ReadValue()
	if name == "kind" {
		j.listKind = strings.TrimSuffix(strings.Trim(string(value), `"`), "List")
	}
	return append(append(append(strconv.AppendQuote(members, name), ':'), value...), ','), err
}
