package junit

import (
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// These write a failure and a pass to mean "worth a look", or report the state of the cluster.
var bookkeeping = []string{"[Monitor:", "[sig-trt] Skipped annotations present", "Cluster should be stable ", "operator conditions ", "verify operator conditions "}

var ginkgoNodes = []string{
	"[BeforeSuite]", "[AfterSuite]", "[SynchronizedBeforeSuite]", "[SynchronizedAfterSuite]", "[ReportBeforeSuite]", "[ReportAfterSuite]", "[DeferCleanup",
}

func startsWithAny(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func kindOf(f *format.File, a *attempt) table.TestKind {
	file := f.Base()
	switch {
	case strings.Contains(file, "aggregated") || strings.Contains(file, "test-case-analysis"):
		return table.CaseSummary
	case isStep(a.suite, a.name) || isInstallStage(a.name) || startsWithAny(a.name, ginkgoNodes) || a.class == "e2e.go" || a.class == "kubetest2":
		return table.CaseWrapper
	case f.Run.Run.IsSummary:
		return table.CaseSummary
	case strings.Contains(file, "monitor-tests") || strings.Contains(file, "e2e_analysis") || a.suite == "Symptom Detection" ||
		startsWithAny(a.name, bookkeeping) || strings.Contains(a.name, "] monitor test "):
		return table.CaseMonitor
	}
	return table.CaseTest
}

func isStep(suite, name string) bool {
	return suite == "step graph" || suite == "operator" || suite == "job" && name == "initialize" || strings.HasPrefix(name, "Run multi-stage test ")
}

const installStage = "install should succeed: "

func isInstallStage(name string) bool { return strings.HasPrefix(name, installStage) }

var varyingTags = []string{"[Suite:", "[Skipped:", "[Monitor:", "[It]"}

// testID drops the tags that differ between jobs for one test.
func testID(name string) string {
	var kept strings.Builder
	rest, from := name, 0
	for {
		open := strings.IndexByte(rest[from:], '[')
		if open < 0 {
			break
		}
		open += from
		length := strings.IndexByte(rest[open:], ']')
		if length < 0 {
			break
		}
		if from = open + length; startsWithAny(rest[open:], varyingTags) {
			kept.WriteString(strings.TrimRight(rest[:open], " "))
			rest, from = rest[open+length+1:], 0
		}
	}
	if kept.Len() == 0 {
		return strings.TrimSpace(rest)
	}
	return strings.TrimSpace(kept.String() + rest)
}

// ownerOf reads [Jira:"Networking / router"], [bz-Etcd] or [sig-network], in that order.
func ownerOf(name string) string {
	for _, tag := range [...]struct {
		start string
		skip  int
	}{{"[Jira:", len("[Jira:")}, {"[bz-", len("[bz-")}, {"[sig-", len("[")}} {
		if at := strings.Index(name, tag.start); at >= 0 {
			owner, _, _ := strings.Cut(name[at+tag.skip:], "]")
			return strings.Trim(owner, `" `)
		}
	}
	return ""
}
