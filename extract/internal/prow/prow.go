// Package prow reads a Prow run's metadata, in its old and new spellings, and the variants in its job name.
package prow

import (
	"cmp"
	"io"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/internal/jsondoc"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Format reads started.json, finished.json and prowjob.json.
var Format = format.Format{
	Name:    "prow",
	Version: 1,
	Claims:  func(f *format.File) bool { return documentOf(f) != "" },
	Read:    read,
	Finish: func(run *format.Run) {
		// A metadata file that was named by itself.
		if m := format.State[metadata](run); m.read && !run.InCI {
			Describe(run, "")
		}
	},
}

type metadata struct {
	read     bool
	started  started
	finished finished
	job      prowJob
	// finishedFile and jobFile are where a verdict comes from.
	finishedFile, jobFile *format.File
}

type started struct {
	Timestamp   looseText         `json:"timestamp"`
	Pull        looseText         `json:"pull"`
	Repos       map[string]string `json:"repos"`
	JobVersion  string            `json:"job-version"`
	RepoVersion string            `json:"repo-version"`
	Version     string            `json:"version"`
}

type finished struct {
	Timestamp  looseText `json:"timestamp"`
	Passed     *bool     `json:"passed"`
	Result     string    `json:"result"`
	JobVersion string    `json:"job-version"`
	Version    string    `json:"version"`
}

type prowJob struct {
	Metadata struct {
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		Type      string `json:"type"`
		Job       string `json:"job"`
		Refs      *refs  `json:"refs"`
		ExtraRefs []refs `json:"extra_refs"`
		PodSpec   struct {
			Containers []struct {
				Env []struct {
					Name  string `json:"name"`
					Value string `json:"value"`
				} `json:"env"`
			} `json:"containers"`
		} `json:"pod_spec"`
	} `json:"spec"`
	Status struct {
		StartTime      string    `json:"startTime"`
		PendingTime    string    `json:"pendingTime"`
		CompletionTime string    `json:"completionTime"`
		State          string    `json:"state"`
		Description    string    `json:"description"`
		URL            string    `json:"url"`
		BuildID        looseText `json:"build_id"`
	} `json:"status"`
}

type refs struct {
	Org     string `json:"org"`
	Repo    string `json:"repo"`
	BaseRef string `json:"base_ref"`
	BaseSHA string `json:"base_sha"`
	Pulls   []pull `json:"pulls"`
}

type pull struct {
	Number int64  `json:"number"`
	SHA    string `json:"sha"`
}

// looseText is a value that some writers quote and others do not.
type looseText string

// UnmarshalJSON takes a string or a number.
func (t *looseText) UnmarshalJSON(value []byte) error {
	if string(value) != "null" {
		*t = looseText(strings.Trim(string(value), `"`))
	}
	return nil
}

// documentOf names the metadata file that f is. Each step has a finished.json too, which is no run's.
func documentOf(f *format.File) string {
	switch {
	case f.Kind == table.KindMetadata && f.Run.InCI && strings.HasSuffix(f.Path, ".json") && !strings.Contains(f.Path, "/"):
		return f.Path
	case f.Run.InCI || strings.Contains(f.Path, "/") || !jsondoc.Starts(f.Head):
		return ""
	case format.Holds(f.Head, `"ProwJob"`):
		return "prowjob.json"
	case format.Holds(f.Head, `"timestamp"`) && format.Holds(f.Head, `"passed"`):
		return "finished.json"
	case f.Kind == table.KindMetadata && format.Holds(f.Head, `"timestamp"`):
		return f.Path
	}
	return ""
}

func read(f *format.File, r io.Reader) error {
	m, d := format.State[metadata](f.Run), jsondoc.NewDecoder(r, f.Run.Limits)
	m.read, f.Kind = true, table.KindMetadata
	switch documentOf(f) {
	case "started.json":
		return d.Explain(jsondoc.Decode(d, &m.started))
	case "finished.json":
		m.finishedFile = f
		return d.Explain(jsondoc.Decode(d, &m.finished))
	}
	var document struct {
		prowJob
		Items []prowJob `json:"items"`
	}
	err := jsondoc.Decode(d, &document)
	if m.jobFile, m.job = f, document.prowJob; len(document.Items) > 0 {
		m.job = document.Items[0]
	}
	if len(document.Items) > 1 {
		f.Damaged("it lists %d jobs, of which only the first was read", len(document.Items))
	}
	return d.Explain(err)
}

// verdict returns the result and the file that states it, or nil while the run has not finished.
func (m *metadata) verdict(run *format.Run) (table.Result, *format.File) {
	state := resultOf(m.job.Status.State)
	pod := resultOf(m.finished.Result)
	switch {
	case pod == "" && m.finished.Passed != nil && *m.finished.Passed:
		pod = table.Success
	case pod == "" && m.finished.Passed != nil && m.finished.Timestamp != "":
		pod = table.Failure
	}
	switch {
	case state != "" && (pod == "" || pod == table.Failure && state != table.Success):
		// The pod reports a plain failure where Prow knows that it was aborted or evicted.
		return state, m.jobFile
	case pod != "" || m.finished.Timestamp != "":
		return cmp.Or(pod, table.Unknown), m.finishedFile
	}
	for _, f := range run.Files {
		// A verdict that cannot be read will not get better by waiting.
		if f.Path == "finished.json" && f.Status != table.Parsed {
			return table.Unknown, f
		}
	}
	return "", nil
}

func resultOf(word string) table.Result {
	switch result := table.Result(strings.ToLower(word)); result {
	case table.Success, table.Failure, table.Aborted, table.Errored:
		return result
	case "fail", "failed", "unstable":
		return table.Failure
	}
	return ""
}
