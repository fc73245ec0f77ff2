// Package bundle reads what only the installer's log bundle has: the records
// of the bootstrap host's services, and its failed units. It reaches the
// conclusions of "openshift-install analyze".
package bundle

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/jsondoc"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format reads service records and failed-units.txt.
var Format = format.Format{
	Name:    "service-records",
	Version: 1,
	Wants:   wants,
	Claims: func(f *format.File) bool {
		return jsondoc.Starts(f.Head) && format.Contains(f.Head, `"phase"`) && format.Contains(f.Head, `"service start"`)
	},
	Read:   readRecords,
	Watch:  watch,
	Finish: finish,
}

type entry struct {
	Timestamp    string `json:"timestamp"`
	Phase        string `json:"phase"`
	Stage        string `json:"stage"`
	Result       string `json:"result"`
	ErrorLine    string `json:"errorLine"`
	ErrorMessage string `json:"errorMessage"`
	line         int64
}

// service is what one record file comes to.
type service struct {
	name      string
	file      *format.File
	succeeded bool
	// failure is the last entry that failed; running is the last stage that started.
	failure entry
	running string
}

type services struct{ list []service }

func readRecords(f *format.File, r io.Reader) error {
	s := service{name: strings.TrimSuffix(f.Base(), ".json"), file: f}
	d := jsondoc.NewDecoder(r, f.Run.Limits)
	var previous entry
	err := d.Elements(func() error {
		e := entry{line: d.Line()}
		if err := jsondoc.Decode(d, &e); err != nil {
			return err
		}
		f.Run.Saw(clock.Parse(e.Timestamp))
		s.succeeded = e.Result == "success" && (e.Phase == "service end" || e.Phase == "post-command end")
		switch {
		case e.Phase == "stage start":
			s.running = e.Stage
		case e.Result == "failure":
			// A failed stage keeps its name through the end of the service.
			if previous.Result == "failure" {
				e.Stage = cmp.Or(e.Stage, previous.Stage)
			}
			s.failure = e
		}
		previous = e
		return nil
	})
	f.Kind = table.KindBundle
	all := format.State[services](f.Run)
	all.list = append(all.list, s)
	return d.Explain(err)
}

func finish(run *format.Run) {
	first := slices.IndexFunc(run.Files, func(f *format.File) bool { return f.Kind == table.KindBundle && strings.ContainsAny(f.Path, "/!") })
	all := format.State[services](run).list
	if len(all) == 0 {
		if first >= 0 && !slices.ContainsFunc(run.Files, func(f *format.File) bool { return strings.Contains(f.Path, "bootstrap/") }) {
			run.Files[first].Note(nil, &format.Clue{Role: table.RoleMissing, Component: "bootstrap",
				Text: "The log bundle has no logs of the bootstrap machine: it could not be reached, or the bundle is damaged"})
		}
		return
	}
	for _, name := range []string{"node-image-pull", "release-image", "bootkube"} {
		at := slices.IndexFunc(all, func(s service) bool { return s.name == name })
		switch {
		case at >= 0 && all[at].succeeded:
		case at >= 0:
			all[at].blame()
			return
		case name != "node-image-pull" && len(run.Files) > 1:
			// Only the newest versions have node-image-pull.
			conclude(all[0].file, 0, name, fmt.Sprintf("The bootstrap machine did not execute the %s.service systemd unit", name))
			return
		}
	}
}

func (s service) blame() {
	conclusion := "The bootstrap machine failed to download the release image"
	switch {
	case s.name == "bootkube" && s.failure.Result == "":
		conclusion = fmt.Sprintf("The bootkube service was still running, at stage %q", s.running)
	case s.name == "bootkube":
		conclusion = fmt.Sprintf("The bootkube service failed at stage %q", s.failure.Stage)
	}
	if s.failure.ErrorMessage != "" {
		conclusion += ": " + s.failure.ErrorMessage
	}
	conclude(s.file, s.failure.line, s.name, conclusion)
}

func conclude(f *format.File, line int64, unit, conclusion string) {
	f.Segment().Stage = table.StageBootstrap
	f.Note(nil, &format.Clue{Role: table.RoleVerdict, Level: table.Error, Component: unit, Text: conclusion, Line: line})
	f.AddVerdict(format.Verdict{Judge: format.ByState, Install: true, Result: table.Failure, Stage: table.StageBootstrap, Line: line})
}

// unitList reads the list of units that failed.
type unitList struct{}

var bundleName = regexp.MustCompile(`log-bundle-(\d{4})(\d\d)(\d\d)\d{6}`)

func watch(f *format.File) format.Watcher {
	// The bundle's journals have no year, but its name has.
	if f.Run.Anchor == 0 && f.Kind == table.KindBundle {
		if m := bundleName.FindStringSubmatch(f.Path); m != nil {
			f.Run.Anchor = clock.Parse(m[1] + "-" + m[2] + "-" + m[3] + "T00:00:00Z")
		}
	}
	if f.Base() != "failed-units.txt" {
		return nil
	}
	return unitList{}
}

// * bootkube.service loaded failed failed Bootstrap a Kubernetes cluster
func (unitList) Line(l *format.Line) {
	fields := strings.Fields(strings.TrimLeft(string(l.Text), "*● "))
	if l.Known = len(fields) < 3 || fields[2] != "failed"; !l.Known {
		l.Role, l.Level, l.Subject = table.RoleLog, table.Error, fields[0]
	}
}

func (unitList) End() {}
