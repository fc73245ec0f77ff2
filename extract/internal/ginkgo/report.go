// Package ginkgo reads Ginkgo's console and its JSON report, and names each spec as its JUnit report does.
package ginkgo

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/jsondoc"
	"github.com/flakehouse/flakehouse/extract/internal/testrun"
	"github.com/flakehouse/flakehouse/extract/table"
)

const name = "ginkgo"

// Format gives a test for each spec, and a wrapper for each of the suite's own nodes.
var Format = format.Format{
	Name:    name,
	Version: 1,
	Wants:   format.WantsReports("report.json", "*ginkgo*.json"),
	Claims: func(f *format.File) bool {
		return jsondoc.Starts(f.Head) && format.Contains(f.Head, `"SuiteDescription"`) && format.Contains(f.Head, `"SuiteSucceeded"`)
	},
	Read:  read,
	Watch: testrun.Watch(func(f *format.File) format.Watcher { return &watcher{file: f} }),
	Cues:  format.Cues{Starts: []string{"Running Suite: ", "•", "↺", "Summarizing ", "[FAILED] ", "[PANICKED] "}},
}

type spec struct {
	Containers      []string   `json:"ContainerHierarchyTexts"`
	ContainerLabels [][]string `json:"ContainerHierarchyLabels"`
	NodeType        string     `json:"LeafNodeType"`
	Text            string     `json:"LeafNodeText"`
	Labels          []string   `json:"LeafNodeLabels"`
	State           string     `json:"State"`
	Nanoseconds     float64    `json:"RunTime"`
	Attempts        int64      `json:"NumAttempts"`
	Repeats         int64      `json:"MaxMustPassRepeatedly"`
	Failure         failure    `json:"Failure"`
	Earlier         []struct {
		Failure failure `json:"Failure"`
	} `json:"AdditionalFailures"`
	Output string `json:"CapturedGinkgoWriterOutput"`
}

type failure struct {
	Message string `json:"Message"`
	Panic   string `json:"ForwardedPanic"`
}

func read(f *format.File, r io.Reader) error {
	f.Kind = table.KindJUnit
	d := jsondoc.NewDecoder(r, f.Run.Limits)
	return d.Explain(d.Elements(func() error { return readSuite(f, d) }))
}

func readSuite(f *format.File, d *jsondoc.Decoder) error {
	source := testrun.Source{Format: name, Rank: testrun.Report}
	whole := testrun.Attempt{Kind: table.CaseWrapper, Line: d.Line(), Failed: true}
	var path string
	var reasons []string
	succeeded, specFailed := true, false
	err := d.Members(func(key string) error {
		switch key {
		case "SuitePath":
			return jsondoc.Decode(d, &path)
		case "SuiteDescription":
			return jsondoc.Decode(d, &whole.Suite)
		case "SuiteSucceeded":
			return jsondoc.Decode(d, &succeeded)
		case "SpecialSuiteFailureReasons":
			return jsondoc.Decode(d, &reasons)
		case "StartTime", "EndTime":
			var at string
			err := jsondoc.Decode(d, &at)
			if !f.Run.InCI {
				f.Run.Saw(clock.Parse(at))
			}
			return err
		case "SpecReports":
			return d.Elements(func() error {
				var s spec
				line := d.Line()
				if err := jsondoc.Decode(d, &s); err != nil {
					return err
				}
				a := s.attempt(whole.Suite, line)
				specFailed = specFailed || a.Failed
				testrun.Add(f, source, a)
				return nil
			})
		}
		return d.SkipValue()
	})
	// Such a suite did not compile, or ran out of time between specs.
	if err == nil && !succeeded && !specFailed {
		whole.Name, whole.Message = cmp.Or(whole.Suite, path), strings.Join(reasons, "\n")
		testrun.Add(f, source, &whole)
	}
	return err
}

func (s *spec) attempt(suite string, line int64) *testrun.Attempt {
	a := &testrun.Attempt{
		Suite: suite, Class: suite, Name: s.name(), Line: line, Seconds: new(max(0, s.Nanoseconds) / 1e9),
		Skipped: s.State == "skipped" || s.State == "pending", Message: cmp.Or(s.Failure.Panic, s.Failure.Message),
	}
	if a.Failed = !a.Skipped && s.State != "passed"; a.Failed {
		a.Body = strings.TrimSpace(a.Message + "\n" + s.Output)
	}
	if s.NodeType != "It" {
		a.Kind = table.CaseWrapper
	}
	// MustPassRepeatedly gives a spec several attempts too, all of which passed.
	if s.Attempts > 1 && s.Repeats <= 1 {
		a.Reruns, a.PassedOnRerun = s.Attempts-1, s.State == "passed"
		if a.PassedOnRerun && len(s.Earlier) > 0 {
			a.Message = s.Earlier[0].Failure.Message
		}
	}
	return a
}

func (s *spec) name() string {
	words := slices.DeleteFunc(slices.Concat([]string{"[" + s.NodeType + "]"}, s.Containers, []string{s.Text}), func(text string) bool { return text == "" })
	var labels []string
	for _, label := range append(slices.Concat(s.ContainerLabels...), s.Labels...) {
		if !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	if len(labels) > 0 {
		words = append(words, "["+strings.Join(labels, ", ")+"]")
	}
	return strings.Join(words, " ")
}
