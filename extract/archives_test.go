package extract_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/extract/internal/formattest"
	"github.com/flakehouse/flakehouse/extract/table"
)

func tarOf(t testing.TB, pairs ...string) string {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	check(t, w.WriteHeader(&tar.Header{Name: "link", Linkname: "/etc/passwd", Typeflag: tar.TypeSymlink}))
	for pair := range slices.Chunk(pairs, 2) {
		check(t, w.WriteHeader(&tar.Header{Name: pair[0], Size: int64(len(pair[1]))}))
		_, err := w.Write([]byte(pair[1]))
		check(t, err)
	}
	check(t, w.Close())
	return out.String()
}

func zipOf(t testing.TB, method uint16, pairs ...string) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for pair := range slices.Chunk(pairs, 2) {
		member, err := w.CreateHeader(&zip.FileHeader{Name: pair[0], Method: method})
		check(t, err)
		_, err = member.Write([]byte(pair[1]))
		check(t, err)
	}
	check(t, w.Close())
	return out.String()
}

func gzipOf(text string) string { return string(formattest.Gzip([]byte(text))) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestArchivesNestAndAreKnownByTheirBytes(t *testing.T) {
	inner := string(formattest.XZ([]byte(tarOf(t, "./logs/a.log", gzipOf("one\n"), "rendered-assets/x.yaml", "no\n", "auth/kubeconfig", "no\n"))))
	for _, method := range []uint16{zip.Store, zip.Deflate} {
		r := loose(t, "download", zipOf(t, method, "folder/", "", "inner", inner, "../b.log", "two PK\x07\x08 in the text of a member\n"+strings.Repeat("\n", 40_000)))
		var got []string
		for _, e := range r.Events {
			got = append(got, e.Artifact+" "+e.Message[:3])
		}
		if diff := cmp.Diff([]string{"download!inner!logs/a.log one", "download!b.log two"}, got); diff != "" {
			t.Errorf("method %d: %s\n%s", method, diff, r)
		}
	}
}

func TestABundlePackedAndUnpackedCountsOnce(t *testing.T) {
	const member, line = "log-bundle-20260309120000/bootstrap/containers/etcd-0a.log", "one line\n"
	r := loose(t, "expanded-log-bundle/"+member, line, "log-bundle-20260309120000.tar", gzipOf(tarOf(t, member, line, member+".2", line)))
	if len(r.Events) != 2 || r.Events[0].Component != "etcd" || !strings.HasPrefix(r.Artifacts[2].Problem, "a copy of expanded-log-bundle/") {
		t.Errorf("got\n%s", r)
	}
}

func TestACutArchiveKeepsItsWholeMembers(t *testing.T) {
	whole := tarOf(t, "a.log", "one\n", "b.log", strings.Repeat("two\n", 999))
	r := loose(t, "bundle.tar", whole[:2500])
	if r.Artifacts[0].Status != table.Partial || r.Artifacts[1].Status != table.Parsed || r.Artifacts[2].Status != table.Partial || r.Events[0].Message != "one" {
		t.Errorf("got %+v", r.Artifacts)
	}
}

func TestPastALimitTheRestOfTheRunIsKept(t *testing.T) {
	lines := strings.Repeat("a line\n", 100_000)
	for _, c := range []struct {
		key     string
		limits  extract.Limits
		content string
	}{
		{"file_bytes", extract.Limits{FileBytes: 100_000}, gzipOf(lines)},
		{"inflate_ratio", extract.Limits{}, string(formattest.Zstd(bytes.Repeat([]byte("\n"), 40<<20)))},
		{"line_bytes", extract.Limits{LineBytes: 300_000}, strings.Repeat("x", 2<<20) + "\nnext\n"},
		{"line_bytes", extract.Limits{LineBytes: 1000}, `{"kind": "Event", "message": "` + strings.Repeat("x", 1<<20) + `"}`},
		{"archive_members", extract.Limits{ArchiveMembers: 2}, tarOf(t, "a", "1", "b", "2", "c", "3")},
		{"archive_depth", extract.Limits{ArchiveDepth: 2}, tarOf(t, "a", tarOf(t, "b", tarOf(t, "c", "1")))},
		{"document_depth", extract.Limits{}, "<testsuites>" + strings.Repeat("<testsuite>", 100_000)},
		{"document_depth", extract.Limits{}, strings.Repeat(`{"a":`, 100_000)},
		{"document_depth", extract.Limits{}, "kind: Event\nx: " + strings.Repeat("[", 100_000) + "\n"},
	} {
		r := formattest.Extract(t, extract.Input{Files: files("a", c.content, "z.log", goodEnd)}, extract.Options{Limits: c.limits})
		named := slices.ContainsFunc(r.Artifacts, func(a table.Artifact) bool {
			return a.Status != table.Parsed && strings.Contains(a.Problem, "limits."+c.key)
		})
		if !named || r.Run.InstallResult != table.Success {
			t.Errorf("%s: install %q, artifacts %+v", c.key, r.Run.InstallResult, r.Artifacts)
		}
	}
	r := formattest.Extract(t, extract.Input{Files: files("a", lines, "b", lines)}, extract.Options{Limits: extract.Limits{RunBytes: 800_000}})
	if r.Artifacts[0].Status != table.Parsed || !strings.Contains(r.Artifacts[1].Problem, "limits.run_bytes") {
		t.Errorf("run_bytes: %+v", r.Artifacts)
	}
}

func FuzzArchives(f *testing.F) {
	f.Add([]byte(tarOf(f, "a.log", gzipOf("one\n"))))
	f.Add([]byte(zipOf(f, zip.Store, "a.log", "one\n")))
	f.Add([]byte(zipOf(f, zip.Deflate, "a.log", "one\n")))
	f.Add(formattest.XZ([]byte("one\n")))
	f.Add(formattest.Zstd([]byte("one\n")))
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, a := range loose(t, "a", string(content)).Artifacts {
			if strings.Contains(a.Problem, "an extractor crashed") {
				t.Error(a.Problem)
			}
		}
	})
}
