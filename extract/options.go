package extract

import (
	"cmp"
	"fmt"
	"slices"
)

// Options say how much of a run to read. The zero value gives the defaults.
type Options struct {
	Heavy  Heavy
	Limits Limits
	// AllowUnfinished reads a CI run that has no verdict yet.
	AllowUnfinished bool
	// Installers adds the user's own installers to the built-in ones.
	Installers *Installers
	// RunEndEvents hands over the events' artifact, format, level and component as
	// run-end encoded arrays, which spares writing a path out once for each line.
	RunEndEvents bool
}

// Heavy says for which CI runs pod logs, node journals and must-gather are read.
type Heavy string

// The choices, from narrowest to widest.
const (
	HeavyNone   Heavy = "none"
	HeavyFailed Heavy = "failed"
	HeavyAll    Heavy = "all"
)

var heavyChoices = []Heavy{HeavyNone, HeavyFailed, HeavyAll}

// ParseHeavy checks the name of a choice.
func ParseHeavy(name string) (Heavy, error) {
	if !slices.Contains(heavyChoices, Heavy(name)) {
		return "", fmt.Errorf("heavy is %q; want failed, all or none", name)
	}
	return Heavy(name), nil
}

// Covers reports whether h reads all that other does.
func (h Heavy) Covers(other Heavy) bool {
	return slices.Index(heavyChoices, h) >= slices.Index(heavyChoices, other)
}

// Limits bound what one file or run may cost. Past one, the file is partial or
// refused, and the rest of the run is kept. A zero field takes its default.
type Limits struct {
	// FileBytes and RunBytes count bytes after inflating.
	FileBytes int64 `mapstructure:"file_bytes"`
	RunBytes  int64 `mapstructure:"run_bytes"`
	// InflateRatio bounds inflated bytes for each stored byte, once 32 MiB have come out.
	InflateRatio int64 `mapstructure:"inflate_ratio"`
	// LineBytes also bounds one object of a JSON or YAML document.
	LineBytes      int `mapstructure:"line_bytes"`
	ArchiveMembers int `mapstructure:"archive_members"`
	ArchiveDepth   int `mapstructure:"archive_depth"`
	// DocumentDepth bounds the nesting of XML, JSON and YAML.
	DocumentDepth int `mapstructure:"document_depth"`
}

// DefaultLimits are well above what real runs need.
func DefaultLimits() Limits {
	return Limits{
		FileBytes: 8 << 30, RunBytes: 16 << 30, InflateRatio: 400, LineBytes: 16 << 20,
		ArchiveMembers: 100_000, ArchiveDepth: 4, DocumentDepth: 200,
	}
}

func (o Options) withDefaults() Options {
	given, standard := o.Limits, DefaultLimits()
	o.Heavy = cmp.Or(o.Heavy, HeavyFailed)
	o.Limits = Limits{
		FileBytes:      cmp.Or(max(given.FileBytes, 0), standard.FileBytes),
		RunBytes:       cmp.Or(max(given.RunBytes, 0), standard.RunBytes),
		InflateRatio:   cmp.Or(max(given.InflateRatio, 0), standard.InflateRatio),
		LineBytes:      cmp.Or(max(given.LineBytes, 0), standard.LineBytes),
		ArchiveMembers: cmp.Or(max(given.ArchiveMembers, 0), standard.ArchiveMembers),
		ArchiveDepth:   cmp.Or(max(given.ArchiveDepth, 0), standard.ArchiveDepth),
		DocumentDepth:  cmp.Or(max(given.DocumentDepth, 0), standard.DocumentDepth),
	}
	return o
}
