package extract

import (
	"bytes"
	"path"

	"github.com/zeebo/xxh3"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

const mostRemembered = 1 << 20

// echoes finds the lines that one file of a run repeats from another: the
// installer's file log in its step's log, a step's log in the build log, and a
// unit's journal in the whole journal.
type echoes struct {
	// first maps the hash of a line to the file that showed it first.
	first                   map[uint64]*format.File
	hasStepLog, hasBuildLog bool
}

// expect notes which kinds are still to come, so that no line is remembered in vain.
func (e *echoes) expect(files []wantedFile) {
	for _, f := range files {
		e.hasStepLog = e.hasStepLog || f.want.Kind == table.KindStepLog
		e.hasBuildLog = e.hasBuildLog || f.want.Kind == table.KindBuildLog
	}
}

type echoFilter struct {
	*echoes
	file             *format.File
	remembers, asks  bool
	journalsOfFolder uint64
	dropped          int
}

func (e *echoes) filter(f *format.File) echoFilter {
	filter := echoFilter{echoes: e, file: f}
	switch dir := path.Dir(f.Path); {
	case f.Kind == table.KindInstallLog:
		filter.remembers = e.hasStepLog || e.hasBuildLog
	case f.Kind == table.KindStepLog:
		filter.remembers, filter.asks = e.hasBuildLog, true
	case f.Kind == table.KindBuildLog:
		filter.asks = true
	case f.Kind == table.KindBundle && path.Base(dir) == "journals":
		filter.remembers, filter.asks, filter.journalsOfFolder = true, true, xxh3.HashString(dir)
	}
	if filter.remembers && e.first == nil {
		e.first = map[uint64]*format.File{}
	}
	return filter
}

func (e *echoFilter) drops(l *format.Line) bool {
	if !e.remembers && (!e.asks || len(e.first) == 0) || len(l.Text) == 0 {
		return false
	}
	if e.asks {
		if first := e.first[e.hash(l, l.Text)]; first != nil && e.repeats(first, l) {
			e.dropped++
			return true
		}
	}
	if e.remembers && len(e.first) < mostRemembered {
		// A pipe splits a message of several lines that the file log keeps whole.
		for piece := range bytes.SplitSeq(l.Text, []byte("\n")) {
			if hash := e.hash(l, piece); e.first[hash] == nil {
				e.first[hash] = e.file
			}
		}
	}
	return false
}

func (e *echoFilter) hash(l *format.Line, text []byte) uint64 {
	hash := xxh3.Hash(bytes.TrimSpace(text))
	if e.journalsOfFolder != 0 {
		hash ^= e.journalsOfFolder + uint64(l.Time/1e6%86400)
	}
	return hash
}

func (e *echoFilter) repeats(first *format.File, l *format.Line) bool {
	switch e.file.Kind {
	case table.KindStepLog:
		return first.Kind == table.KindInstallLog && l.Opened
	case table.KindBuildLog:
		return l.Format != format.CIOperator
	}
	return first != e.file
}
