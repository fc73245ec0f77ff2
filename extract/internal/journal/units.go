package journal

import (
	"bytes"
	"slices"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// A bootstrap cannot finish without these. Other units fail on healthy machines too.
var vitalUnits = []string{"bootkube.service", "release-image.service", "node-image-pull.service", "release-image-pivot.service", "crio-configure.service"}

var vitalScripts = []string{"bootkube.sh", "release-image-download.sh", "node-image-pull.sh", "crio-configure.sh", "approve-csr.sh"}

// unitWatcher fails the bootstrap where a vital unit keeps failing, or a fetch that it needs never ends.
type unitWatcher struct {
	file *format.File
	// failed is the unit that has failed and not yet succeeded, and failures how often.
	failed   string
	failures int
	clue     *format.Clue
	// lastTrouble counts the file's records up to the last failure or retry, if any.
	lastTrouble int64
	loops       loops
	exit        exit
}

const (
	// A unit that failed once and was started again may still be on its way.
	failuresThatLast = 2
	endingRecords    = 20
)

var unitCues = format.Cues{
	Formats: []string{format.Journal},
	Starts:  []string{"bootkube.service complete", "Error: ", "error: "},
	Match:   func(_ *format.Run, text []byte) bool { return isIgnitionOnConsole(text) },
}

func (w *unitWatcher) Line(l *format.Line) {
	if l.Level == table.Error && w.file.Kind == table.KindOther {
		w.loops.line(l)
	}
	if w.file.Kind == table.KindOther && len(l.Component) > 0 {
		w.exit.line(l)
	}
	switch {
	case l.Format == format.Journal && (string(l.Component) == "systemd" || string(l.Component) == "init.scope"):
		w.systemd(l)
	case string(l.Text) == "bootkube.service complete":
		w.file.Recover()
		w.succeeded()
	case l.Format != format.Journal:
		if l.Plain() && isIgnitionOnConsole(l.Text) {
			w.lastTrouble = w.file.Events + 1
		}
	case format.HasAnyPrefix(l.Text, retries...),
		format.HasPrefix(l.Text, "/usr/local/bin/") && slices.Contains(vitalScripts, string(l.Component)) && format.Contains(l.Text, ": line "):
		w.lastTrouble = w.file.Events + 1
	case format.HasAnyPrefix(l.Text, successes...):
		w.lastTrouble = 0
	}
}

var (
	retries   = []string{"GET error: ", "Pull failed. Retrying", "Failed to fetch release image", "Failed to query release image", "etcdctl failed. Retrying"}
	successes = []string{"GET result: OK", "etcd cluster up"}
)

// [  101.3] ignition[700]: GET error: ...
func isIgnitionOnConsole(text []byte) bool {
	return format.HasAnyPrefix(text, "[", "ignition[") && format.Contains(text[:min(len(text), 60)], "]: GET error: ")
}

func (w *unitWatcher) systemd(l *format.Line) {
	unit, news, found := bytes.Cut(l.Text, []byte(": "))
	if string(unit) == "kubelet.service" && w.file.Kind == table.KindOther && format.Contains(news, "ain process exited") && !format.Contains(news, "status=0/") {
		// It is started again until it has a configuration, so only the end of the journal tells.
		w.lastTrouble = w.file.Events + 1
		w.exit.exited(w.file.Events)
	}
	if !found || !slices.Contains(vitalUnits, string(unit)) {
		return
	}
	switch {
	case format.HasPrefix(news, "Main process exited") && !format.Contains(news, "status=0/"):
		w.failed, w.lastTrouble = string(unit), w.file.Events+1
		w.exit.exited(w.file.Events)
	case format.HasPrefix(news, "Failed with result"), format.HasSuffix(news, "failed with result 'dependency'."):
		if w.clue == nil {
			w.clue = &format.Clue{Role: table.RoleVerdict, Component: string(unit), Text: string(l.Text), Line: l.Number, LastTime: l.Time}
			w.file.Note(nil, w.clue)
		}
		w.failures++
		w.failed, w.lastTrouble, l.Known = string(unit), w.file.Events+1, true
	case format.HasAnyPrefix(news, "Succeeded", "Deactivated successfully") && (string(unit) == w.failed || w.failed == ""):
		w.succeeded()
	}
}

func (w *unitWatcher) succeeded() {
	if w.clue != nil {
		w.clue.Recovered = true
	}
	*w = unitWatcher{file: w.file, loops: w.loops}
}

func (w *unitWatcher) End() {
	w.loops.end(w.file)
	if w.failures >= failuresThatLast || w.lastTrouble > 0 && w.file.Events-w.lastTrouble < endingRecords {
		if w.exit.fatal != nil {
			w.file.Note(nil, w.exit.fatal)
			if w.clue != nil {
				// That the unit failed says less than its own error.
				w.clue.Aside = true
			}
		}
		w.file.AddVerdict(format.Verdict{Judge: format.ByState, Install: true, Result: table.Failure, Stage: table.StageBootstrap})
	}
}
