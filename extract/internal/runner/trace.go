package runner

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/literals"
)

// trace follows "set -x" in a log that has no runner's markers. A trace shows
// no exit codes, so a command is known to have failed only where it ends on an
// error and the script turns to cleaning up.
type trace struct {
	*job
	commands commands
	// command is the latest one, which gets a span once it prints something.
	command    format.Line
	hasPrinted bool
	// inError is true while the latest output is an error.
	inError bool
	// broken and cleanup are the scopes on both sides of the failure; culprit is the command that failed.
	broken, cleanup *format.Scope
	culprit         string
}

var cleanupWords = literals.New("cleanup", "clean_up", "clean-up", "clean up", "teardown", "tear_down", "tear down", "on_exit", "atexit", "exit_handler", "exit_trap", "on_error", "collect_logs", "dump_logs")

// isCommand tells a traced command from an added line of a diff, or an item of a list.
func isCommand(text []byte) bool {
	word, _ := format.Word(text)
	return len(word) > 0 && (word[0]-'a' < 26 || word[0] == '.' || word[0] == '/') && !bytes.ContainsAny(word, "=(){}<>:;,@")
}

func (t *trace) line(l *format.Line) {
	switch {
	case len(l.Text) == 0:
	case l.Text[0] == '+' && l.Origin == format.FromCommand:
		if format.HasPrefix(l.Text, "+ ") && isCommand(l.Text[2:]) {
			t.begin(l, l.Text[2:])
		}
	case len(t.command.Text) > 0:
		if !t.hasPrinted {
			t.commands.begin(&t.command, t.command.Text)
		}
		t.saw(l)
		t.hasPrinted, t.inError = true, l.Fault || format.IsGrave(l.Level) && l.Plain() || t.inError && l.Continues
	}
}

func (t *trace) begin(l *format.Line, command []byte) {
	t.commands.stop(l.Time)
	program, _ := format.Word(command)
	switch {
	case t.broken != nil && (string(command) == "exit 0" || nameOf(string(command)) == t.culprit):
		// It was one attempt of several, or a failure that the script allows.
		t.broken.Pass()
		t.cleanup.Aside, t.broken = false, nil
	case t.broken == nil && t.inError && cleanupWords.InBytes(program) && !t.file.Scope().Aside:
		failed := t.commands.last()
		failed.outcome, t.culprit, t.broken = table.OutcomeFailure, failed.name, t.file.Scope()
		t.broken.Failed = true
		t.file.EndOnError()
		t.cleanup = t.file.Enter(t.broken.Step)
		t.cleanup.Aside = true
	}
	t.command.Number, t.command.Time, t.command.Text, t.hasPrinted = l.Number, l.Time, append(t.command.Text[:0], command...), false
}

func (t *trace) end() {
	t.commands.stop(t.lastTime)
	if t.inError && t.broken == nil {
		t.commands.last().outcome = table.OutcomeFailure
	}
}

func (t *trace) addSpans() {
	for _, c := range t.commands.list {
		t.file.AddSpan(c.span(""))
	}
}
