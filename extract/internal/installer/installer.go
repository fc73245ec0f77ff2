// Package installer follows openshift-install through its commands and stages.
// One file may hold many commands; the last that creates or waits decides.
package installer

import (
	"bytes"
	"cmp"
	"io"
	"strconv"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/literals"
)

// Format reads the installer's log in any line form, and the exit codes that CI keeps in install-status.txt.
var Format = format.Format{
	Name:    format.Installer,
	Version: 4,
	Wants:   wants,
	Claims: func(f *format.File) bool {
		return f.Base() == "install-status.txt" && len(bytes.Trim(f.Head, "0123456789 \r\n")) == 0
	},
	Read:   readStatus,
	Breaks: format.Breaks{Start: []string{`Install attempt \d+ of \d+`, `Installer exit with code \d`}},
	Watch:  watch,
	Cues:   format.Cues{Formats: []string{format.Logfmt, format.Levelled}, Starts: []string{"Installer exit"}},
}

var telltales = literals.New("OpenShift Installer ", "from target directory", "Creating infrastructure resources", "for the Kubernetes API",
	"for bootstrapping to complete", "to initialize...", "failed to generate asset", "failed to load asset", "failed to fetch Cluster",
	"Bootstrap failed to complete", "failed to initialize the cluster", "Degraded is True with", "Available is False with", "openshift-install ", "Install complete!", "Validation failure found for ",
	// The installer passes on Terraform's blank lines as errors without a message.
	"level=error\nlevel=error msg=", "level=error\r\nlevel=error msg=")

type watcher struct {
	file *format.File
	// claiming is true while lines with a level are taken to be the installer's.
	claiming bool
	// expected is true where the start of the file shows the installer.
	expected bool
	// command is the one being read; decisive is the last that counts for the verdict.
	command, decisive *command
	version           string
	joining           joining
}

func watch(f *format.File) format.Watcher {
	expected := f.Kind == table.KindInstallLog || f.Kind == table.KindOther && telltales.InBytes(f.Head)
	return &watcher{file: f, expected: expected, claiming: expected}
}

func (w *watcher) Line(l *format.Line) {
	if l.Format != format.Logfmt && l.Format != format.Levelled && !w.peelPrefixed(l) {
		w.otherLine(l)
		return
	}
	if l.Continues || isHives(l) {
		return
	}
	recognised := w.milestone(l) || w.failure(l) || w.condition(l) || w.aftermath(l)
	if w.claiming = w.claiming || recognised; !w.claiming {
		return
	}
	l.Format = format.Installer
	if len(l.Component) == 0 {
		l.Component = componentName
	}
	if !recognised && !w.joining.takes(l) {
		w.endJoin()
		w.ordinary(l)
	}
}

func (w *watcher) Idle() bool { return !w.expected && w.command == nil }

var componentName = []byte(format.OpenShiftInstall)

// otherLine reads what the script around the installer prints.
func (w *watcher) otherLine(l *format.Line) {
	if w.command == nil && !format.HasPrefix(l.Text, "Installer exit") || w.joining.takes(l) {
		return
	}
	w.endJoin()
	if w.command != nil && w.command.result == "" && l.Level == table.Fatal && format.HasAnyPrefix(l.Text, "panic: ", "fatal error: ") {
		w.fail(l, w.decides(l).stage)
	}
	code, exited := bytes.CutPrefix(l.Text, []byte("Installer exit with code "))
	if exited {
		w.exited(l, string(code))
	}
	if exited || format.HasAnyPrefix(l.Text, "+ ", "$ ", "Install attempt ") || l.Format == format.CIOperator {
		w.leave()
	}
}

// leave ends the command, because the script has gone on.
func (w *watcher) leave() {
	if w.command != nil && w.file.Segment().Scope == w.command.first.Scope {
		w.file.Cut().AfterVerdict = w.command.result == table.Failure
	}
	w.endCommand()
	w.claiming = w.file.Kind == table.KindInstallLog
}

func (w *watcher) exited(l *format.Line, code string) {
	if result, stage := outcomeOf(code); w.decisive == nil {
		w.file.AddVerdict(format.Verdict{Judge: format.ByState, Install: true, Result: result, Stage: stage, Line: l.Number})
	} else if w.decisive.result == "" {
		w.decisive.result, w.decisive.stage = result, cmp.Or(stage, w.decisive.stage)
	}
}

func (w *watcher) End() {
	w.endJoin()
	w.failWithoutClosingLine()
	w.endCommand()
	if w.decisive == nil && w.version == "" {
		return
	}
	verdict := format.Verdict{Judge: format.ByCommand, Install: true, Result: table.Unknown, Version: w.version}
	if c := w.decisive; c != nil {
		verdict.Result, verdict.Stage, verdict.Line = cmp.Or(c.result, table.Unknown), c.stage, c.lastLine
	}
	w.file.AddVerdict(verdict)
	if c := w.decisive; c != nil && c.result == "" && c.bootstrapped {
		// The command did all that it was asked to, though the install goes on.
		w.file.AddVerdict(format.Verdict{Judge: format.ByCommand, Result: table.Success, Line: c.lastLine})
	}
	if w.file.Kind == table.KindOther {
		w.file.Kind = table.KindInstallLog
	}
}

func outcomeOf(exitCode string) (table.Result, table.Stage) {
	switch code, _ := strconv.Atoi(exitCode); code {
	case 0:
		return table.Success, ""
	case 3:
		return table.Failure, table.StageConfig
	case 4:
		return table.Failure, table.StageInfrastructure
	case 5:
		return table.Failure, table.StageBootstrap
	case 6, 7:
		return table.Failure, table.StageOperators
	case 8:
		return table.Aborted, ""
	}
	return table.Failure, ""
}

// readStatus reads one exit code for each attempt; the last decides.
func readStatus(f *format.File, r io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(r, 4096))
	if codes := bytes.Fields(text); len(codes) > 0 {
		result, stage := outcomeOf(string(codes[len(codes)-1]))
		f.AddVerdict(format.Verdict{Judge: format.ByState, Install: true, Result: result, Stage: stage, Line: int64(len(codes))})
	}
	return err
}
