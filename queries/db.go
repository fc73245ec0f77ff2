// Package queries answers read-only SQL on a lake with an embedded DuckDB.
//
// [Open] returns a [DB] on the lake as it is now. Its [Scope] says which period and
// runs the statistics are about. [Select] runs a statement into structs, and [Library]
// lists the named queries. Package report builds the weekly report from a DB.
//
// Each definition is a documented SQL file: macros/ holds the formulas, views/
// the statistics, and named/ the questions that users ask by name. A statement
// is first checked to be a query. The views that it names are then created,
// over only the files of the days that it can need, and it is run.
package queries

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/lake"
)

// Options say how to open a lake for queries. The zero value is ready to use.
type Options struct {
	// CacheDir and CacheBytes bound the local copy of a remote lake.
	CacheDir   string
	CacheBytes int64
	// Thresholds are DefaultThresholds if left zero.
	Thresholds Thresholds
	// Triage is the path of a triage file, whose notes become the notes view.
	Triage string
	// Trunk holds globs, with spaces between them, for the branches whose code counts as
	// merged where a CI system has no job types (default DefaultTrunk).
	Trunk string
}

// DB is a session on one snapshot of a lake, with a scope of its own. It is not
// safe for concurrent use: Session gives each goroutine its own.
type DB struct {
	*engine
	conn *sql.Conn
	// catalog holds the session's macros and views. The first session has DuckDB's default one.
	catalog  string
	kept     []*definition // read from the engine's copy; see Keep
	scope    Scope
	attached attachments
	hasMacro map[string]bool
	isShared bool // with another connection; see sideBySide
}

// Open opens the lake at a folder or a gs:// or s3:// address. Its scope
// starts as the seven days up to the newest run.
func Open(ctx context.Context, location string, options Options) (*DB, error) {
	if options.Thresholds == (Thresholds{}) {
		options.Thresholds = DefaultThresholds()
	}
	if err := options.Thresholds.Validate(); err != nil {
		return nil, err
	}
	l, err := lake.Open(ctx, location, lake.Options{CacheDir: options.CacheDir, CacheBytes: options.CacheBytes})
	if err != nil {
		return nil, err
	}
	snapshot, err := l.Head(ctx)
	if err != nil {
		return nil, err
	}
	return openEngine(ctx, origin{lake: l, snapshot: snapshot, options: options})
}

// preamble is what a DuckDB session needs before any macro or view.
func (db *DB) preamble() []string {
	var statements []string
	for _, w := range db.windows() {
		statements = append(statements, "create schema if not exists "+w.schema)
	}
	return slices.Concat(statements, db.options.Thresholds.statements(), []string{db.notes, db.options.trunkStatement()})
}

// Scope returns the scope in force.
func (db *DB) Scope() Scope { return db.scope }

// Thresholds returns the thresholds in force.
func (db *DB) Thresholds() Thresholds { return db.options.Thresholds }

// attachedFor is how long setting the same scope again keeps the views of a
// remote lake. Its cache spares the files behind them for three times as long.
const attachedFor = 5 * time.Minute

// SetScope chooses the runs that later queries are about.
func (db *DB) SetScope(ctx context.Context, scope Scope) error {
	scope.Period = Days(scope.Period.First, scope.Period.Last)
	if scope.Period.Last.Before(scope.Period.First) {
		return fmt.Errorf("the period %s ends before it starts", scope.Period)
	}
	isFirst, isLocal := db.attached.since.IsZero(), db.lake.LocalRoot() == db.lake.Location()
	if !isFirst && scope == db.scope && (isLocal || time.Since(db.attached.since) < attachedFor) {
		return nil
	}
	statements := scope.statements()
	if !isFirst {
		inForce := db.scope.statements()
		statements = slices.DeleteFunc(statements, func(s string) bool { return slices.Contains(inForce, s) })
	}
	if err := db.detach(ctx); err != nil {
		return err
	}
	if err := db.exec(context.WithoutCancel(ctx), statements...); err != nil {
		return err
	}
	db.scope = scope
	return nil
}

// Extent returns the days of the oldest and the newest run; ok is false if no run has a date.
func (db *DB) Extent() (days Period, ok bool) {
	for _, f := range db.snapshot.Files(table.Runs.Name) {
		switch day := Days(f.Day.Time(), f.Day.Time()); {
		case f.Day == lake.Undated:
		case ok:
			days = days.union(day)
		default:
			days, ok = day, true
		}
	}
	return days, ok
}

// RetainedFrom returns the first day for which a table still has rows, or the
// zero time where none of its rows have expired.
func (db *DB) RetainedFrom(tableName string) time.Time {
	if day := db.snapshot.RetainFrom(tableName); day != "" {
		return day.Time()
	}
	return time.Time{}
}

// Week reads an ISO week such as 2026-W50, or one of the words last (the last
// whole week), latest (the week of the newest run) and all.
func (db *DB) Week(name string) (Period, error) {
	switch name {
	case "all":
		return Period{}, nil
	case "last":
		return LastWholeWeek(time.Now()), nil
	case "latest":
		if recent := db.recentDays(); !recent.isAll() {
			return WeekOf(recent.Last), nil
		}
		return Period{}, nil
	}
	return ParseWeek(name)
}

func (db *DB) recentDays() Period {
	days, ok := db.Extent()
	if !ok {
		return Period{}
	}
	// One log with a wrong clock must not move every query into the future.
	last := days.Last
	if now := time.Now(); last.After(now.AddDate(0, 0, 1)) && days.First.Before(now) {
		last = now
	}
	return Days(last.AddDate(0, 0, -6), last)
}

func (db *DB) windows() []window { return db.scope.windows(db.options.Thresholds.BaselineDays) }

// exec runs the engine's own statements, never a user's.
func (db *DB) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := db.conn.ExecContext(ctx, statement); err != nil {
			return queryError(ctx, db.orDamage(ctx, err))
		}
	}
	return nil
}

// queryError prefers the context's error, as DuckDB's text may not mention it.
func queryError(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
