package format

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/flakehouse/flakehouse/extract/table"
)

// File is the file being read.
type File struct {
	Run *Run
	// Artifact is its row; a format may set Format and Kind.
	table.Artifact
	// Head holds the first bytes of the decoded content, while the file is being read.
	Head []byte
	// Component is the container or unit that the path names.
	Component string
	// First is the segment with which the file starts; Segments are those that hold clues.
	First    *Segment
	Segments []*Segment

	// ReadLog sends text that is embedded in this file through the line
	// parsers, as the log of a step. Its records all get the given line number.
	ReadLog func(text io.Reader, line int64, step string)
	// Flush is set by the core: it ends the record being joined.
	Flush func()
	// EndOnError is set by the core: if the last record is an error, it takes that as the one on which a command ended.
	EndOnError func()
	// Unwrap is set by a watcher which knows that something stands before the headers of each line, and takes that off.
	// isAhead says that the watchers have not seen all earlier lines yet. It may then return false, to be asked again when they have.
	Unwrap func(l *Line, isAhead bool) (done bool)
	// Held keeps the fragments of a line, for standard output and standard error.
	Held [2][]byte

	current *Segment
	clues   int
}

// NewFile starts a file of the run. step is the CI step that its path names.
func (r *Run) NewFile(artifact table.Artifact, step string) *File {
	f := &File{Run: r, Artifact: artifact, Flush: func() {}}
	f.First = &Segment{Scope: &Scope{Step: step}}
	f.current = f.First
	r.Files = append(r.Files, f)
	return f
}

// Base returns the last element of the file's path.
func (f *File) Base() string { return path.Base(f.Path[strings.LastIndexByte(f.Path, '!')+1:]) }

// IsOutput reports whether the file may be what a job or one of its steps printed.
func (f *File) IsOutput() bool {
	return f.Kind == table.KindBuildLog || f.Kind == table.KindStepLog || f.Kind == table.KindOther
}

// Damaged records that part of the file gave no rows.
func (f *File) Damaged(problem string, args ...any) {
	if f.Status == table.Parsed {
		f.Status, f.Problem = table.Partial, fmt.Sprintf(problem, args...)
	}
}

// Refuse records that the file is of a kind that is never read.
func (f *File) Refuse(why string) { f.Status, f.Problem = table.Refused, why }

// Remark notes something worth knowing about a file that was wholly read.
func (f *File) Remark(remark string, args ...any) {
	if f.Problem == "" {
		f.Problem = fmt.Sprintf(remark, args...)
	}
}

// AddSpan adds a span that this file shows.
func (f *File) AddSpan(span table.Span) {
	const spansPerRun = 200_000
	if len(f.Run.Spans) == spansPerRun {
		f.Damaged("the run has more than %d spans", spansPerRun)
		return
	}
	span.Artifact = f.Path
	f.Run.Spans = append(f.Run.Spans, span)
}

// AddVerdict adds a verdict that this file shows.
func (f *File) AddVerdict(v Verdict) {
	v.File = f
	f.Run.Verdicts = append(f.Run.Verdicts, v)
}

// Scope is a stretch of a file that one step or program wrote.
type Scope struct {
	Step string
	// Aside is true where nothing in it can be the cause of the run's failure.
	Aside bool
	// Failed and Passed are true where a runner or a trace shows that the step failed the run, or that the run went on past it.
	Failed, Passed bool
	// LastRecord counts the file's records up to the end of the scope; LastTime is that of the last.
	LastRecord, LastTime int64

	// recoveredBefore is the number of its first segment that was not overcome.
	recoveredBefore int64
	transcript      *Transcript
}

// Pass says that the run went on past the scope.
func (s *Scope) Pass() {
	s.Failed, s.Passed = false, true
	s.dropTranscript()
}

// Segment is a stretch of a scope whose clues share one fate.
type Segment struct {
	Scope *Scope
	Stage table.Stage
	// Recovered is true where the run went on past this segment alone; ask IsRecovered.
	Recovered bool
	// Decisive is true for the stretch in which a command failed. Elsewhere a
	// clue counts only if it lasted to the end of its scope.
	Decisive     bool
	AfterVerdict bool
	// Aside is true for a later gather or destroy command.
	Aside bool
	Clues []*Clue

	index  map[uint64]*Clue
	number int64
}

// IsRecovered reports whether the run went on past the segment.
func (s *Segment) IsRecovered() bool {
	return s.Recovered || s.Scope.Passed || s.number < s.Scope.recoveredBefore
}

// RecoverEarlier says that the scope has overcome all that it showed before this segment.
func (s *Segment) RecoverEarlier() { s.Scope.recoveredBefore = max(s.Scope.recoveredBefore, s.number) }

// Segment returns the current segment.
func (f *File) Segment() *Segment { return f.current }

// Scope returns the current scope.
func (f *File) Scope() *Scope { return f.current.Scope }

// Cut starts a new segment at the current line, in the same scope and stage.
func (f *File) Cut() *Segment {
	f.Flush()
	old := f.current
	old.index = nil
	f.current = &Segment{Scope: old.Scope, Stage: old.Stage, number: old.number + 1}
	return f.current
}

// Recover says that the scope has overcome all that it showed so far, and cuts.
func (f *File) Recover() *Segment {
	f.Cut().RecoverEarlier()
	return f.current
}

// Enter starts a new scope at the current line.
func (f *File) Enter(step string) *Scope {
	next := f.Cut()
	next.Scope, next.Stage = &Scope{Step: step}, ""
	return next.Scope
}
