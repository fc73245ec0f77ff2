package kube

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// Rows are read by their shape, not by the header's columns: a pasted table has
// often lost its padding, and one that went through grep its header.
const (
	age = `(?:(?:\d+[smhdy])+|<unknown>|<invalid>)`
	// An age with "(x5 over 10m)", from "kubectl events" and describe.
	repeatedAge   = `(?P<last>` + age + `)(?: \(x(?P<count>\d+) over (?P<first>` + age + `)\))?`
	namespace     = `(?:(?P<namespace>[a-z][a-z0-9-]*)\s+)?`
	typeAndReason = `(?P<type>Normal|Warning)\s+(?P<reason>\S+)\s+`

	eventRowStart = age + `(?: \(x\d+ over \w+\))? +(?:` + age + ` +\d+ +\S+ +[A-Z]\w+ +(?:\S+ +)?)?(?:Normal|Warning) +[A-Z]`
)

var (
	// LAST SEEN  TYPE  REASON  OBJECT  MESSAGE, where the object may be a bare kind.
	currentRow = regexp.MustCompile(`^\s*` + namespace + repeatedAge + `\s+` + typeAndReason + `(?P<kind>[^\s/]+)(?:/(?P<name>\S+))?\s*(?P<message>.*)$`)
	// LAST SEEN  FIRST SEEN  COUNT  NAME  KIND  SUBOBJECT  TYPE  REASON  SOURCE  MESSAGE
	oldRow = regexp.MustCompile(`^\s*` + namespace + `(?P<last>` + age + `)\s+(?P<first>` + age + `)\s+(?P<count>\d+)\s+(?P<id>\S+)\s+(?P<kind>[A-Z]\w+)\s+(?:\S+\{\S*\}\s+|implicitly required container \S+\s+)?` +
		`(?:` + typeAndReason + `|(?P<bare>[A-Z]\w+)\s+)(?P<source>\{[^}]*\}|[^\s,]+)(?:, \S+)?\s*(?P<message>.*)$`)
	// Type  Reason  Age  From  Message
	describedRow = regexp.MustCompile(`^\s*` + typeAndReason + repeatedAge + `\s+(?P<source>[^\s,]+)(?:, \S+)?\s*(?P<message>.*)$`)
	// -o wide wraps the message in SUBOBJECT and SOURCE, and FIRST SEEN, COUNT and NAME.
	wideMessage = regexp.MustCompile(`^(?:spec\.\S+\s+)?(?:(?P<source>[a-z][^\s,]*)(?:, \S+)?\s+)?(?P<message>.*?)\s+(?P<first>` + age + `)\s+(?P<count>\d+)\s+(?P<id>\S+\.[0-9a-f]{16})$`)
)

type eventTable struct {
	// number tells this table from others, and is 0 before the first.
	number int
	// old is true under the header of Kubernetes 1.11 and before, whose oldest rows have no type.
	old, swapped bool
	// described is the object that a "describe" is about.
	described reference
}

var inName = format.NewFirstBytes("abcdefghijklmnopqrstuvwxyz0123456789./-")

// mayBeRow reports whether text starts as the row of an event or a pod does: with at most two names, and then an age or a count.
func mayBeRow(text []byte) bool {
	for names := 0; names <= 2 && len(text) > 0; names++ {
		if format.IsDigit(text[0]) || text[0] == '<' {
			return true
		}
		end := 0
		for end < len(text) && inName[text[end]] {
			end++
		}
		if end == 0 || !format.Indented(text[end:]) {
			return false
		}
		text = format.Unindent(text[end:])
	}
	return false
}

// hasType reports whether a row has the type of an event.
func hasType(text []byte) bool {
	const typeWithin = 400
	text = text[:min(len(text), typeWithin)]
	return hasCell(text, "Normal") || hasCell(text, "Warning")
}

// hasCell reports whether the word stands by itself, as it does not in a compiler's "Warning: " or "DeprecationWarning".
func hasCell(text []byte, word string) bool {
	for from := 0; ; {
		at := bytes.Index(text[from:], []byte(word))
		if at < 0 {
			return false
		}
		at += from
		if from = at + len(word); (at == 0 || text[at-1] <= ' ') && format.Indented(text[from:]) {
			return true
		}
	}
}

func (t *eventTable) line(l *format.Line, text []byte, isRow bool) bool {
	if t.header(l, text) {
		return true
	}
	if !isRow && !format.HasPrefix(text, "Normal") && !format.HasPrefix(text, "Warning") {
		t.old = false
		return false
	}
	if !t.old && !hasType(text) {
		return false
	}
	for _, form := range []*regexp.Regexp{currentRow, oldRow, describedRow} {
		if m := form.FindSubmatch(l.Text); m != nil {
			t.add(l, cells{form, m})
			return true
		}
	}
	t.old = false
	return false
}

func (t *eventTable) header(l *format.Line, text []byte) bool {
	switch {
	case len(text) == 0 || text[0] < 'E' || text[0] > 'N':
		return false
	case format.HasPrefix(text, "Name:") && !format.Indented(l.Text):
		t.described = reference{Name: string(bytes.TrimSpace(text[len("Name:"):]))}
	case format.HasPrefix(text, "Namespace:") && !format.Indented(l.Text):
		t.described.Namespace = string(bytes.TrimSpace(text[len("Namespace:"):]))
	case format.HasAnyPrefix(text, "Node:", "Init Containers:") && !format.Indented(l.Text):
		t.described.Kind = "pod"
	case string(text) == "Events:":
		t.start(l)
	case format.HasAnyPrefix(text, "LAST", "FIRSTSEEN", "NAMESPACE") && format.Contains(text, "SEEN") && format.Contains(text, "REASON"):
		t.start(l)
		first, last := bytes.Index(text, []byte("FIRST")), bytes.Index(text, []byte("LAST"))
		t.old, t.swapped = format.Contains(text, "KIND") && first >= 0, first >= 0 && first < last
		return true
	}
	return false
}

func (t *eventTable) start(l *format.Line) {
	c := format.State[cluster](l.File.Run)
	c.tables++
	*t = eventTable{number: c.tables, described: t.described}
}

type cells struct {
	form  *regexp.Regexp
	match [][]byte
}

func (c cells) get(name string) string {
	if at := slices.Index(c.form.SubexpNames(), name); at >= 0 {
		return string(c.match[at])
	}
	return ""
}

func (t *eventTable) add(l *format.Line, row cells) {
	if t.number == 0 {
		t.start(l)
	}
	e := &event{
		table: t.number, Line: l.Number, happening: &happening{Type: row.get("type"), Reason: row.get("reason") + row.get("bare")},
		subject: &subject{Namespace: row.get("namespace"), Kind: strings.ToLower(row.get("kind")), Name: row.get("name")},
	}
	if row.form == describedRow {
		e.Kind, e.Name, e.Namespace = t.described.Kind, t.described.Name, t.described.Namespace
	}
	last := row.get("last")
	if wide := wideMessage.FindSubmatch([]byte(row.get("message"))); wide != nil && row.form == currentRow {
		row = cells{wideMessage, wide}
	}
	first := row.get("first")
	if t.swapped {
		first, last = last, first
	}
	e.age, e.firstAge = ageOf(last), ageOf(first)
	count, _ := strconv.ParseInt(row.get("count"), 10, 64)
	e.Occurrences, e.Message, e.Component = max(count, 1), row.get("message"), strings.Trim(row.get("source"), "{ }")
	if id := row.get("id"); id != "" {
		e.nameFrom(id)
	}
	addEvent(l.File, e)
}

// nameFrom reads an event's own name: its object's, and by convention the time of its creation in hexadecimal nanoseconds.
func (e *event) nameFrom(id string) {
	name := id
	if dot := strings.LastIndexByte(id, '.'); dot > 0 && len(id)-dot == 17 {
		if nanos, err := strconv.ParseInt(id[dot+1:], 16, 64); err == nil {
			name = id[:dot]
			if at := time.Unix(0, nanos).UTC(); at.Year() >= 2014 && at.Year() < 2100 {
				e.first = at.Truncate(time.Second).UnixMicro()
			}
		}
	}
	if e.Name == "" {
		e.Name = name
	}
}

// tableAge is how long before the table was printed something happened. Ages
// are cut to whole units, so it may have been up to slack earlier.
type tableAge struct{ ago, slack time.Duration }

func ageOf(text string) (a tableAge) {
	const day = 24 * time.Hour
	var n time.Duration
	for _, c := range text {
		if c >= '0' && c <= '9' {
			n = n*10 + time.Duration(c-'0')
			continue
		}
		unit := strings.IndexRune("smhdy", c)
		if unit < 0 {
			return tableAge{}
		}
		a.slack = [...]time.Duration{time.Second, time.Minute, time.Hour, day, 365 * day}[unit]
		a.ago, n = a.ago+n*a.slack, 0
	}
	return a
}
