package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
	"go.yaml.in/yaml/v3"

	"github.com/flakehouse/flakehouse/extract"
)

const maxMetadataBytes = 4 << 20

// Identity says which run a Ref leads to, whichever way it was reached.
type Identity struct {
	// ID is job/build for a CI run, with @start where builds are counters, and
	// otherwise logs- and a hash of the content.
	ID    string    `json:"id"`
	Job   string    `json:"job,omitempty"`
	Build string    `json:"build,omitempty"`
	Start time.Time `json:"start,omitzero"` // zero where only the logs can tell
}

// ByContent reports whether the run has no name but its content.
func (i Identity) ByContent() bool { return !strings.Contains(i.ID, "/") }

// Glance returns what the key alone says of a run. The ID is empty unless that is enough.
func (s *Source) Glance(ref Ref) Identity {
	if ref.Kind != ProwRun && ref.Kind != ProwPointer {
		return Identity{}
	}
	job, build := s.jobAndBuild(ref)
	if issued, isSnowflake := issuedAt(build); isSnowflake {
		return ciIdentity(job, build, issued)
	}
	return Identity{Job: job, Build: build}
}

func (s *Source) jobAndBuild(ref Ref) (job, build string) {
	path := s.path(ref.Key)
	return baseName(parent(path)), strings.TrimSuffix(baseName(path), ".txt")
}

func ciIdentity(job, build string, start time.Time) Identity {
	return Identity{ID: strings.ToValidUTF8(job+"/"+build, "\uFFFD"), Job: job, Build: build, Start: start}
}

// Identify reads as little as it can to name a run.
func (s *Source) Identify(ctx context.Context, ref Ref) (identity Identity, err error) {
	switch ref.Layout() {
	case extract.Prow:
		identity, err = s.identifyProw(ctx, ref)
	case extract.Zuul:
		identity, err = s.identifyZuul(ctx, ref)
	}
	if identity.ID != "" || err != nil {
		return identity, err
	}
	return s.identifyContent(ctx, ref)
}

func (s *Source) identifyProw(ctx context.Context, ref Ref) (Identity, error) {
	known := s.Glance(ref)
	if known.ID != "" {
		return known, nil
	}
	ref, err := s.follow(ctx, ref)
	if err != nil {
		return known, err
	}
	var started struct{ Timestamp int64 }
	if err := s.readMetadata(ctx, ref.Key+"started.json", json.Unmarshal, &started); err != nil {
		return known, err
	}
	var prowJob struct {
		Spec   struct{ Job string }
		Status struct {
			BuildID   string `json:"build_id"`
			StartTime time.Time
		}
	}
	if ref.Kind == StrayProwRun || started.Timestamp == 0 {
		if err := s.readMetadata(ctx, ref.Key+"prowjob.json", json.Unmarshal, &prowJob); err != nil {
			return known, err
		}
	}
	job, build := s.jobAndBuild(ref)
	if ref.Kind == StrayProwRun && prowJob.Spec.Job != "" {
		job = prowJob.Spec.Job
	}
	if ref.Kind == StrayProwRun && isNumber(prowJob.Status.BuildID) {
		build = prowJob.Status.BuildID
	}
	start := prowJob.Status.StartTime.UTC()
	if started.Timestamp != 0 {
		start = time.Unix(started.Timestamp, 0).UTC()
	}
	return prowIdentity(job, build, start), nil
}

func prowIdentity(job, build string, start time.Time) Identity {
	if issued, isSnowflake := issuedAt(build); isSnowflake {
		return ciIdentity(job, build, issued)
	}
	if !isNumber(build) {
		return Identity{}
	}
	identity := ciIdentity(job, build, start)
	if !start.IsZero() { // counters start again on every site
		identity.ID += start.Format("@20060102T150405Z")
	}
	return identity
}

// zuulPath is the end of a build folder's path: the job and the start of the build's id.
var zuulPath = regexp.MustCompile(`/([^/]+)/([0-9a-f]{7})$`)

func (s *Source) identifyZuul(ctx context.Context, ref Ref) (Identity, error) {
	var inventory struct {
		All struct {
			Vars struct{ Zuul struct{ Job, Build string } }
		}
	}
	if err := s.readMetadata(ctx, ref.Key+"zuul-info/inventory.yaml", yaml.Unmarshal, &inventory); err != nil {
		return Identity{}, err
	}
	if zuul := inventory.All.Vars.Zuul; zuul.Job != "" && zuul.Build != "" {
		return ciIdentity(zuul.Job, zuul.Build, time.Time{}), nil
	}
	if m := zuulPath.FindStringSubmatch(s.runPath(ref)); m != nil {
		return ciIdentity(m[1], m[2], time.Time{}), nil
	}
	return Identity{}, nil
}

// readMetadata fills in what it can. Extraction reports a missing or damaged file.
func (s *Source) readMetadata(ctx context.Context, key string, decode func([]byte, any) error, into any) error {
	body, err := s.readSmall(ctx, key, maxMetadataBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		_ = decode(body, into)
	}
	return err
}

// identifyContent hashes a run's files without their names, so that a copy or
// a renamed file is the same run.
func (s *Source) identifyContent(ctx context.Context, ref Ref) (Identity, error) {
	files, err := s.files(ctx, ref)
	if err != nil {
		return Identity{}, err
	}
	var sums []string
	for _, file := range files {
		if extract.IsSecret(file.Path) {
			sums = append(sums, file.Path)
			continue
		}
		sum, err := hashFile(ctx, file.File)
		if err != nil {
			return Identity{}, err
		}
		sums = append(sums, sum)
	}
	slices.Sort(sums)
	return Identity{ID: fmt.Sprintf("logs-%016x", xxh3.HashString(strings.Join(sums, "\n")))}, nil
}

func hashFile(ctx context.Context, file extract.File) (string, error) {
	body, err := file.Open(ctx)
	if err != nil {
		return "", err
	}
	defer body.Close()
	hash := xxh3.New()
	for err == nil {
		if _, err = io.CopyN(hash, body, 16<<20); err == nil {
			err = ctx.Err()
		}
	}
	if err != io.EOF { //nolint:errorlint // A wrapped EOF is a failed download.
		return "", err
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes()), nil
}

// Fingerprint lets a later ingest know a run again without reading it. It is
// empty where naming the run costs no more than that.
func (s *Source) Fingerprint(ctx context.Context, ref Ref) (string, error) {
	if s.Glance(ref).ID != "" || (ref.Layout() != extract.Loose && !s.Remote()) {
		return "", nil
	}
	hash := xxh3.New()
	fmt.Fprintln(hash, s.URL(ref.Key))
	if ref.Layout() == extract.Loose { // a finished CI run never changes
		files, err := s.files(ctx, ref)
		if err != nil {
			return "", err
		}
		for _, file := range files {
			fmt.Fprintf(hash, "%q %d %s\n", file.Path, file.Size, file.version)
		}
	}
	return fmt.Sprintf("%016x", hash.Sum64()), nil
}
