// Package shell reads what scripts and CI runners print: the level in
// "error: ...", traces that only quote errors, and the runner's last word.
package shell

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format watches the lines that no other format has claimed.
var Format = format.Format{
	Name:    "shell",
	Version: 1,
	Breaks: format.Breaks{Start: []string{
		`\[ *\d+\.\d{6}\] `, `\++ [a-z./]`, `\$ [a-z./]`, `-?bash-[\d.]+[#$] `, `\[\w+@[\w.-]+ [^\]]*\][#$] `, `make(?:\[\d+\])?: \*\*\* `, `Finished: (?:SUCCESS|FAILURE|ABORTED)`,
	}},
	Watch: func(f *format.File) format.Watcher { return watcher{f} },
}

type watcher struct{ file *format.File }

func (w watcher) Line(l *format.Line) {
	if l.Opened || l.Continues || len(l.Text) == 0 {
		return
	}
	if l.Level == "" {
		l.Level = levelOf(l.Text)
	}
	switch l.Text[0] {
	case '+':
		_, command := format.Word(l.Text)
		l.Fault = l.Fault || format.Has(command, "exit ") && len(command) > len("exit ") && command[len("exit ")] != '0'
		l.Known = l.Known || isTrace(l.Text) && !l.Fault
	case 'e':
		l.Fault = l.Fault || format.Has(l.Text, "exit status ")
	case 'm':
		failed := format.Has(l.Text, "make") && format.Holds(l.Text, ": *** ") && !format.Ends(l.Text, "(ignored)")
		l.Fault = l.Fault || failed
	case 'F':
		if result, found := jenkinsResults[string(l.Text)]; found {
			w.conclude(l, result)
		}
	case '#':
		if format.Has(l.Text, "##[error]") {
			l.Level, l.Fault = table.Error, format.Holds(l.Text, "exit code")
		}
	}
}

var jenkinsResults = map[string]table.Result{
	"Finished: SUCCESS": table.Success, "Finished: FAILURE": table.Failure, "Finished: UNSTABLE": table.Failure, "Finished: ABORTED": table.Aborted,
}

func (w watcher) conclude(l *format.Line, result table.Result) {
	w.file.AddVerdict(format.Verdict{Judge: format.ByHarness, Result: result, Line: l.Number})
}

func (watcher) End() {}

// isTrace recognises set -x, also with a PS4 such as "+(utils.sh:1): ".
func isTrace(text []byte) bool {
	rest := bytes.TrimLeft(text, "+")
	return len(rest) > 0 && (rest[0] == ' ' || rest[0] == '(')
}

// levelOf reads "error: ", "WARNING: ", "[ERROR] " and a shell's own "run.sh: line 3: ".
func levelOf(text []byte) table.Level {
	start := text[:min(len(text), len("[critical]"))]
	if start[0] == '[' {
		word, _, _ := bytes.Cut(start[1:], []byte("]"))
		return format.LevelOf(word)
	}
	word, rest := format.Word(text[:min(len(text), 120)])
	word, found := bytes.CutSuffix(word, []byte(":"))
	if found && len(rest) > len("line ") && format.Has(rest, "line ") && format.IsDigit(rest[len("line ")]) {
		return table.Error
	}
	if found {
		return format.LevelOf(word)
	}
	return ""
}
