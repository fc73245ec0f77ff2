package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flakehouse/flakehouse/internal/render"
	"github.com/flakehouse/flakehouse/queries"
)

type action func(s *session, ctx context.Context, arguments string) error

type command struct {
	name, arguments, help string
	do                    action
}

func commands() []command {
	return []command{
		{".tables", "", "List the tables and views.", (*session).tables},
		{".schema", "NAME", "Describe a table or view and its columns.", (*session).schema},
		{".list", "", "List the named queries.", (*session).list},
		{".run", "NAME [k=v ...]", "Run a named query. Its name alone does too.", (*session).runNamed},
		{".show", "NAME", "Print the SQL of a named query or view.", (*session).show},
		{".week", "WEEK", "Choose the period: 2026-W50, last, latest or all.", (*session).week},
		{".format", "FORMAT", "Print table, csv, json, jsonl or markdown.", (*session).setFormat},
		{".maxrows", "N", "Print at most N rows; 0 for all.", (*session).setMaxRows},
		{".timer", "on|off", "Print how long each query took.", (*session).setTimer},
		{".help", "", "Print this.", (*session).help},
		{".quit", "", "Leave, as Ctrl-D does.", (*session).quit},
	}
}

// findCommand returns nil for a line of SQL.
func (s *session) findCommand(line string) (action, string) {
	line = strings.TrimSuffix(strings.TrimSpace(line), ";")
	name, arguments, _ := strings.Cut(line, " ")
	if slices.Contains([]string{".exit", "exit", "quit"}, line) {
		name = ".quit"
	}
	for _, c := range commands() {
		if c.name == name {
			return c.do, strings.TrimSpace(arguments)
		}
	}
	if _, ok := queries.Find(s.library, name); ok {
		return (*session).runNamed, line
	}
	if strings.HasPrefix(name, ".") {
		return func(*session, context.Context, string) error {
			return fmt.Errorf("there is no command %s; .help lists them", name)
		}, ""
	}
	return nil, ""
}

func (s *session) help(context.Context, string) error {
	t := render.Table{Columns: []render.Column{{Name: "command"}, {Name: "does"}}}
	for _, c := range commands() {
		t.Rows = append(t.Rows, []string{c.name + " " + c.arguments, c.help})
	}
	return render.WriteTable(s.out, t, s.width())
}

func (s *session) tables(ctx context.Context, _ string) error {
	return s.describe(ctx, `select view_name as name, split_part(comment, chr(10), 1) as description
		from duckdb_views() where schema_name = 'main' and not internal
		union all select table_name, split_part(comment, chr(10), 1) from duckdb_tables() order by name`, nil)
}

func (s *session) schema(ctx context.Context, name string) error {
	doc := queries.Description(name)
	if doc == "" {
		return errors.New(".schema needs the name of a table or view; .tables lists them")
	}
	fmt.Fprintf(s.out, "%s\n\n", doc)
	return s.describe(ctx, `select column_name as "column", data_type as type, comment as description
		from duckdb_columns() where schema_name = 'main' and table_name = $name order by column_index`, queries.Params{"name": name})
}

func (s *session) describe(ctx context.Context, sql string, params queries.Params) error {
	rows, err := s.db.Query(ctx, sql, params)
	if err != nil {
		return err
	}
	return rows.Write(s.out, queries.Table, s.width())
}

func (s *session) list(context.Context, string) error {
	return queries.WriteLibrary(s.out, s.library, queries.Table, s.width())
}

func (s *session) runNamed(ctx context.Context, line string) error {
	name, rest, _ := strings.Cut(line, " ")
	named, ok := queries.Find(s.library, name)
	if !ok {
		return fmt.Errorf("there is no named query %q; .list shows them", name)
	}
	q, err := named.Bind(splitArguments(rest)...)
	if err != nil {
		return err
	}
	return s.run(ctx, q)
}

// splitArguments splits at spaces that are outside quotes, and drops the quotes.
func splitArguments(text string) []string {
	var arguments []string
	var word strings.Builder
	var quote rune
	for _, r := range text + " " {
		switch {
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case r == quote:
			quote = 0
		case quote != 0 || r != ' ':
			word.WriteRune(r)
		case word.Len() > 0:
			arguments = append(arguments, word.String())
			word.Reset()
		}
	}
	if word.Len() > 0 { // a quote was left open
		arguments = append(arguments, strings.TrimSpace(word.String()))
	}
	return arguments
}

func (s *session) show(_ context.Context, name string) error {
	text, ok := queries.Source(s.library, name)
	if !ok {
		return fmt.Errorf("there is no named query or view %q", name)
	}
	_, err := fmt.Fprintln(s.out, render.SafeLines(strings.TrimSpace(text)))
	return err
}

func (s *session) week(ctx context.Context, name string) (err error) {
	scope := s.db.Scope()
	if name != "" {
		if scope.Period, err = s.db.Week(name); err != nil {
			return err
		}
		scope.Narrow = true
		if err := s.db.SetScope(ctx, scope); err != nil {
			return err
		}
	}
	what := "Statistics"
	if scope.Narrow {
		what = "Tables and statistics"
	}
	_, err = fmt.Fprintf(s.out, "%s are about %s.\n", what, render.Safe(scope.String()))
	return err
}

func (s *session) setFormat(_ context.Context, name string) error {
	if !slices.Contains(queries.Formats(), queries.Format(name)) {
		return fmt.Errorf(".format takes one of %v", queries.Formats())
	}
	s.format = queries.Format(name)
	return nil
}

func (s *session) setMaxRows(_ context.Context, text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return errors.New(".maxrows takes a number of rows, or 0 for all")
	}
	s.maxRows = n
	return nil
}

func (s *session) setTimer(_ context.Context, state string) error {
	if state != "on" && state != "off" {
		return errors.New(".timer takes on or off")
	}
	s.timer = state == "on"
	return nil
}

func (s *session) quit(context.Context, string) error {
	s.done = true
	return nil
}
