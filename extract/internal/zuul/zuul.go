// Package zuul reads a Zuul build's result from the playbooks in job-output.txt.
package zuul

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/ansible"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format watches the console for playbooks. Package ansible reads their tasks.
var Format = format.Format{
	Name:    format.Zuul,
	Version: 1,
	Wants: func(p format.Path) format.Want {
		return format.WantIf(p.Base == "job-output.txt", format.ConsoleKind(p))
	},
	Watch: func(f *format.File) format.Watcher { return &watcher{file: f} },
	Cues:  format.Cues{Formats: []string{format.Zuul}},
}

// watcher judges a build by its pre-run and run playbooks. RESULT_NORMAL is printed for failed ones too.
type watcher struct {
	file   *format.File
	inPost bool
	ran    bool
	failed bool
}

func (w *watcher) Line(l *format.Line) {
	if l.Format != format.Zuul {
		return
	}
	if _, failed, ok := ansible.RecapRow(l); ok && format.HasPrefix(l.Text, "ok: ") {
		w.failed = w.failed || failed && !w.inPost
		return
	}
	if result, found := bytes.CutPrefix(l.Text, []byte("[Zuul] Job complete, result: ")); found {
		w.conclude(l, string(result) != "SUCCESS")
		return
	}
	phase, rest := format.Word(l.Text)
	if !format.HasSuffix(phase, "RUN") || len(l.Component) > 0 {
		return
	}
	switch {
	case format.HasPrefix(rest, "START: "):
		w.start(l, string(phase))
	case format.HasPrefix(rest, "END RESULT_") && !format.HasPrefix(rest, "END RESULT_NORMAL") && !w.inPost:
		w.failed, l.Role, l.Level = true, table.RoleVerdict, table.Error
	case format.HasPrefix(rest, "END ") && string(phase) == "RUN":
		w.ran = true
	}
}

func (*watcher) Idle() bool { return true }

func (w *watcher) start(l *format.Line, phase string) {
	if !w.failed {
		w.file.Recover()
	}
	// The log is uploaded by a post-run playbook, so one that gets this far is finished.
	if post := phase == "POST-RUN" || phase == "CLEANUP-RUN"; post && !w.inPost {
		w.inPost = true
		w.conclude(l, w.failed || !w.ran)
	}
	w.file.Enter("").Aside = w.inPost
}

func (w *watcher) conclude(l *format.Line, failed bool) {
	verdict := format.Verdict{Judge: format.ByCI, Result: table.Success, Line: l.Number}
	if failed {
		verdict.Result = table.Failure
	}
	w.file.AddVerdict(verdict)
}

func (w *watcher) End() {
	if !w.inPost && (w.ran || w.failed) {
		w.conclude(&format.Line{}, w.failed)
	}
}
