package source

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flakehouse/flakehouse/internal/store"
)

// A folder's path ends in a slash throughout this package.
const (
	pointerRoot = "pr-logs/directory/"
	pullRoot    = "pr-logs/pull/"
	latestBuild = "latest-build.txt"
)

func parent(key string) string {
	return key[:strings.LastIndex(strings.TrimSuffix(key, "/"), "/")+1]
}

func baseName(key string) string { return strings.TrimSuffix(key[len(parent(key)):], "/") }

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func isPointerDir(dir string) bool { return strings.HasSuffix(dir, "/"+pointerRoot) }

func isPointer(path string) bool {
	build, isText := strings.CutSuffix(baseName(path), ".txt")
	return isText && isNumber(build) && isPointerDir(parent(parent(path)))
}

// isPullJobDir reports whether a path has the shape of a presubmit or batch job's folder.
func isPullJobDir(dir string) bool {
	at := strings.LastIndex(dir, "/"+pullRoot)
	if at < 0 {
		return false
	}
	above := baseName(parent(dir))
	depth := strings.Count(dir[at+len("/"+pullRoot):], "/")
	return (depth == 2 && above == "batch") || ((depth == 2 || depth == 3) && isNumber(above))
}

// mayBeJobDir reports whether a path has the shape of any Prow job's folder.
// Other things lie under folders called logs too, so only a listing can tell.
func mayBeJobDir(dir string) bool {
	above := parent(dir)
	return !isNumber(baseName(dir)) && (baseName(above) == "logs" || isPointerDir(above) || isPullJobDir(dir))
}

// Prow's build ids are snowflakes: milliseconds since this moment, then 22 other bits.
const (
	snowflakeEpochMillis = 1288834974657
	snowflakeShift       = 22
	snowflakeDigits      = 19
)

// issuedAt returns the time within a build id. A counter holds none.
func issuedAt(build string) (time.Time, bool) {
	id, err := strconv.ParseInt(build, 10, 64)
	if err != nil || len(build) != snowflakeDigits || !isNumber(build) || build[0] == '0' {
		return time.Time{}, false
	}
	return time.UnixMilli(id>>snowflakeShift + snowflakeEpochMillis).UTC(), true
}

// firstBuildAt returns the lowest build id issued at t, or "" for a time whose
// ids have another length and so do not sort as text.
func firstBuildAt(t time.Time) string {
	millis := t.UnixMilli() - snowflakeEpochMillis
	if millis < 0 || millis >= 1<<(63-snowflakeShift) {
		return ""
	}
	if id := strconv.FormatInt(millis<<snowflakeShift, 10); len(id) == snowflakeDigits {
		return id
	}
	return ""
}

// folder is the shallow listing of one folder.
type folder struct {
	path    string // with whatever lies above the store's root
	entries []store.Object
}

// has reports whether any of the names is there. A subfolder's ends in a slash.
func (f folder) has(names ...string) bool {
	return slices.ContainsFunc(f.entries, func(entry store.Object) bool {
		return slices.Contains(names, entry.Key[len(parent(entry.Key)):])
	})
}

func (f folder) hasLike(pattern string) bool {
	return slices.ContainsFunc(f.entries, func(entry store.Object) bool {
		matched, _ := path.Match(pattern, baseName(entry.Key))
		return matched
	})
}

func (f folder) isZuulBuild() bool { return f.has("job-output.txt", "job-output.txt.gz") }

// isProwRun goes by more than finished.json, which every step of a run has too.
func (f folder) isProwRun() bool {
	return f.has("prowjob.json", "started.json") || (f.has("finished.json") && isNumber(baseName(f.path)))
}

func (f folder) isInstall() bool { return f.hasLike(".openshift_install*.log") }

func (f folder) isLogBundle() bool {
	if strings.HasPrefix(baseName(f.path), "log-bundle-") {
		return f.has("bootstrap/", "control-plane/", "serial/", "clusterapi/", "resources/", "gather.log")
	}
	return f.has("bootstrap/") && f.has("rendered-assets/", "failed-units.txt", "unit-status/", "gather.log")
}

func (f folder) isMustGather() bool {
	name := baseName(f.path)
	return f.has("cluster-scoped-resources/", "namespaces/", "must-gather.logs") ||
		(f.has("timestamp") && (f.has("event-filter.html") || f.hasLike("*-sha256-*"))) ||
		(len(f.entries) > 0 && (strings.HasPrefix(name, "must-gather.local.") || strings.HasPrefix(name, "inspect.local.")))
}

func (f folder) isLake() bool { return f.has("_log/") && f.has("_manifests/") }

// deepSigns mark a folder as one run by what a subfolder holds: a renamed log
// bundle, and an Insights archive.
var deepSigns = []struct {
	subfolder string
	names     []string
}{
	{"bootstrap/", []string{"journals/", "services/"}},
	{"config/", []string{"clusteroperator/"}},
}

// isClutter reports whether an entry is some tool's bookkeeping rather than a log.
func isClutter(key string) bool {
	name := baseName(key)
	return name == ".git" || name == ".DS_Store" || name == "__MACOSX" || name == latestBuild
}
