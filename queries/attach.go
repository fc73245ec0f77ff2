package queries

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake"
)

// A relation is a definition in the main schema or in a window.
type relation struct {
	schema string
	*definition
}

const mainSchema = "main"

func (r relation) String() string { return r.schema + "." + r.name }

func (r relation) kind() string {
	if r.cached {
		return "table"
	}
	return "view"
}

// attachments is what DuckDB holds for the current scope.
type attachments struct {
	since  time.Time
	exists map[relation]bool
	days   map[*definition]Period // the files behind each table
	// hasEmpty is set once a relation was created without its rows, to be described.
	hasEmpty bool
}

// attach creates the relations that the references name.
func (db *DB) attach(ctx context.Context, references []reference) error {
	if db.attached.hasEmpty {
		if err := db.detach(ctx); err != nil {
			return err
		}
	}
	var read, described []reference
	for _, ref := range references {
		switch {
		case ref == wholeCatalog:
			if err := db.defineMacros(ctx, macros()); err != nil {
				return err
			}
			described = append(described, everyRelation(mainSchema)...)
		case ref.shapeOnly:
			described = append(described, ref)
		default:
			read = append(read, ref)
		}
	}
	if err := db.attachRows(ctx, read); err != nil || len(described) == 0 {
		return err
	}
	return db.attachShapes(ctx, described)
}

// attachRows computes the cached views first, each over no more files than it
// needs itself: not every filter on day reaches the scans below a view.
func (db *DB) attachRows(ctx context.Context, references []reference) error {
	whole, err := db.plan(ctx, references)
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(slices.Clone(whole.relations), func(r relation) bool { return !r.cached || db.attached.exists[r] })
	tasks := make([]task, len(missing))
	var attaching sync.Mutex
	for i, r := range missing {
		part, err := db.plan(ctx, []reference{{name: r.name}})
		if err != nil {
			return err
		}
		for j, earlier := range missing[:i] {
			if slices.Contains(part.relations, earlier) {
				tasks[i].after = append(tasks[i].after, j)
			}
		}
		tasks[i].run = func(ctx context.Context, db *DB) error { return db.compute(ctx, part, &attaching) }
	}
	if err := db.sideBySide(ctx, tasks); err != nil {
		return err
	}
	return db.carryOut(ctx, whole)
}

// compute carries out the plan of one cached view, and holds the lock for all but the filling of its table.
func (db *DB) compute(ctx context.Context, p *plan, attaching *sync.Mutex) error {
	last := len(p.relations) - 1
	r := p.relations[last]
	attaching.Lock()
	err := db.carryOut(ctx, &plan{p.relations[:last], p.days})
	if err == nil {
		err = db.defineMacrosIn(ctx, r.body)
	}
	attaching.Unlock()
	if err != nil {
		return err
	}
	if err := db.exec(ctx, createStatement(r, r.body)); err != nil {
		_ = db.exec(context.WithoutCancel(ctx), dropStatement(r)) // a cancel may have come just after it was made
		return fmt.Errorf("%s: %w", r.name, err)
	}
	attaching.Lock()
	defer attaching.Unlock()
	db.attached.exists[r] = true
	return nil
}

func (db *DB) carryOut(ctx context.Context, p *plan) (err error) {
	for _, r := range p.relations {
		switch {
		case r.schema == mainSchema && r.stored != nil && !db.isKept(r.definition):
			err = db.attachFiles(ctx, r, p.days[r.definition])
		case db.attached.exists[r]:
		case db.needsNoDays(r):
			w, _ := db.window(r.schema)
			w.days = Period{}
			err = db.create(ctx, r, db.scope.selectRows(w, r.name))
		default:
			err = db.create(ctx, r, db.bodyOf(r, localFiles{}))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// needsNoDays reports whether r is a window on events that holds all the files now attached. DuckDB tests
// a message once for each distinct value only where that is a scan's first filter, so one on day makes a search three times as slow.
func (db *DB) needsNoDays(r relation) bool {
	w, isWindow := db.window(r.schema)
	held, isAttached := db.attached.days[r.definition]
	return isWindow && isAttached && r.stored == table.Events.Table && w.days.union(held) == w.days
}

func (db *DB) attachFiles(ctx context.Context, r relation, days Period) error {
	if held, ok := db.attached.days[r.definition]; ok {
		if days = days.union(held); days == held {
			return nil
		}
		// A window that went without its days needs them before the table grows.
		for _, w := range db.windows() {
			if view := (relation{w.schema, r.definition}); db.attached.exists[view] && db.needsNoDays(view) {
				if err := db.create(ctx, view, db.bodyOf(view, localFiles{})); err != nil {
					return err
				}
			}
		}
	}
	files, err := db.fetch(ctx, r.name, days)
	if err == nil {
		err = db.create(ctx, r, db.bodyOf(r, files))
	}
	if err == nil {
		db.attached.days[r.definition] = days
	}
	return err
}

func (db *DB) attachShapes(ctx context.Context, references []reference) error {
	p, err := db.plan(ctx, references)
	if err != nil {
		return err
	}
	db.attached.hasEmpty = true
	for _, r := range p.relations {
		if !db.attached.exists[r] {
			if err := db.create(ctx, r, "from ("+db.bodyOf(r, localFiles{})+"\n) limit 0"); err != nil {
				return err
			}
		}
		if r.schema == mainSchema {
			if err := db.exec(ctx, r.comments(r.kind())...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (db *DB) create(ctx context.Context, r relation, body string) error {
	if r.stored == nil || r.schema != mainSchema {
		if err := db.defineMacrosIn(ctx, body); err != nil {
			return err
		}
	}
	if err := db.exec(ctx, createStatement(r, body)); err != nil {
		if !db.attached.exists[r] { // a cancel may have come just after it was made
			_ = db.exec(context.WithoutCancel(ctx), dropStatement(r))
		}
		return fmt.Errorf("%s: %w", r.name, err)
	}
	db.attached.exists[r] = true
	return nil
}

func createStatement(r relation, body string) string {
	return fmt.Sprintf("create or replace %s %s as\n%s\n", r.kind(), r, body)
}

func dropStatement(r relation) string {
	return fmt.Sprintf("drop %s if exists %s", r.kind(), r)
}

func (db *DB) detach(ctx context.Context) error {
	for r := range db.attached.exists {
		if err := db.exec(context.WithoutCancel(ctx), dropStatement(r)); err != nil {
			return err
		}
	}
	db.attached = attachments{since: time.Now(), exists: map[relation]bool{}, days: map[*definition]Period{}}
	return nil
}

func (db *DB) bodyOf(r relation, files localFiles) string {
	if w, ok := db.window(r.schema); ok {
		return db.scope.selectRows(w, r.name)
	}
	if db.isKept(r.definition) {
		return "from " + keptSchema + "." + r.name
	}
	if r.stored != nil {
		return selectStored(r.stored, files)
	}
	return r.body
}

// localFiles are Parquet files on this machine.
type localFiles struct {
	paths []string
	rows  int64
}

// fetch returns the files of one table on some days, downloading those of a remote lake.
func (db *DB) fetch(ctx context.Context, table string, days Period) (local localFiles, err error) {
	files := slices.DeleteFunc(slices.Clone(db.snapshot.Files(table)), func(f lake.File) bool { return !days.holds(f.Day.Time()) })
	for _, f := range files {
		local.rows += f.Rows
	}
	local.paths, err = db.snapshot.LocalPaths(ctx, files)
	return local, err
}

// SetupSQL returns a script that gives another DuckDB, such as a notebook's,
// the same tables, macros and views for the current scope. The files of a
// remote lake are fetched first: all of them, unless the scope is narrow.
func (db *DB) SetupSQL(ctx context.Context) (string, error) {
	// The other DuckDB has no kept copies.
	defer func(kept []*definition) { db.kept = kept }(db.kept)
	db.kept = nil

	var references []reference
	for _, w := range db.windows() {
		references = append(references, everyRelation(w.schema)...)
	}
	for _, ref := range everyRelation(mainSchema) {
		if !db.scope.Narrow || !definitionOf(ref.name).perRun {
			references = append(references, ref)
		}
	}
	p, err := db.plan(ctx, references)
	if err != nil {
		return "", err
	}
	statements := slices.Concat([]string{"set TimeZone = 'UTC'"}, db.preamble(), macroStatements(), db.scope.statements())
	for _, r := range p.relations {
		var files localFiles
		if r.schema == mainSchema && r.stored != nil {
			if files, err = db.fetch(ctx, r.name, p.days[r.definition]); err != nil {
				return "", err
			}
		}
		statements = append(statements, createStatement(r, db.bodyOf(r, files)))
		if r.schema == mainSchema {
			statements = append(statements, r.comments(r.kind())...)
		}
	}
	statements = append(statements, searchPath(db.scope.Narrow))
	return strings.Join(statements, ";\n") + ";\n", nil
}

func searchPath(narrow bool) string {
	if narrow {
		return "set search_path = '" + periodSchema + "," + mainSchema + "'"
	}
	return "set search_path = '" + mainSchema + "'"
}
