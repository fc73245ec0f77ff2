package queries

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flakehouse/flakehouse/internal/textfile"
)

// Named is a documented query with parameters, as read from a .sql file.
type Named struct {
	Name   string
	Doc    string
	SQL    string // the whole file, so that an error's line number is the file's
	Params []Param
	Path   string // empty for a built-in query
}

// Param is declared as "-- param: NAME TYPE [= DEFAULT]: DOC" and used as $NAME.
type Param struct {
	Name string
	Type string // text, integer, number or date
	// Default is "" if a value is required, and "null" if the default is NULL.
	Default string
	Doc     string
}

// Summary returns the first line of the query's description.
func (n Named) Summary() string { return firstLine(n.Doc) }

// Library returns the built-in queries and those in a user's folder, if one is
// given, in order of name. A user's query replaces a built-in one of its name.
func Library(folder string) ([]Named, error) {
	byName := map[string]Named{}
	for _, file := range embeddedFiles("named") {
		n, err := ParseNamed(file.name, file.text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.name, err)
		}
		byName[n.Name] = n
	}
	if folder != "" {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, fmt.Errorf("reading the folder of queries: %w", err)
		}
		for _, entry := range entries {
			if name := entry.Name(); entry.IsDir() || name[0] == '.' || !strings.EqualFold(filepath.Ext(name), ".sql") {
				continue
			}
			n, err := ReadNamed(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			byName[n.Name] = n
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b Named) int { return cmp.Compare(a.Name, b.Name) }), nil
}

// Find returns the query of that name; underscores may stand for its hyphens.
func Find(library []Named, name string) (Named, bool) {
	for _, spelling := range []string{name, strings.ReplaceAll(name, "_", "-")} {
		if i := slices.IndexFunc(library, func(n Named) bool { return n.Name == spelling }); i >= 0 {
			return library[i], true
		}
	}
	return Named{}, false
}

// ReadNamed reads a .sql file.
func ReadNamed(path string) (Named, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return Named{}, err
	}
	n, err := ParseNamed(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), string(text))
	if err != nil {
		return Named{}, fmt.Errorf("%s: %w", path, err)
	}
	n.Path = path
	return n, nil
}

var paramDeclaration = regexp.MustCompile(`^(\w+) +(text|integer|number|date)(?: *= *(.+?))?(?:: +(.*))?$`)

// ParseNamed reads SQL and its header. A $name that the header does not
// declare is a required parameter of type text.
func ParseNamed(name, text string) (Named, error) {
	h, _ := splitHeader(text)
	n := Named{Name: name, Doc: h.doc, SQL: text}
	for _, line := range h.directives["param"] {
		parts := paramDeclaration.FindStringSubmatch(line)
		if parts == nil {
			return n, fmt.Errorf(`cannot read "-- param: %s"; write NAME TYPE [= DEFAULT]: DOC, where TYPE is text, integer, number or date`, line)
		}
		p := Param{Name: parts[1], Type: parts[2], Default: parts[3], Doc: parts[4]}
		if _, err := p.defaultValue(); err != nil && p.Default != "" {
			return n, err
		}
		n.Params = append(n.Params, p)
	}
	for _, name := range parametersOf(text) {
		if !n.takes(name) {
			n.Params = append(n.Params, Param{Name: name, Type: "text"})
		}
	}
	return n, nil
}

func (n Named) takes(name string) bool {
	return slices.ContainsFunc(n.Params, func(p Param) bool { return p.Name == name })
}

// Bind gives the query its arguments, each written NAME=VALUE.
func (n Named) Bind(arguments ...string) (Query, error) {
	given := map[string]string{}
	for _, argument := range arguments {
		name, value, ok := strings.Cut(argument, "=")
		if !ok {
			return Query{}, fmt.Errorf("%q is not NAME=VALUE", argument)
		}
		if !n.takes(name) {
			return Query{}, fmt.Errorf("%s has no parameter %q; it takes %s", n.Name, name, cmp.Or(n.Usage(), "none"))
		}
		given[name] = value
	}
	q := Query{SQL: n.SQL, Params: Params{}, WholeTables: true}
	for _, p := range n.Params {
		var err error
		if text, ok := given[p.Name]; ok {
			q.Params[p.Name], err = p.parse(text)
		} else {
			q.Params[p.Name], err = p.defaultValue()
		}
		if err != nil {
			return Query{}, fmt.Errorf("%s: %w", n.Name, err)
		}
	}
	return q, nil
}

// Usage lists the parameters, as in "pr [limit=20]".
func (n Named) Usage() string {
	words := make([]string, len(n.Params))
	for i, p := range n.Params {
		switch p.Default {
		case "":
			words[i] = p.Name
		case "null":
			words[i] = "[" + p.Name + "]"
		default:
			words[i] = "[" + p.Name + "=" + p.Default + "]"
		}
	}
	return strings.Join(words, " ")
}

func (p Param) defaultValue() (any, error) {
	switch p.Default {
	case "":
		return nil, fmt.Errorf("%s", strings.TrimSpace(fmt.Sprintf("the parameter %s (%s) needs a value. %s", p.Name, p.Type, p.Doc)))
	case "null":
		return nil, nil
	}
	return p.parse(p.Default)
}

func (p Param) parse(text string) (value any, err error) {
	want := p.Type
	switch p.Type {
	case "integer":
		value, err = strconv.ParseInt(text, 10, 64)
		want = "a whole number"
	case "number":
		value, err = strconv.ParseFloat(text, 64)
		want = "a number"
	case "date":
		value, err = time.Parse(time.DateOnly, text)
		want = "a date such as 2026-12-07"
	default:
		value = text
	}
	if err != nil {
		return nil, fmt.Errorf("the parameter %s must be %s, not %q", p.Name, want, text)
	}
	return value, nil
}
