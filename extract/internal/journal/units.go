package journal

import (
	"bytes"
	"slices"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// A bootstrap cannot finish without these. Other units fail on healthy machines too.
var vitalUnits = []string{"bootkube.service", "release-image.service", "node-image-pull.service"}

// unitWatcher marks a vital unit that keeps failing, or an Ignition fetch that never ends, as a fault.
type unitWatcher struct {
	file *format.File
	// failed is the unit that has failed and not yet succeeded.
	failed   string
	failures []*format.Sign
}

// A unit that failed once and was started again may still be on its way.
const failuresThatLast = 2

func (w *unitWatcher) Line(l *format.Line) {
	if l.Format != format.Journal {
		return
	}
	switch string(l.Component) {
	case "systemd", "init.scope":
		w.systemd(l)
	case "ignition":
		// Such a fault fades like any line, once the machine gets its config and boots on.
		l.Fault = format.Has(l.Text, "GET error: ")
	case "bootkube.sh":
		if string(l.Text) == "bootkube.service complete" {
			w.file.Recover()
			w.succeeded()
		}
	}
}

func (w *unitWatcher) systemd(l *format.Line) {
	unit, news, found := bytes.Cut(l.Text, []byte(": "))
	if !found || !slices.Contains(vitalUnits, string(unit)) {
		return
	}
	switch {
	case format.Has(news, "Failed with result"):
		sign := &format.Sign{Role: table.RoleVerdict, Component: string(unit), Text: string(l.Text), Line: l.Number, LastTime: l.Time}
		if len(w.failures) < failuresThatLast {
			w.file.Note(nil, sign)
			w.failures = append(w.failures, sign)
		}
		w.failed, l.Known = string(unit), true
	case format.HasAny(news, "Succeeded", "Deactivated successfully") && string(unit) == w.failed:
		w.succeeded()
	}
}

func (w *unitWatcher) succeeded() {
	for _, sign := range w.failures {
		sign.Recovered = true
	}
	w.failed, w.failures = "", nil
}

func (w *unitWatcher) End() {
	const restartLines = 20
	for _, sign := range w.failures {
		sign.Fault = len(w.failures) >= failuresThatLast || w.file.Events-sign.LastRecord < restartLines
	}
}
