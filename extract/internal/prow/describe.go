package prow

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// Describe fills in the run's row once its metadata is read, and reports whether the run has finished.
func Describe(run *format.Run, path string) bool {
	m, row := format.State[metadata](run), &run.Run
	describePath(row, path)
	row.Job, row.BuildID = cmp.Or(m.job.Spec.Job, row.Job), cmp.Or(string(m.job.Status.BuildID), row.BuildID)
	row.JobType, row.URL = cmp.Or(m.job.Spec.Type, row.JobType), m.job.Status.URL

	status := m.job.Status
	start := cmp.Or(epoch(m.started.Timestamp), clock.Parse(status.PendingTime), clock.Parse(status.StartTime), issuedAt(row.BuildID))
	row.StartedAt = format.Time(start)
	row.FinishedAt = format.Time(cmp.Or(epoch(m.finished.Timestamp), clock.Parse(status.CompletionTime)))
	run.Anchor = start

	row.Payload = m.payload()
	m.describeCode(row)
	describeVariants(row)

	result, file := m.verdict(run)
	if file == nil {
		return false
	}
	file.AddVerdict(format.Verdict{Judge: format.ByCI, Result: result})
	if result.Failed() && status.Description != "" && status.Description != "Job failed." {
		m.jobFile.Note(nil, &format.Sign{Role: table.RoleVerdict, Level: table.Error, Component: "prow", Text: status.Description})
	}
	return true
}

var (
	pullPath  = regexp.MustCompile(`pr-logs/pull/(?:([^/]+)/)?(\d+|batch)/([^/]+)/(\d+)$`)
	plainPath = regexp.MustCompile(`([^/]+)/(\d+)$`)
)

func describePath(row *table.Run, path string) {
	if m := pullPath.FindStringSubmatch(path); m != nil {
		row.Repo, row.Job, row.BuildID, row.JobType = strings.Replace(m[1], "_", "/", 1), m[3], m[4], "presubmit"
		if row.PR, _ = strconv.ParseInt(m[2], 10, 64); row.PR == 0 {
			row.JobType = "batch"
		}
		return
	}
	if m := plainPath.FindStringSubmatch(path); m != nil {
		row.Job, row.BuildID = m[1], m[2]
	}
	// The path does not tell these two apart, but the usual names do.
	switch prefix, _, _ := strings.Cut(row.Job, "-"); prefix {
	case "periodic", "ci":
		row.JobType = "periodic"
	case "branch", "post":
		row.JobType = "postsubmit"
	}
}

func epoch(seconds looseText) int64 {
	const year3000 = 32503680000
	if n, err := strconv.ParseFloat(string(seconds), 64); err == nil && n > 0 && n < year3000 {
		return int64(n * 1e6)
	}
	return 0
}

// issuedAt reads the time in a snowflake id. A counter has none.
func issuedAt(buildID string) int64 {
	const snowflakeEpochMillis, snowflakeDigits = 1288834974657, 19
	id, err := strconv.ParseInt(buildID, 10, 64)
	if err != nil || len(buildID) != snowflakeDigits {
		return 0
	}
	return (id>>22 + snowflakeEpochMillis) * 1000
}

func (m *metadata) payload() string {
	if tag := m.job.Metadata.Annotations["release.openshift.io/tag"]; tag != "" {
		return tag
	}
	for _, container := range m.job.Spec.PodSpec.Containers {
		for _, variable := range container.Env {
			if tag := variable.Value[strings.LastIndexByte(variable.Value, ':')+1:]; variable.Name == "RELEASE_IMAGE_LATEST" && format.ReleaseOf(tag) != "" {
				return tag
			}
		}
	}
	return ""
}

// describeCode says what was tested. The "revision" of finished.json may be a
// branch name, and "repo-commit" a local merge, so neither is used.
func (m *metadata) describeCode(row *table.Run) {
	tested := m.job.Spec.Refs
	if tested == nil && row.JobType != "periodic" {
		tested = m.started.refs()
	}
	if tested == nil {
		if extra := m.job.Spec.ExtraRefs; len(extra) > 0 {
			row.Repo = extra[0].Org + "/" + extra[0].Repo
		}
		row.Revision = cmp.Or(row.Payload, m.builtVersion())
		return
	}
	row.Repo = tested.Org + "/" + tested.Repo
	commits := []string{tested.BaseSHA}
	for _, p := range tested.Pulls {
		commits = append(commits, p.SHA)
	}
	switch {
	case len(tested.Pulls) == 1 && row.JobType != "batch":
		row.PR, row.JobType = tested.Pulls[0].Number, cmp.Or(row.JobType, "presubmit")
	case len(tested.Pulls) > 1:
		row.JobType = cmp.Or(row.JobType, "batch")
	}
	if !slices.Contains(commits, "") && (row.PR == 0 || len(tested.Pulls) > 0) {
		row.Revision = strings.Join(commits, ",")
	}
	row.Revision = cmp.Or(row.Revision, row.Payload)
}

// builtVersion returns a Kubernetes version that names a commit, such as v1.30.0-alpha.1.5+0a1b2c3d.
func (m *metadata) builtVersion() string {
	for _, version := range []string{m.finished.JobVersion, m.finished.Version, m.started.JobVersion, m.started.RepoVersion, m.started.Version} {
		if strings.Contains(version, "+") {
			return version
		}
	}
	return ""
}

// refs reads "org/repo": "main:<base>,<pr>:<sha>", preferring the repository with a pull request.
func (s *started) refs() *refs {
	var best *refs
	for _, name := range slices.Sorted(maps.Keys(s.Repos)) {
		parts := strings.Split(s.Repos[name], ",")
		r := &refs{}
		r.Org, r.Repo, _ = strings.Cut(name, "/")
		r.BaseRef, r.BaseSHA, _ = strings.Cut(parts[0], ":")
		for _, part := range parts[1:] {
			fields := append(strings.Split(part, ":"), "")
			number, _ := strconv.ParseInt(fields[0], 10, 64)
			r.Pulls = append(r.Pulls, pull{number, fields[1]})
		}
		if len(r.Pulls) > 0 || best == nil && r.BaseSHA != "" {
			best = r
		}
	}
	return best
}
