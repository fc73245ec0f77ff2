// Package extract turns the files of one run into rows.
//
// Describe the run as an [Input]: its files, each with a function that opens it, and
// for a CI run a [Build] with what the CI system says of it. [Run] returns the rows of
// every table of package table but events, which it hands to a callback in batches.
//
// The path decides what is fetched, and heavy files come last. A decoder
// undoes archives, compression and encodings. Documents then go to their parser,
// and log lines through a router to stateful parsers, since one file may hold
// several formats. A last step removes duplicate facts and settles the verdict.
// Events stream out as they are read; no step holds a whole log.
package extract

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/testrun"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/ci"
	"github.com/flakehouse/flakehouse/internal/resources"
)

// File is one file of a run.
type File struct {
	// Path is its place within the run, with slashes.
	Path string
	Size int64
	Open func(context.Context) (io.ReadCloser, error)
	// Include reads it even where the run's CI system would not.
	Include bool
}

// Build is what a CI system says of a run. For a system of your own, set the
// columns that you know in its field Run; the logs and tests give the rest.
type Build = ci.Build

// Input is one run.
type Input struct {
	// Layout has the metadata of a Prow or Zuul build read from Files, where Build is nil.
	//
	// Deprecated: Set Build.
	Layout Layout
	// Path is the run's folder or file. With a Layout, the job, build, repository
	// and change are read from it where the metadata lacks them.
	Path  string
	Files []File
	// Build is nil for logs from outside CI, of which every file is read but those that hold secrets.
	Build *Build
}

// ErrUnfinished is returned for a CI run that has no verdict yet.
var ErrUnfinished = errors.New("the run has not finished")

// Run reads one run. It hands events to the callback in batches of the
// table.Events.Body schema, which the callback releases; a nil callback drops
// them. It leaves Rows.Findings empty.
//
// A damaged file is no error: it becomes an artifacts row that says so. An
// error means that a file could not be fetched, and the run must be left out.
func Run(ctx context.Context, in Input, opt Options, events func(arrow.RecordBatch) error) (*table.Rows, error) {
	ctx, release := resources.TakeCore(ctx)
	defer release()
	opt = opt.withDefaults()
	build, err := in.build(ctx)
	if err != nil {
		return nil, err
	}
	in.Build = build
	run := &format.Run{Limits: format.Limits(opt.Limits), InCI: build != nil, Latest: ci.Latest().UnixMicro()}
	x := &extraction{ctx: ctx, run: run, events: &eventWriter{deliver: events, runEnds: opt.RunEndEvents}, twins: twins{}, installers: opt.Installers}
	defer x.events.discard()
	opt.Installers.use(run)
	first, always, heavy := readingOrder(in)
	x.echoes.expect(always)

	if build != nil {
		x.describe(build)
	}
	if err := x.readAll(first); err != nil {
		return nil, err
	}
	if build != nil && build.Unfinished && !opt.AllowUnfinished && !hasEnded(run) {
		return nil, ErrUnfinished
	}
	if err := x.readAll(always); err != nil {
		return nil, err
	}
	if opt.Heavy == HeavyAll || opt.Heavy == HeavyFailed && len(heavy) > 0 && (installMayHaveFailed(run) || failedUnexplained(run)) {
		if err := x.readAll(heavy); err != nil {
			return nil, err
		}
	}
	if err := x.events.flush(); err != nil {
		return nil, err
	}
	finish(run)
	row := &run.Run
	row.ExtractorVersion, row.Extractors, row.Heavy, row.FilesRead = Version(), opt.versions().String(), string(opt.Heavy), x.fetched
	if build == nil || build.Policy.Need == nil {
		row.Heavy = string(HeavyAll)
	}
	if build != nil {
		row.StartedAt = ci.FirstTime(row.StartedAt, build.Day)
		row.Provisional = row.Provisional || x.lost || row.Result == table.Unknown
	}
	return &run.Rows, nil
}

// describe gives each of the build's documents its row, and takes in what they say.
func (x *extraction) describe(build *Build) {
	files := make([]*format.File, len(build.Documents))
	for i, document := range build.Documents {
		files[i] = x.run.NewFile(document.Artifact, "")
		if document.Err != nil {
			x.lost = true
		} else {
			x.fetched++
		}
	}
	x.run.Describe(build, files)
}

// hasEnded reports whether the files that are read first gave the CI system's verdict, or never will.
func hasEnded(run *format.Run) bool {
	return slices.ContainsFunc(run.Verdicts, func(v format.Verdict) bool { return v.Judge == format.ByCI }) ||
		slices.ContainsFunc(run.Files, func(f *format.File) bool { return f.Kind == table.KindBuildLog && f.Status != table.Parsed })
}

// failedUnexplained reports whether the run failed with neither an install's verdict nor a failed test to say where.
func failedUnexplained(run *format.Run) bool {
	_, installed := installVerdict(run)
	return failedInCI(run) && !installed && !slices.ContainsFunc(testrun.Cases(run), func(c *testrun.Case) bool {
		return c.Kind != table.CaseWrapper && c.Blocking && c.Outcome() == table.Failed
	})
}
