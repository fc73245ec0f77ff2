package source

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flakehouse/flakehouse/internal/prowtest"
	"github.com/flakehouse/flakehouse/internal/store/storetest"
	"github.com/flakehouse/flakehouse/pipeline/internal/provider"
)

const day = 24 * time.Hour

type (
	Filter = provider.Filter
	Ref    = provider.Ref
)

var monday = time.Date(2026, 12, 7, 0, 0, 0, 0, time.UTC)

func find(t *testing.T, address string, filter Filter) (*Source, []Ref, Survey) {
	t.Helper()
	src, err := Open(t.Context(), Spec{Address: address}, Access{Store: storetest.Quick})
	if err != nil {
		t.Fatal(err)
	}
	var refs []Ref
	survey, err := src.Find(t.Context(), Query{Filter: filter}, func(ref Ref) { refs = append(refs, ref) })
	if err != nil {
		t.Fatal(err)
	}
	slices.SortFunc(refs, func(a, b Ref) int { return strings.Compare(a.Key, b.Key) })
	return src, refs, survey
}

func findIDs(t *testing.T, address string, filter Filter) []string {
	t.Helper()
	src, refs, _ := find(t, address, filter)
	var ids []string
	for _, ref := range refs {
		identity, err := src.Identify(t.Context(), ref, nil)
		if err != nil {
			t.Fatal(err)
		}
		ids = append(ids, identity.ID)
	}
	slices.Sort(ids)
	return ids
}

func wantRuns(t *testing.T, address string, filter Filter, runs ...prowtest.Run) {
	t.Helper()
	var want []string
	for _, run := range runs {
		want = append(want, run.ID())
	}
	slices.Sort(want)
	if diff := cmp.Diff(want, findIDs(t, address, filter)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", address, diff)
	}
}

// inEachStore calls test with the address of a folder, a GCS bucket and an S3 bucket that hold the files.
func inEachStore(t *testing.T, files prowtest.Files, test func(t *testing.T, root string)) {
	t.Run("folder", func(t *testing.T) { test(t, files.Write(t, t.TempDir())) })
	for name, start := range map[string]func(testing.TB) *storetest.Server{"gcs": storetest.GCS, "s3": storetest.S3} {
		t.Run(name, func(t *testing.T) {
			server := start(t)
			files.Upload(server)
			test(t, server.URL)
		})
	}
}

func TestEveryProwLayoutIsFound(t *testing.T) {
	periodic := prowtest.Run{Job: "nightly", Start: monday}
	counter := prowtest.Run{Job: "old-site", Start: monday, Counter: 12}
	pull := prowtest.Run{Job: "pull-unit", Start: monday, Under: "pr-logs/pull/org_repo/7/"}
	defaultRepo := prowtest.Run{Job: "pull-unit", Start: monday.Add(time.Hour), Under: "pr-logs/pull/8/"}
	legacy := prowtest.Run{Job: "pull-old", Start: monday, Counter: 3, Under: "pr-logs/pull/repo/9/"}
	batch := prowtest.Run{Job: "pull-unit", Start: monday.Add(2 * time.Hour), Under: "pr-logs/pull/batch/"}
	all := []prowtest.Run{periodic, counter, pull, defaultRepo, legacy, batch}
	files := prowtest.Bucket(all...).Add(prowtest.Files{"logs/nightly/latest-build.txt": periodic.Build()})

	inEachStore(t, files.Under("mirror/"), func(t *testing.T, root string) {
		for _, filter := range []Filter{{}, {Since: monday}} {
			wantRuns(t, root, filter, all...)
			wantRuns(t, root+"/mirror/logs", filter, periodic, counter)
			wantRuns(t, root+"/mirror/logs/nightly/", filter, periodic)
			wantRuns(t, root+"/mirror/pr-logs/pull", filter, pull, defaultRepo, legacy, batch)
			wantRuns(t, root+"/mirror/pr-logs/pull/org_repo/7", filter, pull)
			wantRuns(t, root+"/mirror/pr-logs/directory", filter, pull, defaultRepo, legacy)
			wantRuns(t, root+"/mirror/pr-logs/directory/pull-unit", filter, pull, defaultRepo)
		}
		for _, run := range all {
			wantRuns(t, root+"/mirror/"+run.Dir(), Filter{}, run)
		}
		wantRuns(t, root+"/mirror/pr-logs/directory/pull-old/3.txt", Filter{}, legacy)
		wantRuns(t, root, Filter{Jobs: []string{"night*", "pull-o?d"}}, periodic, legacy)
		wantRuns(t, root+"/mirror/logs/nightly", Filter{Since: monday.Add(time.Millisecond)})
		wantRuns(t, root+"/mirror/pr-logs/directory/pull-unit", Filter{Until: defaultRepo.Start}, pull)
	})
}

func TestABucketIsListedByPrefixFromAnOffset(t *testing.T) {
	server := storetest.GCS(t)
	runs := prowtest.Series(30, monday, day)
	pull := prowtest.Run{Job: "pull-unit", Start: runs[29].Start, Under: "pr-logs/pull/org_repo/7/"}
	prowtest.Bucket(append(runs, pull)...).Add(prowtest.Files{"releases/a/b.tar": "x"}).Upload(server)

	_, refs, survey := find(t, server.URL, Filter{Since: runs[24].Start})
	if len(refs) != 7 || !slices.Equal(survey.PassedOver, []string{server.URL + "/releases"}) {
		t.Errorf("found %v, passed over %v", refs, survey.PassedOver)
	}
	var listed []string
	for _, request := range server.TakeRequests() {
		listed = append(listed, string(request.Op)+" "+request.Key)
	}
	slices.Sort(listed)
	want := []string{
		"list ", "list logs/", "list logs/periodic-4.21-e2e-aws/", "list logs/periodic-4.21-e2e-azure/", "list logs/periodic-4.21-e2e-gcp/",
		"list pr-logs/", "list pr-logs/directory/", "list pr-logs/directory/pull-unit/", "list pr-logs/pull/batch/",
	}
	if diff := cmp.Diff(want, listed); diff != "" {
		t.Errorf("requests (-want +got):\n%s", diff)
	}
}

func TestOldCountersCostFewRequests(t *testing.T) {
	server := storetest.GCS(t)
	// 100 to 199 sort before the offset of any recent snowflake, and 200 on after it.
	for _, first := range []int{100, 150} {
		var runs []prowtest.Run
		for i := range 100 {
			runs = append(runs, prowtest.Run{Job: "from-" + strings.Repeat("x", first/50), Counter: first + i, Start: monday.Add(time.Duration(i-100) * 2 * day)})
		}
		prowtest.Bucket(runs...).Upload(server)
		job := server.URL + "/logs/" + runs[0].Job
		window := Filter{Since: runs[48].Start, Until: runs[52].Start.Add(-day - time.Hour)}
		server.TakeRequests()
		find(t, job, window)
		if n := len(server.TakeRequests()); n > 20 {
			t.Errorf("%d requests", n)
		}
		wantRuns(t, job, window, runs[48:52]...)
	}
}

func TestFoldersThatAreOneRun(t *testing.T) {
	files := prowtest.Files{}
	for _, key := range []string{
		"cluster/.openshift_install.log", "cluster/log-bundle-1.tar.gz", "cluster/auth/kubeconfig",
		"log-bundle-2/serial/master-0.log",
		"renamed/bootstrap/journals/bootkube.log",
		"must-gather.local.3/timestamp", "must-gather.local.3/image/namespaces/dns/core/events.yaml",
		"inspected/namespaces/dns/core/events.yaml",
		"zuul/46/499246/21/check/unit/f2127ec/logs/job-output.txt.gz",
		"zuul/logs/job-output.txt",
		"saved/started.json", "saved/artifacts/step/finished.json",
		"step/finished.json", "step/build-log.txt",
		"logs/web/2026/access.log", "bootstrap/notes.txt", ".hidden.log",
		".git/HEAD", "lake/_log/0.json", "lake/_manifests/0.json",
	} {
		files[key] = key
	}
	want := []Ref{
		{System: "loose", Key: ".hidden.log"}, {System: "loose", Key: "bootstrap/notes.txt"},
		{System: "loose", Key: "cluster/"}, {System: "loose", Key: "inspected/"}, {System: "loose", Key: "log-bundle-2/"},
		{System: "loose", Key: "logs/web/2026/access.log"},
		{System: "loose", Key: "must-gather.local.3/"}, {System: "loose", Key: "renamed/"},
		{System: "prow", Key: "saved/"},
		{System: "loose", Key: "step/build-log.txt"}, {System: "loose", Key: "step/finished.json"},
		{System: "zuul", Key: "zuul/46/499246/21/check/unit/f2127ec/logs/"}, {System: "zuul", Key: "zuul/logs/"},
	}
	inEachStore(t, files, func(t *testing.T, root string) {
		_, refs, _ := find(t, root, Filter{})
		for i := range refs {
			refs[i] = Ref{System: refs[i].System, Key: refs[i].Key}
		}
		if diff := cmp.Diff(want, refs); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		if ids := findIDs(t, root+"/zuul/46", Filter{}); !slices.Equal(ids, []string{"unit/f2127ec"}) {
			t.Errorf("the Zuul build is %v", ids)
		}
		if _, refs, _ := find(t, root+"/step/build-log.txt", Filter{}); len(refs) != 1 || !refs[0].Loose {
			t.Errorf("a named file gave %v", refs)
		}
	})
}

func TestADownloadedRunKeepsItsID(t *testing.T) {
	for _, run := range []prowtest.Run{{Job: "nightly", Start: monday}, {Job: "old-site", Start: monday, Counter: 12}} {
		wantRuns(t, run.Content().Under("whatever/").Write(t, t.TempDir()), Filter{}, run)
		bare := run.Content()
		delete(bare, "prowjob.json")
		wantRuns(t, bare.Under(run.Job+"/"+run.Build()+"/").Write(t, t.TempDir()), Filter{}, run)
	}
}

func TestNothingLeadsOutsideTheSource(t *testing.T) {
	run := prowtest.Run{Job: "unit", Start: monday, Under: "pr-logs/pull/7/"}
	dir := run.Files().Under("source/").Add(run.Files().Under("outside/")).Write(t, t.TempDir())
	pointer := filepath.Join(dir, "source/pr-logs/directory/unit", run.Build()+".txt")
	for _, body := range []string{
		"", "<html>",
		filepath.Join(dir, "outside"),
		"gs://b/pr-logs/pull/../../../outside/" + run.Dir(),
		"gs://b/pr-logs/pull/7/other-job/" + run.Build(),
		"gs://b/pr-logs/pull/8/unit/" + run.Build(),
	} {
		if err := os.WriteFile(pointer, []byte(body), 0o600); err != nil {
			t.Fatal(err)
		}
		src, refs, _ := find(t, filepath.Dir(pointer), Filter{})
		if _, err := src.Open(t.Context(), refs[0], Reading{}); !errors.Is(err, provider.ErrBadPointer) {
			t.Errorf("%q: %v", body, err)
		}
	}

	links := t.TempDir()
	if err := errors.Join(os.Symlink(dir, links+"/folder"), os.Symlink(pointer, links+"/file.log")); err != nil {
		t.Fatal(err)
	}
	if _, refs, _ := find(t, links, Filter{}); len(refs) != 0 {
		t.Errorf("links led to %v", refs)
	}
	wantRuns(t, links+"/folder/outside", Filter{}, run) // one that the user names is followed
}

func TestOneUnlistedJobSparesTheOthers(t *testing.T) {
	server := storetest.GCS(t)
	prowtest.Bucket(prowtest.Series(3, monday, day)...).Upload(server)
	server.Inject(func(r storetest.Request) (fault storetest.Fault) {
		if strings.Contains(r.Key, "gcp") {
			fault.Status = http.StatusServiceUnavailable
		}
		return fault
	})
	if _, refs, survey := find(t, server.URL, Filter{}); len(refs) != 2 || len(survey.Unlisted) != 1 {
		t.Errorf("found %v, with %v", refs, survey)
	}
}

func TestAMissingPrefixIsAnError(t *testing.T) {
	server := storetest.GCS(t)
	prowtest.Bucket(prowtest.Series(1, monday, day)...).Upload(server)
	for _, key := range []string{"/logs/periodic", "/logs/periodic/"} {
		src, err := Open(t.Context(), Spec{Address: server.URL + key}, Access{Store: storetest.Quick})
		if err == nil {
			_, err = src.Find(t.Context(), Query{}, func(Ref) {})
		}
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", key, err)
		}
	}
}
