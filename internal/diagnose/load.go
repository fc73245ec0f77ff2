package diagnose

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/yamlfile"
)

//go:embed rules/*.yaml
var builtInFiles embed.FS

// Source is the text of one rule file.
type Source = yamlfile.Source

// Rules are the built-in rules and the user's. They are safe for concurrent use.
type Rules struct {
	sources []Source
	own     []*Rule
	// Most commands never need the index.
	index func() *index
}

// Load reads the user's rule files, or the .yaml and .yml files of folders.
func Load(paths ...string) (*Rules, error) {
	sources, err := yamlfile.Read(paths...)
	if err != nil {
		return nil, fmt.Errorf("rules: %w", err)
	}
	return FromSources(sources)
}

// FromSources is Load for files that were read elsewhere. A user's rule replaces the built-in one of its id.
func FromSources(sources []Source) (*Rules, error) {
	r := &Rules{sources: sources}
	for _, source := range sources {
		rules, err := parse(source)
		if err != nil {
			return nil, err
		}
		for _, rule := range rules {
			if first := withID(r.own, rule.ID); first != nil {
				return nil, fmt.Errorf("%s:%d: the id %q is taken by %s:%d", rule.File, rule.Line, rule.ID, first.File, first.Line)
			}
			if err := rule.checkExamples(); err != nil {
				return nil, fmt.Errorf("%s:%d: rule %q: %w", rule.File, rule.Line, rule.ID, err)
			}
			r.own = append(r.own, rule)
		}
	}
	r.index = sync.OnceValue(func() *index { return newIndex(r.All()) })
	return r, nil
}

func withID(rules []*Rule, id string) *Rule {
	if at := slices.IndexFunc(rules, func(r *Rule) bool { return r.ID == id }); at >= 0 {
		return rules[at]
	}
	return nil
}

// Prepare does now what the first diagnosis would otherwise wait for.
func (r *Rules) Prepare() { r.index() }

// Sources returns the user's files, for another process to load.
func (r *Rules) Sources() []Source { return r.sources }

// All returns the user's rules and then the built-in ones.
func (r *Rules) All() []*Rule {
	all := slices.Clone(r.own)
	for _, rule := range builtIn() {
		if withID(r.own, rule.ID) == nil {
			all = append(all, rule)
		}
	}
	return all
}

// Among rules of equal strength, one of an earlier topic wins: GCP answers 403 for a quota too.
var topics = []string{"quota", "image", "credentials", "cloud", "config", "host", "network", "crash", "bootstrap", "operator", "ci", "test", "hints", "symptoms", "noise"}

var builtIn = sync.OnceValue(func() []*Rule {
	// Every parser waits for these, so the files are compiled on all cores.
	byTopic := make([][]*Rule, len(topics))
	var compiling sync.WaitGroup
	for i, topic := range topics {
		compiling.Go(func() { byTopic[i] = builtInTopic(topic) })
	}
	compiling.Wait()
	return slices.Concat(byTopic...)
})

func builtInTopic(topic string) []*Rule {
	text, err := fs.ReadFile(builtInFiles, "rules/"+topic+".yaml")
	rules, parseErr := parse(Source{Name: topic + ".yaml", YAML: string(text)})
	if err := errors.Join(err, parseErr); err != nil {
		panic(err)
	}
	for _, rule := range rules {
		rule.BuiltIn = true
	}
	return rules
}

type ruleFile struct {
	// Defaults stand for what a rule of the file leaves out.
	Defaults struct {
		Category table.Category `yaml:"category"`
		Strength Strength       `yaml:"strength"`
		In       []Place        `yaml:"in"`
		Owner    string         `yaml:"owner"`
	} `yaml:"defaults"`
	Rules []*Rule `yaml:"rules"`
}

// parse reads every document of a file.
func parse(source Source) (all []*Rule, err error) {
	strict, nodes := yaml.NewDecoder(strings.NewReader(source.YAML)), yaml.NewDecoder(strings.NewReader(source.YAML))
	strict.KnownFields(true)
	for {
		var file ruleFile
		var places struct{ Rules []yaml.Node }
		if err := strict.Decode(&file); errors.Is(err, io.EOF) {
			break
		} else if err = cmp.Or(err, nodes.Decode(&places)); err != nil {
			return nil, yamlfile.Error[ruleFile](source.Name, err, `the rules are a list under "rules:"`)
		}
		for i, rule := range file.Rules {
			rule = cmp.Or(rule, &Rule{})
			rule.File, rule.Line = source.Name, places.Rules[i].Line
			rule.Category, rule.Owner = cmp.Or(rule.Category, file.Defaults.Category), cmp.Or(rule.Owner, file.Defaults.Owner)
			if rule.Strength = cmp.Or(rule.Strength, file.Defaults.Strength, Definite); rule.In == nil {
				rule.In = file.Defaults.In
			}
			if key, err := rule.compile(); err != nil {
				return nil, fmt.Errorf("%s:%d: rule %q: %w", source.Name, yamlfile.LineOf(&places.Rules[i], key), rule.ID, err)
			}
			all = append(all, rule)
		}
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s:1: it has no rules; they are a list under \"rules:\"", source.Name)
	}
	return all, nil
}

var (
	validID    = regexp.MustCompile(`^[\w][\w./-]*$`)
	categories = []table.Category{
		table.CategoryQuota, table.CategoryCredentials, table.CategoryCloud, table.CategoryConfig, table.CategoryImage, table.CategoryNetwork,
		table.CategoryBootstrap, table.CategoryOperator, table.CategoryCrash, table.CategoryCI, table.CategoryBuild, table.CategoryTest, table.CategoryUnknown,
	}
	stages = []table.Stage{table.StageConfig, table.StageInfrastructure, table.StageBootstrap, table.StageOperators}
)

// compile checks the rule, and returns the key that is at fault.
func (r *Rule) compile() (key string, err error) {
	if r.Strength == Noise || r.Strength == Echo {
		r.Category = cmp.Or(r.Category, table.CategoryUnknown)
	}
	switch {
	case !validID.MatchString(r.ID):
		return "id", errors.New("it needs an id of letters, digits, dashes, dots and slashes")
	case r.Title == "":
		return "title", errors.New("it needs a title")
	case len(r.Match) == 0:
		return "match", errors.New("it needs at least one pattern under match")
	case r.Bug != "" && !strings.HasPrefix(r.Bug, "https://") && !strings.HasPrefix(r.Bug, "http://"):
		return "bug", fmt.Errorf("bug is %q; want an http or https link", r.Bug)
	}
	for _, check := range []struct {
		key string
		err error
	}{
		{"category", yamlfile.OneOf(categories, r.Category)}, {"strength", yamlfile.OneOf(strengths, r.Strength)}, {"in", yamlfile.OneOf(places, r.In...)}, {"stages", yamlfile.OneOf(stages, r.Stages...)},
	} {
		if check.err != nil {
			return check.key, fmt.Errorf("%s %w", check.key, check.err)
		}
	}
	if r.match, err = parseAll(r.Match); err != nil {
		return "match", err
	}
	for _, name := range r.From {
		whole, err := parsePattern(`^(?:` + name + `)$`)
		if err != nil {
			return "from", err
		}
		r.from = append(r.from, whole)
	}
	r.unless, err = parseAll(r.Unless)
	return "unless", err
}

func parseAll(sources []string) (patterns []pattern, err error) {
	for _, source := range sources {
		p, err := parsePattern(strings.TrimSuffix(source, "\n"))
		if err != nil {
			return nil, err
		}
		// Only a pattern that needs no word can match empty text.
		if n := (&vocabulary{numbers: map[string]int{}}).needOf(p.tree); n.isZero() && p.regexp().MatchString("") {
			return nil, fmt.Errorf("the pattern %q matches every record", source)
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

func (r *Rule) checkExamples() error {
	for _, example := range r.Examples.Match {
		if !r.Matches(example) {
			return fmt.Errorf("it does not match its example %q", example)
		}
	}
	for _, example := range r.Examples.NoMatch {
		if r.Matches(example) {
			return fmt.Errorf("it matches %q, which is listed under no_match", example)
		}
	}
	return nil
}
