// Package zuul reads a Zuul build: its result from the playbooks in job-output.txt, and its job and change from the inventory or the path.
package zuul

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/flakehouse/flakehouse/extract/internal/ansible"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format reads the inventory, and watches the console for playbooks. Package ansible reads their tasks.
var Format = format.Format{
	Name:    format.Zuul,
	Version: 1,
	Claims:  func(f *format.File) bool { return strings.HasSuffix(f.Path, "zuul-info/inventory.yaml") },
	Read:    readInventory,
	Watch:   func(f *format.File) format.Watcher { return &watcher{file: f} },
}

type inventory struct {
	All struct {
		Vars struct {
			Zuul struct {
				Build, Job, Pipeline, Change, Patchset, Newrev string
				Project                                        struct{ Name string }
			}
		}
	}
}

func readInventory(f *format.File, r io.Reader) error {
	const largest = 4 << 20
	f.Kind = table.KindMetadata
	if err := yaml.NewDecoder(io.LimitReader(r, largest)).Decode(format.State[inventory](f.Run)); err != nil {
		return fmt.Errorf("it is no Zuul inventory: %w", err)
	}
	return nil
}

// <change>/<patchset>/<pipeline>/<job>/<7 hex>, or <pipeline>/.../<job>/<7 hex> without a change.
var buildPath = regexp.MustCompile(`(?:(\d+)/(\w+)/([^/]+)/)?([^/]+)/([0-9a-f]{7}|[0-9a-f]{32})$`)

// Describe fills in the run's row once its metadata is read, and reports whether the build has finished.
func Describe(run *format.Run, path string) bool {
	fromPath := buildPath.FindStringSubmatch(strings.TrimSuffix(path, "/logs"))
	if fromPath == nil {
		fromPath = make([]string, buildPath.NumSubexp()+1)
	}
	vars, row := format.State[inventory](run).All.Vars.Zuul, &run.Run
	change, patchset, pipeline := cmp.Or(vars.Change, fromPath[1]), cmp.Or(vars.Patchset, fromPath[2]), cmp.Or(vars.Pipeline, fromPath[3])
	row.Job, row.BuildID, row.Repo, row.Revision = cmp.Or(vars.Job, fromPath[4]), cmp.Or(vars.Build, fromPath[5]), vars.Project.Name, vars.Newrev
	if row.PR, _ = strconv.ParseInt(change, 10, 64); row.PR != 0 {
		row.JobType, row.Revision = "presubmit", change+","+patchset
	} else if strings.HasPrefix(pipeline, "periodic") {
		row.JobType = "periodic"
	} else if pipeline != "" {
		row.JobType = "postsubmit"
	}
	for _, f := range run.Files {
		// A console that could not be read will not get better by waiting.
		if f.Kind == table.KindBuildLog && f.Status != table.Parsed {
			return true
		}
	}
	return format.State[progress](run).finished
}

type progress struct{ finished bool }

// watcher judges a build by its pre-run and run playbooks. RESULT_NORMAL is printed for failed ones too.
type watcher struct {
	file   *format.File
	inPost bool
	ran    bool
	failed bool
}

func (w *watcher) Line(l *format.Line) {
	if l.Format != format.Zuul {
		return
	}
	if _, failed, ok := ansible.RecapRow(l); ok && format.Has(l.Text, "ok: ") {
		w.failed = w.failed || failed && !w.inPost
		return
	}
	if result, found := bytes.CutPrefix(l.Text, []byte("[Zuul] Job complete, result: ")); found {
		w.conclude(l, string(result) != "SUCCESS")
		return
	}
	phase, rest := format.Word(l.Text)
	if !format.Ends(phase, "RUN") || len(l.Component) > 0 {
		return
	}
	switch {
	case format.Has(rest, "START: "):
		w.start(l, string(phase))
	case format.Has(rest, "END RESULT_") && !format.Has(rest, "END RESULT_NORMAL") && !w.inPost:
		w.failed, l.Role, l.Level = true, table.RoleVerdict, table.Error
	case format.Has(rest, "END ") && string(phase) == "RUN":
		w.ran = true
	}
}

func (w *watcher) start(l *format.Line, phase string) {
	if !w.failed {
		w.file.Recover()
	}
	// The log is uploaded by a post-run playbook, so one that gets this far is finished.
	if post := phase == "POST-RUN" || phase == "CLEANUP-RUN"; post && !w.inPost {
		w.inPost = true
		w.conclude(l, w.failed || !w.ran)
	}
	w.file.Enter("").Aside = w.inPost
}

func (w *watcher) conclude(l *format.Line, failed bool) {
	verdict := format.Verdict{Judge: format.ByCI, Result: table.Success, Line: l.Number}
	if failed {
		verdict.Result = table.Failure
	}
	w.file.AddVerdict(verdict)
	format.State[progress](w.file.Run).finished = true
}

func (w *watcher) End() {
	if !w.inPost && (w.ran || w.failed) {
		w.conclude(&format.Line{}, w.failed)
	}
}
