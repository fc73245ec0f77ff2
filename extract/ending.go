package extract

import (
	"slices"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// ending tells from how a log ends whether its program failed, for logs that state no verdict.
type ending struct {
	records, errors int
	// lastWord is the sign of the last record, if a program that prints it has given up.
	lastWord *format.Sign
	// lastError is the sign of the last error, and sinceError counts the records after it.
	lastError  *format.Sign
	sinceError int
}

func (e *ending) next(level table.Level) {
	e.records++
	e.sinceError++
	if e.lastWord = nil; format.IsGrave(level) {
		e.errors++
	}
}

func (e *ending) note(r *record, sign *format.Sign) {
	if r.level == table.Fatal || r.level == table.Error && (r.format == format.Text || r.format == format.Zuul) {
		e.lastWord = sign
	}
	// A watch that breaks is tried again for ever, in healthy programs too.
	if format.IsGrave(r.level) && sign.Component != "reflector.go" {
		e.lastError, e.sinceError = sign, 0
	}
}

func (e *ending) judge(f *format.File) {
	if e.lastWord != nil {
		e.lastWord.Fault, e.lastWord.Role = true, table.RoleVerdict
	}
	// A service never gives up. It has failed where it does little but repeat one error to the end.
	stuck := e.lastError != nil && e.lastError.Count > 1 && e.sinceError < 3 && e.errors*3 >= e.records
	if stuck && !slices.ContainsFunc(f.Run.Verdicts, func(v format.Verdict) bool { return v.File == f }) {
		e.lastError.Fault = true
	}
}
