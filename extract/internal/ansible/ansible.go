// Package ansible follows playbooks: a span for each task, handler and
// openshift-ansible phase, and which failures were ignored, rescued or retried.
package ansible

import (
	"bytes"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format reads Ansible's default output, its log_path file and Zuul's form of both.
var Format = format.Format{
	Name:    format.Ansible,
	Version: 3,
	Wants: func(p format.Path) format.Want {
		return format.WantIf(p.Ext == ".log" && strings.Contains(p.Base, "ansible"), table.KindOther)
	},
	Breaks: format.Breaks{
		Start: []string{
			`(?:TASK|PLAY|RUNNING HANDLER) \[`, `PLAY RECAP`, `INSTALLER STATUS`, `NO MORE HOSTS LEFT`, `Failure summary:`,
			`(?:ok|changed|skipping|fatal|failed): \[`, `included: /`, `\.\.\.ignoring`, `FAILED - RETRYING: `, `\S+ +: ok=\d`, `\[WARNING\]: `, `ERROR! `,
		},
		End: []string{`[\]\w] \*{3,}`, `: (?:Complete|In Progress) \(\d+:\d\d:\d\d\)`, `\.\.\.ignoring`},
	},
	Watch: func(f *format.File) format.Watcher { return &watcher{file: f} },
	Cues: format.Cues{Starts: []string{
		"TASK", "LOOP [", "RUNNING HANDLER [", "PLAY ", "INSTALLER STATUS", "Failure summary:", "ERROR! ", "FAILED! => {", "fatal: [", "failed: [",
	}},
}

// section is the part of the output that a line is in.
type section int

const (
	outside section = iota
	inTasks
	inRecap
	afterRecap
	inStatus
	inSummary
)

type watcher struct {
	file    *format.File
	section section
	// tasks are those whose spans may still change, the current one last.
	tasks []*task
	// failing maps a host to the last task that failed on it.
	failing map[string]*task
	recap   recap
	// body says how the lines after a result belong to it.
	body body
	// ended is true after a recap, until the next playbook starts.
	ended bool
	// lastTimed is the task whose duration the next profile line states.
	lastTimed *task
	verdict   format.Verdict
	indent    int
}

func (w *watcher) Line(l *format.Line) {
	if l.Opened || l.Continues || l.Format == format.Journal || len(l.Text) == 0 {
		return
	}
	w.unindent(l)
	if (w.banner(l) || w.section != outside && w.inSection(l)) && l.Plain() {
		l.Format = format.Ansible
	}
}

func (w *watcher) Idle() bool { return w.section == outside && w.indent == 0 }

// unindent takes off the indent with which a playbook's whole output was pasted, as its first banner or failure shows it.
func (w *watcher) unindent(l *format.Line) {
	if !format.Indented(l.Text) {
		w.indent = 0
		return
	}
	text := format.Unindent(l.Text)
	indent := len(l.Text) - len(text)
	if w.section == outside && w.file.Kind == table.KindOther && startsOutput(text) {
		w.indent = indent
	}
	l.Text = l.Text[min(w.indent, indent):]
}

func startsOutput(text []byte) bool {
	return format.HasAnyPrefix(text, "TASK [", "PLAY [", "PLAY RECAP") && format.HasSuffix(text, "***") ||
		format.HasPrefix(text, "fatal: [") && format.Contains(text, "! => ") || string(text) == "Failure summary:"
}

func (w *watcher) banner(l *format.Line) bool {
	text := l.Text
	switch {
	case text[0] != 'T' && text[0] != 'P' && text[0] != 'R' && text[0] != 'L' && text[0] != 'I' && text[0] != 'F' && text[0] != 'E' && text[0] != 'f':
		return false
	case format.HasAnyPrefix(text, "TASK [", "TASK: [", "LOOP [", "RUNNING HANDLER ["):
		w.resume()
		w.startTask(l)
	case format.HasPrefix(text, "PLAY ["):
		w.resume()
		w.endTask(l.Time)
	case format.HasPrefix(text, "PLAY RECAP"):
		w.endTask(l.Time)
		w.section, w.recap = inRecap, recap{line: l.Number}
	case format.HasPrefix(text, "INSTALLER STATUS"):
		w.endRecap()
		w.section = inStatus
	case format.HasPrefix(text, "Failure summary:"):
		w.endRecap()
		w.section = inSummary
		w.verdict, w.ended = format.Verdict{Result: table.Failure, Line: l.Number}, true
	case format.HasPrefix(text, "ERROR! "):
		w.resume()
		w.verdict = format.Verdict{Result: table.Failure, Line: l.Number}
		w.ended, l.Level, l.Role, l.Subject = true, table.Error, table.RoleVerdict, format.Ansible
		return true
	case w.section == outside && format.HasPrefix(text, "FAILED! => {"):
		// An excerpt that starts within the result.
		w.section = inTasks
		w.failed(l, nil, "")
		return true
	case w.section == outside && format.HasAnyPrefix(text, "fatal: [", "failed: [") && format.Contains(text, " => "):
		// An excerpt that starts after the task's banner.
		w.section = inTasks
		return false
	default:
		return false
	}
	w.body, l.Known = noBody, true
	return true
}

// resume starts a new playbook if the last has ended; its failures then no longer count.
func (w *watcher) resume() {
	w.endRecap()
	if w.ended {
		w.file.Recover()
	}
	w.section, w.ended, w.verdict = inTasks, false, format.Verdict{Result: table.Unknown}
}

func (w *watcher) inSection(l *format.Line) bool {
	if w.profileLine(l) {
		return true
	}
	switch w.section {
	case inTasks:
		return w.resultLine(l)
	case inRecap:
		if w.recap.add(l) {
			l.Known = true
			return true
		}
		if w.recap.hosts > 0 {
			w.endRecap()
		}
	case inStatus:
		return w.phaseLine(l)
	case inSummary:
		return w.summaryLine(l)
	}
	return false
}

// summaryLine joins each entry of openshift-ansible's closing summary.
func (w *watcher) summaryLine(l *format.Line) bool {
	_, rest := format.Word(format.Unindent(l.Text))
	switch {
	case format.HasPrefix(rest, "Hosts:"):
		l.Role, l.Level, l.Subject, l.Text = table.RoleVerdict, table.Error, format.Ansible, bytes.TrimSpace(l.Text)
	case format.Indented(l.Text):
		l.Continues = true
	default:
		w.section = outside
		return false
	}
	return true
}

func (w *watcher) End() {
	w.endTask(0)
	w.endRecap()
	for _, t := range w.tasks {
		w.file.AddSpan(t.finalSpan())
	}
	if w.verdict.Result != "" {
		w.verdict.Judge = format.ByCommand
		w.file.AddVerdict(w.verdict)
	}
}
