// Package format is the contract between the core of extraction and the
// packages that each know one format. A package exports one Format and fills
// in only the parts that apply to it.
package format

import (
	"fmt"
	"io"

	"github.com/flakehouse/flakehouse/extract/table"
)

// Format describes one format to the core.
type Format struct {
	Name string
	// Version is raised whenever the format's rows change, so that the next
	// ingest reads its runs again.
	Version int64

	// Wants says which paths of a CI run are worth fetching for this format, and which part they play.
	Wants func(Path) Want
	// Claims reports whether a whole file is a document of this format, judging
	// by File.Head. Read then parses it; rows added before an error are kept.
	Claims func(*File) bool
	Read   func(*File, io.Reader) error

	// Headers peel what a logger put in front of a line.
	Headers []Header
	// Breaks say where lines of this format start, in a log that lost its newlines.
	Breaks Breaks
	// Watch returns the stateful parser that sees the lines of one log.
	Watch func(*File) Watcher
	// Cues say which lines that parser needs while it is idle, if it is a Sleeper.
	Cues Cues

	// Finish runs once a run is wholly read.
	Finish func(*Run)
}

// Header is one form of line header.
type Header struct {
	// First lists the bytes with which the header can start; empty means any.
	First string
	// Peel reports whether the line starts with this header, and if so takes it
	// off Line.Text. Headers stack: peeling goes on until one sets Line.Opened.
	Peel func(*Line) bool
}

// Breaks are regular expressions, each matching from the start of a line.
type Breaks struct {
	// Every matches a header that each line of such a log has. Where a log
	// starts with it, nothing else breaks a line.
	Every []string
	// Header matches what must stay joined to the text after it.
	Header []string
	// Start matches the start of a line; End matches the end of one.
	Start, End []string
}

// Watcher follows one log. Line is called for every line, unless the watcher is a Sleeper.
type Watcher interface {
	Line(*Line)
	End()
}

// Line is one line of a log. Its bytes are valid only during the call.
type Line struct {
	File   *File
	Number int64
	Text   []byte
	// Raw is the line as the file has it, where colour codes or redrawn text were taken out of Text.
	Raw []byte
	// Time is in microseconds since 1970, or 0.
	Time      int64
	Format    string
	Level     table.Level
	Component []byte

	// Opened is set by a header that always starts a record and hides no other.
	Opened bool
	// Continues joins the line to the record before it.
	Continues bool
	// Fragment says that a header put the line in File.Held, to wait for its rest.
	Fragment bool
	// Barrier says that every watcher must see the line before the next is peeled, which is otherwise done some lines
	// ahead. A header sets it if it has left a note in the run's State. So does SetYearless, while the run has no year.
	Barrier bool
	// Known keeps the line out of the evidence, because its parser reports it in a better form or it is harmless.
	Known bool
	// Role makes the record evidence of that role, whatever its level and words.
	Role table.Role
	// Subject names what such a record is about.
	Subject string
	// Fault says that the run failed, unless it goes on to recover.
	Fault bool
	// Origin tells a program's output from what a shell or CI runner printed around it.
	Origin Origin

	// Scratch is for a header that has to rewrite Text.
	Scratch []byte

	yearless yearless
}

// Reset makes l the next line of its file, before any header is peeled.
func (l *Line) Reset(text []byte, number int64) {
	l.Number, l.Text, l.Time, l.Format, l.Level, l.Component = number, text, 0, Text, "", nil
	l.Opened, l.Continues, l.Fragment, l.Known, l.Fault, l.Role, l.Subject = false, false, false, false, false, "", ""
	l.Barrier, l.Origin, l.yearless.month = false, FromProgram, 0
}

// Origin says who printed a line.
type Origin uint8

// The origins.
const (
	FromProgram Origin = iota
	// FromCommand is the echo of a command that is about to run.
	FromCommand
	// FromRunner is a runner's marker, notice or exit code.
	FromRunner
)

// Plain reports whether no header or parser has named the line's format. Zuul's stamp stands before any program's output.
func (l *Line) Plain() bool { return l.Format == Text || l.Format == Zuul }

// Names of the line formats that more than one package needs.
const (
	Text       = "text"
	Installer  = "installer"
	Logfmt     = "logfmt"
	Levelled   = "levelled" // starts with a bare level word
	Klog       = "klog"
	Journal    = "journal"
	Ansible    = "ansible"
	Zuul       = "zuul"
	CIOperator = "ci-operator"
	JSONLog    = "json"
)

// Limits mirrors extract.Limits, which documents the fields.
type Limits struct {
	FileBytes, RunBytes, InflateRatio                      int64
	LineBytes, ArchiveMembers, ArchiveDepth, DocumentDepth int
}

// TooDeep is the problem of a document that passes the limit on nesting.
func TooDeep(limits Limits) error {
	return fmt.Errorf("it is nested more than %d deep (limits.document_depth)", limits.DocumentDepth)
}
