package extract

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/flakehouse/flakehouse/extract/table"
)

// coreVersion is raised when rows change for a reason that is no one format's:
// decoding, masking, signatures, verdicts, or what a provider says of a run.
const coreVersion = 3

// Version rises whenever any extractor's does, or one is added. Rows are never
// replaced by those of a lower one. Options.IsStale says whether to read a run again.
func Version() int64 {
	version := int64(coreVersion)
	for _, f := range formats {
		version += f.Version
	}
	return version
}

// versionSet is runs.extractors: the version of each part that decides a run's rows.
type versionSet map[string]string

const ownInstallers = "own-installers"

func (o Options) versions() versionSet {
	versions := versionSet{"core": strconv.Itoa(coreVersion)}
	for _, f := range formats {
		versions[f.Name] = strconv.FormatInt(f.Version, 10)
	}
	if digest := o.Installers.Digest(); digest != "" {
		versions[ownInstallers] = digest
	}
	return versions
}

func (v versionSet) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		pairs = append(pairs, name+"="+v[name])
	}
	return strings.Join(pairs, " ")
}

// IsStale reports whether a stored run was read by a format that has changed since, or without the
// user's installers as they are now. A format that was added since does not count.
// Of the run it needs ExtractorVersion and Extractors.
func (o Options) IsStale(run table.Run) bool {
	if run.ExtractorVersion > Version() {
		return false
	}
	if run.Extractors == "" {
		return run.ExtractorVersion < Version()
	}
	current := o.versions()
	if current[ownInstallers] != "" && !strings.Contains(run.Extractors, ownInstallers+"=") {
		return true
	}
	for pair := range strings.FieldsSeq(run.Extractors) {
		if name, version, _ := strings.Cut(pair, "="); current[name] != "" && current[name] != version {
			return true
		}
	}
	return false
}
