package extract

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/ci"
	"github.com/flakehouse/flakehouse/internal/decode"
)

// Past this many clues in all, each file keeps only its gravest.
const cluesPerRun = 30_000

var errGone = ci.Lost{Why: "it was listed, but is gone"}

// extraction is the reading of one run.
type extraction struct {
	ctx    context.Context
	run    *format.Run
	events *eventWriter
	echoes echoes
	twins  twins
	// installers are the user's, or nil.
	installers *Installers

	budget budget
	// head is the start of the file being read. Its stream keeps that only until the first read.
	head  []byte
	clues int
	// fetched counts the files that were downloaded; lost is set once one could not be.
	fetched int64
	lost    bool
}

func (x *extraction) readAll(files []wantedFile) error {
	for _, file := range files {
		if err := x.read(file); err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	return nil
}

func (x *extraction) read(file wantedFile) error {
	f, wanted := x.start(file.Path, file.want, file.Size, func() int64 { return x.inflatedSize(file.File) })
	if !wanted {
		return nil
	}
	body, err := file.Open(x.ctx)
	if errors.Is(err, fs.ErrNotExist) {
		err = errGone
	}
	if lost, isLost := errors.AsType[ci.Lost](err); isLost {
		f.Refuse(lost.Why)
		x.lost = true
		return nil
	}
	if err != nil {
		return err
	}
	defer body.Close()
	x.fetched++
	x.decode(f, x.budget.begin(x.ctx, body, x.run.Limits), 0)
	if _, isLost := errors.AsType[ci.Lost](x.budget.fetchFailure()); isLost { // its row says how far it got
		x.lost = true
		return x.events.err
	}
	return cmp.Or(x.budget.fetchFailure(), x.events.err)
}

// start adds the file's row, and reports whether its content is wanted. measure may be nil.
func (x *extraction) start(name string, want format.Want, size int64, measure func() int64) (*format.File, bool) {
	f := x.run.NewFile(table.Artifact{Path: name, Kind: want.Kind, Status: table.Parsed}, x.run.Policy.StepOf(name))
	f.Component, f.Scope().Aside = want.Component, want.Aside
	if IsSecret(name) {
		f.Refuse("never read: files of this name hold credentials")
		return f, false
	}
	if x.budget.runBytes.Load() > x.run.Limits.RunBytes {
		f.Refuse(pastRunLimit(x.run.Limits).Error())
		return f, false
	}
	if first := x.twins.original(f, want.Place, size, measure); first != nil {
		f.Format, f.Problem = first.Format, "a copy of "+first.Path+", which has the rows"
		return f, false
	}
	return f, true
}

// decode reads one file or member. Whatever goes wrong with its content ends up in its row.
func (x *extraction) decode(f *format.File, content io.Reader, depth int) {
	outer, futureTimes := &counter{r: content}, x.run.FutureTimes
	stream := new(decode.Stream)
	defer stream.Close()
	var ahead scout
	err := stream.Open(outer, func(inflated io.Reader) io.Reader {
		if depth == 0 && ahead.source == nil {
			ahead.source, inflated = inflated, &ahead
		}
		outer = &counter{r: x.budget.meter(inflated)}
		return outer
	})
	if err == nil {
		x.head = append(x.head[:0], stream.Head...)
		f.Head = x.head
		err = x.parseSafely(f, stream, depth)
		f.Head = nil
	}
	ahead.close()
	f.Bytes = outer.n
	if err != nil {
		f.Damaged("%s", describe(err, stream, outer))
	}
	if n := x.run.FutureTimes - futureTimes; n > 0 && stream.Archive == "" {
		f.Remark("times in the future, which were left out: %d", n)
	}
	x.boundClues(f)
}

func describe(err error, stream *decode.Stream, content *counter) string {
	switch {
	case !errors.Is(err, io.ErrUnexpectedEOF):
		return err.Error()
	case stream.Compression != "" && !errors.Is(content.err, io.EOF):
		return "the " + stream.Compression + " data is cut off"
	}
	return "it is cut off"
}

func (x *extraction) parseSafely(f *format.File, stream *decode.Stream, depth int) (err error) {
	defer func() {
		if r := recover(); r != nil {
			f.Flush = func() {}
			err = fmt.Errorf("an extractor crashed on it, which is a bug in flakehouse: %v", r)
		}
	}()
	return x.parse(f, stream, depth)
}

func (x *extraction) parse(f *format.File, stream *decode.Stream, depth int) error {
	text := bytes.TrimSpace(stream.Head)
	switch {
	case stream.Archive != "":
		f.Format = stream.Archive
		return x.readArchive(f, stream, depth)
	case len(text) == 0 && len(stream.Head) < decode.HeadBytes:
		// A container that printed nothing is no damage.
		if f.Problem = "it is empty"; f.Kind != table.KindPodLog && stream.Err == nil {
			f.Status = table.Unrecognized
		}
		return stream.Err
	case string(text) == ci.RedactionNotice:
		f.Status, f.Problem = table.Redacted, "the CI system replaced it, as it may have held a secret"
		return nil
	case decode.IsBinary(stream.Head):
		f.Status, f.Problem = table.Unrecognized, "it is binary data, and no archive or compression that is known"
		return nil
	}
	f.ReadLog = func(text io.Reader, line int64, step string) {
		f.Enter(step)
		// Text that is already in memory cannot fail to be read.
		_ = x.readLog(f, text, line)
		f.Enter("")
	}
	for _, candidate := range formats {
		if candidate.Claims != nil && candidate.Claims(f) {
			f.Format = candidate.Name
			return candidate.Read(f, stream)
		}
	}
	return x.readLog(f, stream, 0)
}

func (x *extraction) readArchive(archive *format.File, stream *decode.Stream, depth int) error {
	limits := x.run.Limits
	if depth >= limits.ArchiveDepth {
		archive.Refuse(fmt.Sprintf("archives are nested more than %d deep (limits.archive_depth)", limits.ArchiveDepth))
		return nil
	}
	skipped := 0
	err := stream.Members(x.budget.meter, func(m decode.Member) error {
		if x.budget.members++; x.budget.members > limits.ArchiveMembers {
			return fmt.Errorf("it has more than %d members (limits.archive_members)", limits.ArchiveMembers)
		}
		name := strings.TrimPrefix(path.Clean("/"+m.Name), "/")
		if m.Content == nil {
			return nil
		}
		if wantOf(name).Useless {
			skipped++
			return nil
		}
		name = archive.Path + "!" + name
		switch f, wanted := x.start(name, wantOf(name), m.Size, nil); {
		case wanted && m.Err != nil:
			f.Refuse(m.Err.Error())
		case wanted:
			x.decode(f, m.Content, depth+1)
		}
		return x.events.err
	})
	if skipped > 0 {
		archive.Remark("members passed over, such as rendered assets, audit logs and metrics: %d", skipped)
	}
	return err
}

func (x *extraction) boundClues(latest *format.File) {
	if x.clues += latest.Clues(); x.clues <= cluesPerRun {
		return
	}
	x.clues = 0
	for _, f := range x.run.Files {
		if sourceRank(f.Kind) > sourceRank(table.KindResources) {
			f.Thin(cluesPerRun / 2 / len(x.run.Files))
			x.clues += f.Clues()
		}
	}
}
