// Package kube reads the state of a cluster: events, cluster operators, pods and
// nodes, as JSON, YAML, kubectl's tables and must-gather's summary.
package kube

import (
	"bytes"
	"io"
	"slices"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/jsondoc"
	"github.com/flakehouse/flakehouse/extract/internal/structured"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format reads whole documents, and watches logs for tables and for documents within them.
var Format = format.Format{
	Name:    "kubernetes",
	Version: 2,
	Wants:   wants,
	Claims:  func(f *format.File) bool { return isJSON(f.Head) || isYAML(f.Head) },
	Read:    read,
	Breaks: format.Breaks{Start: []string{
		eventRowStart, podRowStart, `(?:NAMESPACE +)?(?:LAST ?SEEN|NAME +(?:READY|VERSION)) `,
		`clusteroperator/\S+ is `, `Cluster(?:Version|Operators|ID): `,
	}},
	Watch:  func(f *format.File) format.Watcher { return &watcher{file: f} },
	Cues:   cues,
	Finish: finish,
}

// cluster is all that the files of a run say about its cluster.
type cluster struct {
	events     []*event
	subjects   pool[subject]
	happenings pool[happening]
	conditions []Condition
	pods       []pod
	// tables counts the event tables met; rows of one table are never copies of each other.
	tables int
}

func isJSON(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	first = bytes.TrimSpace(first)
	// A log of JSON lines that lost its newlines starts with a record too.
	record, _, collapsed := bytes.Cut(first, []byte(`} {"`))
	if collapsed {
		first = first[:len(record)+1]
	}
	return jsondoc.Starts(head) && !structured.IsJSONLine(first) && !isLog(head)
}

// isLog reports whether a file that starts with JSON goes on as a log: with text, or with an object a line that is no resource.
func isLog(head []byte) bool {
	values, rest := jsondoc.Leading(head)
	if len(values) == 0 || slices.ContainsFunc(values, holdsSecrets) {
		return false
	}
	isResource := func(value []byte) bool {
		return format.Contains(value, `"metadata"`) || format.Contains(value, `"items"`)
	}
	isLine := func(value []byte) bool { return value[0] == '{' && bytes.IndexByte(value, '\n') < 0 }
	switch rest = bytes.TrimSpace(rest); {
	case len(rest) == 0 || rest[0] == '{' || jsondoc.Starts(rest):
		return len(values) > 1 && isLine(values[0]) && !slices.ContainsFunc(values, isResource)
	case isResource(values[0]):
		// A log's watcher reads a resource of many lines too, but not one of a single line.
		return !isLine(values[0]) && values[0][0] == '{'
	}
	return true
}

func holdsSecrets(value []byte) bool {
	return format.Contains(value, `"Secret`) || format.Contains(value, `"auths"`) || format.Contains(value, `"clusters"`) && format.Contains(value, `"users"`)
}

// isYAML recognises a manifest or a list of them, whose first key may come after comments and a document mark.
func isYAML(head []byte) bool {
	for line := range bytes.Lines(head) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' && string(line) != "---" {
			return startsManifest(line)
		}
	}
	return false
}

func startsManifest(line []byte) bool {
	return format.HasAnyPrefix(line, "apiVersion: ", "kind: ") || string(line) == "items:" || string(line) == "metadata:" || string(line) == "clusters:"
}

func read(f *format.File, r io.Reader) error {
	d := &document{file: f, backlog: new(backlog)}
	var err error
	if isJSON(f.Head) {
		err = d.readJSON(r)
	} else {
		err = d.readYAML(r)
	}
	switch {
	case d.secrets > 0 && d.used == 0:
		f.Refuse("never read: it is a kubeconfig or holds Secret manifests")
		return nil
	case d.used == 0 && d.unused == 0 && err == nil && f.Status == table.Parsed:
		f.Format, f.Status, f.Problem = "", table.Unrecognized, "it is JSON or YAML of no known kind"
	case d.used == 0 && d.unused > 0:
		f.Remark("it holds no events, operators, pods or nodes")
	case f.Kind == table.KindOther:
		f.Kind = table.KindResources
	}
	return err
}

func finish(run *format.Run) {
	c := format.State[cluster](run)
	finishOperators(run, c.conditions)
	pods := finishPods(run, c.pods)
	finishEvents(run, c.events, pods)
	*c = cluster{} // the rows are copies, and outlive this by the time that it takes to write them
}

// watcher finds tables and documents among the lines of a log.
type watcher struct {
	file      *format.File
	events    eventTable
	operators operatorTable
	embedded  embedded
}

var cues = format.Cues{
	Starts: []string{
		"{", "apiVersion: ", "kind: ", "Name:", "Namespace:", "Node:", "Init Containers:", "Events:",
		"LAST", "FIRSTSEEN", "NAME", "Normal", "Warning", "clusteroperator/",
	},
	Match: func(_ *format.Run, text []byte) bool {
		row := format.Unindent(text)
		return mayBeRow(row) && (hasType(row) || hasFraction(text))
	},
}

func (w *watcher) Line(l *format.Line) {
	if l.Opened || l.Continues || l.Format == format.Journal {
		w.End()
		return
	}
	if len(l.Text) == 0 {
		w.operators = operatorTable{}
		return
	}
	text := format.Unindent(l.Text)
	if isRow := mayBeRow(text); w.embedded.line(l) || w.events.line(l, text, isRow) || isRow && podLine(l) || w.operators.line(l) || summaryLine(l, text) {
		l.Format, l.Known = "kubernetes", true
	}
}

func (w *watcher) Idle() bool {
	return !w.embedded.open() && !w.events.old && w.operators.columns == nil
}

func (w *watcher) End() {
	if w.embedded.open() {
		w.embedded.end(w.file)
	}
}
