// Package shell reads what scripts print: the level in "error: ...", traces
// that only quote errors, and the noise of a shell's profile.
package shell

import (
	"bytes"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format watches the lines that no other format has claimed.
var Format = format.Format{
	Name:    "shell",
	Version: 2,
	Breaks: format.Breaks{Start: []string{
		`\[ *\d+\.\d{6}\] `, `\++ [a-z./]`, `\$ [a-z./]`, `-?bash-[\d.]+[#$] `, `\[\w+@[\w.-]+ [^\]]*\][#$] `, `make(?:\[\d+\])?: \*\*\* `,
	}},
	Watch: func(*format.File) format.Watcher { return watcher{} },
	Cues: format.Cues{
		Starts: append([]string{"+", "exit status ", "npm ERR! ", "npm error ", "make"}, toolVerdicts...),
		Match:  func(_ *format.Run, text []byte) bool { return isStartupNoise(text) || levelOf(text) != "" },
	},
}

type watcher struct{}

func (watcher) Line(l *format.Line) {
	if l.Opened || l.Continues || len(l.Text) == 0 {
		return
	}
	if isStartupNoise(l.Text) {
		l.Known, l.Origin = true, format.FromRunner
		return
	}
	if l.Level == "" {
		l.Level = levelOf(l.Text)
	}
	switch l.Text[0] {
	case '+':
		_, command := format.Word(l.Text)
		l.Fault = l.Fault || format.HasPrefix(command, "exit ") && len(command) > len("exit ") && command[len("exit ")] != '0'
		if isTrace(l.Text) {
			l.Known, l.Origin = l.Known || !l.Fault, format.FromCommand
		}
	case 'e':
		l.Fault = l.Fault || format.HasPrefix(l.Text, "exit status ")
	case 'n':
		if format.HasAnyPrefix(l.Text, "npm ERR! ", "npm error ") {
			l.Level = table.Error
		}
	case 'B', 'F', 'E', '[':
		l.Fault = l.Fault || format.HasAnyPrefix(l.Text, toolVerdicts...)
	case 'm':
		failed := format.HasPrefix(l.Text, "make") && format.Contains(l.Text, ": *** ") && !format.HasSuffix(l.Text, "(ignored)")
		l.Fault = l.Fault || failed
	}
}

func (watcher) Idle() bool { return true }

// toolVerdicts are the lines on which Gradle, Ant, Maven and PHPUnit end a run that failed.
var toolVerdicts = []string{"BUILD FAILED", "[INFO] BUILD FAILURE", "FAILURES!", "ERRORS!"}

// isStartupNoise recognises what a shell prints as it reads the runner's profile, before it runs anything of the job's.
func isStartupNoise(text []byte) bool {
	if b := text[0]; b != '/' && b != '-' && b != 'b' && b != 'm' && b != 't' && b != 's' {
		return false
	}
	who, what := format.Word(text)
	if !format.HasSuffix(who, ":") {
		return false
	}
	if format.HasAnyPrefix(who, "bash:", "-bash:", "/bin/bash:", "sh:", "/bin/sh:") && format.HasPrefix(what, "/") {
		who, _ = format.Word(what)
	}
	for _, profile := range profiles {
		if format.Contains(who, profile) {
			return true
		}
	}
	return format.HasAnyPrefix(what, "cannot set terminal process group", "no job control in this shell", "ttyname failed", "No value for $TERM", "warning: setlocale: ")
}

var profiles = []string{"/etc/profile:", "/etc/profile.d/", "/etc/bashrc:", "/etc/bash.bashrc:", "/.bashrc:", "/.bash_profile:", "/.bash_login:", "/.bash_logout:", "/.profile:", "/.zshrc:", "/.zprofile:"}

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
	if found && len(rest) > len("line ") && format.HasPrefix(rest, "line ") && format.IsDigit(rest[len("line ")]) {
		return table.Error
	}
	if found {
		return format.LevelOf(word)
	}
	return ""
}
