// Package terraform times resources and collects errors, from 0.11 to 1.x, alone or inside an installer's log.
package terraform

import (
	"bytes"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

const name = "terraform"

// Format gives a span for each resource that Terraform acts on.
var Format = format.Format{
	Name:    name,
	Version: 3,
	Wants: func(p format.Path) format.Want {
		return format.WantIf(p.Ext == ".log" && strings.Contains(p.Base, "terraform"), table.KindOther)
	},
	Breaks: format.Breaks{
		Header: []string{`│`},
		Start: []string{
			`[\w-]+\.(?:[\w.\[\]-]|\["[^"]{0,200}"\])+: (?:(?:Still )?[CcMmDdRr][a-z]+ing\.\.\.|\w+ complete after)`, `(?:Apply|Destroy) complete!`, `╷`, `╵`,
		},
	},
	Watch: func(f *format.File) format.Watcher { return &watcher{file: f} },
	Cues: format.Cues{
		Starts: slices.Concat([]string{"│", "╷", "╵", "Error: ", "Error applying plan", "Warning: "}, endings, beginnings),
		Match: func(_ *format.Run, text []byte) bool {
			_, news := splitAddress(text)
			return mayBeAction(news) || format.HasSuffix(text, " occurred:")
		},
	},
}

type watcher struct {
	file *format.File
	// seen is true once the log has shown Terraform at work; until then "Error: " is anyone's.
	seen bool
	// standalone is true where Terraform ran by itself, so that its outcome is the run's.
	standalone bool
	result     table.Result
	resultLine int64
	spans      []table.Span
	running    map[string]int
	diagnostic diagnostic
}

func (w *watcher) Line(l *format.Line) {
	if l.Format == format.Klog || l.Format == format.Journal || l.Format == format.JSONLog || l.Continues {
		return
	}
	if w.diagnosticLine(l) || w.resourceLine(l) || w.summaryLine(l) {
		w.seen = true
		if l.Format != format.Installer {
			w.standalone = true
		}
		if l.Plain() {
			l.Format = name
		}
	}
}

func (w *watcher) Idle() bool {
	return !w.diagnostic.open && !w.diagnostic.framed && !w.diagnostic.listing
}

var actions = []struct{ detail, start, progress, end string }{
	{"create", "Creating...", "Still creating...", "Creation complete"},
	{"modify", "Modifying...", "Still modifying...", "Modifications complete"},
	{"destroy", "Destroying...", "Still destroying...", "Destruction complete"},
	{"read", "Reading...", "Still reading...", "Read complete"},
}

func (w *watcher) resourceLine(l *format.Line) bool {
	address, news := splitAddress(l.Text)
	if !mayBeAction(news) {
		return false
	}
	for _, action := range actions {
		switch {
		case format.HasPrefix(news, action.start):
			w.again()
			w.start(l, string(address), action.detail)
		case format.HasPrefix(news, action.progress):
			w.find(l, string(address), action.detail).DurationS = elapsed(news)
		case format.HasPrefix(news, action.end):
			w.complete(l, string(address), action.detail, news[len(action.end):])
		default:
			continue
		}
		l.Known = true
		return true
	}
	return false
}

func mayBeAction(news []byte) bool {
	return len(news) >= len("Reading...") && news[0] >= 'C' && news[0] <= 'S'
}

// splitAddress splits `module.a.aws_vpc.b["any: text"]: news`.
func splitAddress(text []byte) (address, news []byte) {
	const longestAddress = 400
	dotted, quoted := false, false
	for i, b := range text[:min(len(text), longestAddress)] {
		switch {
		case b == '"':
			quoted = !quoted
		case quoted:
		case b == '.':
			dotted = true
		case b == ':' && dotted && i+1 < len(text) && text[i+1] == ' ':
			return text[:i], text[i+2:]
		case b == ' ' || b == ':':
			return nil, nil
		}
	}
	return nil, nil
}

// again starts a new apply after one that ended, whose errors then no longer count.
func (w *watcher) again() {
	if w.result != "" && w.standalone {
		w.file.Recover()
	}
	if w.result != "" {
		w.settle()
	}
	w.result = ""
}

func (w *watcher) start(l *format.Line, address, detail string) *table.Span {
	const mostHeld = 10_000
	if len(w.spans) == mostHeld {
		w.addSpans()
	}
	if w.running == nil {
		w.running = map[string]int{}
	}
	w.running[detail+address] = len(w.spans)
	w.spans = append(w.spans, table.Span{
		Kind: table.SpanTerraform, Name: address, Detail: detail, StartedAt: format.Time(l.Time), Outcome: table.OutcomeUnknown, Line: l.Number,
	})
	w.file.Run.SawProvider(providerOf(address))
	return &w.spans[len(w.spans)-1]
}

// find returns the span under way, or starts one whose first line is not in the log.
func (w *watcher) find(l *format.Line, address, detail string) *table.Span {
	if at, found := w.running[detail+address]; found {
		return &w.spans[at]
	}
	span := w.start(l, address, detail)
	span.StartedAt = format.Time(0)
	return span
}

func (w *watcher) complete(l *format.Line, address, detail string, rest []byte) {
	span := w.find(l, address, detail)
	duration, _ := format.Word(bytes.TrimPrefix(rest, []byte(" after ")))
	span.Outcome, span.DurationS = table.OutcomeSuccess, format.Seconds(string(duration))
	delete(w.running, detail+address)
}

// elapsed reads "[1m0s elapsed]" and "(ID: x, 10s elapsed)".
func elapsed(news []byte) *float64 {
	before, _, _ := bytes.Cut(news, []byte(" elapsed"))
	return format.Seconds(string(before[bytes.LastIndexAny(before, "[( ")+1:]))
}

// providerOf returns "aws" for module.vpc.aws_subnet.a[0].
func providerOf(address string) string {
	parts := strings.Split(address, ".")
	for len(parts) > 2 && parts[0] == "module" {
		parts = parts[2:]
	}
	provider, _, _ := strings.Cut(parts[0], "_")
	return provider
}

var (
	beginnings = []string{"Terraform will perform the following", "Terraform used the selected providers", "Terraform has been successfully", "Initializing the backend"}
	endings    = []string{"Apply complete!", "Destroy complete!"}
)

func (w *watcher) summaryLine(l *format.Line) bool {
	switch {
	case format.HasAnyPrefix(l.Text, endings...):
		if l.Format != format.Installer {
			w.file.Recover()
		}
		w.result, w.resultLine = table.Success, l.Number
	case format.HasAnyPrefix(l.Text, beginnings...):
		w.again()
	default:
		return false
	}
	return true
}

// settle ends an apply. A resource that failed has no last line.
func (w *watcher) settle() {
	for _, at := range w.running {
		if w.result == table.Failure {
			w.spans[at].Outcome = table.OutcomeFailure
		}
	}
	clear(w.running)
}

func (w *watcher) addSpans() {
	w.settle()
	for _, span := range w.spans {
		w.file.AddSpan(span)
	}
	w.spans = w.spans[:0]
}

func (w *watcher) End() {
	w.addSpans()
	if w.standalone && w.result != "" {
		w.file.AddVerdict(format.Verdict{Judge: format.ByCommand, Result: w.result, Line: w.resultLine})
	}
}
