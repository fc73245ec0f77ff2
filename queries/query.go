package queries

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/queries/internal/sqltext"
)

// Params holds the value of each $name in a query.
type Params map[string]any

// A Query is SQL with the values of its parameters.
type Query struct {
	SQL    string
	Params Params
	// WholeTables keeps bare table names for the whole lake even in a narrow
	// scope, for SQL that says period.NAME wherever it means the period.
	WholeTables bool
	// MaxRows, if above zero, is Rows.Limit applied inside DuckDB, so that a larger result is never held.
	MaxRows int
}

// Query runs one read-only statement. The caller closes the rows.
func (db *DB) Query(ctx context.Context, sql string, params Params) (*Rows, error) {
	return db.Run(ctx, Query{SQL: sql, Params: params})
}

// Run is Query for a statement that Named.Bind returned.
func (db *DB) Run(ctx context.Context, q Query) (*Rows, error) {
	s, args, err := db.prepare(ctx, q)
	if err != nil {
		return nil, err
	}
	text := s.sql
	if q.MaxRows > 0 && !s.explain {
		text = fmt.Sprintf(limitPrefix+"%s\n) limit %d", text, q.MaxRows+1) // the extra row shows that it was cut
	}
	result, err := db.execute(ctx, q, text, args)
	if err != nil && text != s.sql {
		err = withoutLimitPrefix(err)
	}
	if err != nil {
		return nil, err
	}
	return newRows(result, s, q.MaxRows)
}

const limitPrefix = "from ("

// withoutLimitPrefix makes an error quote the statement as it was written, with its caret still in place.
func withoutLimitPrefix(err error) error {
	const firstLine = "LINE 1: "
	before, quoted, ok := strings.Cut(err.Error(), firstLine+limitPrefix)
	if !ok {
		return err
	}
	return errors.New(before + firstLine + strings.Replace(quoted, strings.Repeat(" ", len(limitPrefix))+"^", "^", 1))
}

// WriteParquet runs a query and writes its result as a Parquet file.
func (db *DB) WriteParquet(ctx context.Context, w io.Writer, q Query) error {
	s, args, err := db.prepare(ctx, q)
	if err != nil {
		return err
	}
	if s.explain {
		return errors.New("the output of EXPLAIN cannot be written as Parquet")
	}
	path := filepath.Join(db.scratch, db.catalog+".parquet")
	defer os.Remove(path)
	result, err := db.execute(ctx, q, fmt.Sprintf("copy (from (%s\n)) to %s (format parquet, compression zstd)", s.sql, sqltext.Quote(path)), args)
	if err != nil {
		return err
	}
	if err := result.Close(); err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// prepare checks a query and creates the relations that it names.
func (db *DB) prepare(ctx context.Context, q Query) (statement, []any, error) {
	s, args, err := db.resolve(ctx, q)
	if err != nil {
		return s, nil, err
	}
	return s, args, db.attach(ctx, s.references)
}

// resolve checks a query, defines its macros and settles which relations it names.
func (db *DB) resolve(ctx context.Context, q Query) (statement, []any, error) {
	s, err := db.checkOnce(ctx, q.SQL)
	if err != nil {
		return s, nil, err
	}
	args, err := arguments(s.sql, q.Params)
	if err != nil {
		return s, nil, err
	}
	if err := db.defineMacrosIn(ctx, s.sql); err != nil {
		return s, nil, err
	}
	for i, ref := range s.references {
		if d := definitionOf(ref.name); db.narrows(q) && ref.schema == "" && d != nil && d.perRun {
			s.references[i].schema = periodSchema
		}
	}
	return s, args, nil
}

func (db *DB) narrows(q Query) bool { return db.scope.Narrow && !q.WholeTables }

func (db *DB) execute(ctx context.Context, q Query, text string, args []any) (*sql.Rows, error) {
	if db.narrows(q) {
		// The driver has the whole result by the time it returns, so this may be undone at once.
		defer db.exec(context.WithoutCancel(ctx), searchPath(false)) //nolint:errcheck // the same setting was just accepted
		if err := db.exec(ctx, searchPath(true)); err != nil {
			return nil, err
		}
	}
	result, err := db.conn.QueryContext(ctx, text, args...)
	if err != nil && isUnknownFunction(err) && !db.isShared && db.defineMacros(ctx, macros()) == nil { // so that DuckDB can suggest one
		result, err = db.conn.QueryContext(ctx, text, args...)
	}
	if err != nil {
		return nil, queryError(ctx, withCatalogHint(db.orDamage(ctx, err)))
	}
	return result, nil
}

func isUnknownFunction(err error) bool {
	return strings.HasPrefix(err.Error(), "Catalog Error: Scalar Function with name")
}

// parametersOf lists the $names in SQL, each once.
func parametersOf(text string) []string {
	var names []string
	for t := range sqltext.Tokens(text) {
		if t.Kind == sqltext.Parameter && !slices.Contains(names, t.Text[1:]) {
			names = append(names, t.Text[1:])
		}
	}
	return names
}

func arguments(text string, params Params) ([]any, error) {
	var args []any
	for _, name := range parametersOf(text) {
		value, ok := params[name]
		if !ok {
			return nil, fmt.Errorf("no value was given for $%s", name)
		}
		args = append(args, sql.Named(name, value))
	}
	return args, nil
}

// withCatalogHint adds the list of tables to DuckDB's error about an unknown one.
func withCatalogHint(err error) error {
	message, rest, ok := strings.Cut(err.Error(), "\n")
	if !ok || !strings.HasPrefix(message, "Catalog Error: Table with name") {
		return err
	}
	// DuckDB's own guess is among the few relations that exist at the moment.
	if strings.HasPrefix(rest, "Did you mean") {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	var names []string
	for _, d := range definitions() {
		if d.perRun && !d.helper {
			names = append(names, d.name)
		}
	}
	return fmt.Errorf("%s\nThe tables are %s; SHOW TABLES lists the views too.\n%s", message, strings.Join(names, ", "), rest)
}
