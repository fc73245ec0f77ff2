package report

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/flakehouse/flakehouse/internal/signature"
	"github.com/flakehouse/flakehouse/queries"
	"github.com/flakehouse/flakehouse/queries/internal/history"
)

// BenchmarkLargeLake times the report and every named query, each from a newly
// opened lake of 100,000 synthetic runs, 20 million test rows and 100 million
// events. Set LARGE_LAKE to a folder to keep that lake for the next time.
func BenchmarkLargeLake(b *testing.B) {
	dir := cmp.Or(os.Getenv("LARGE_LAKE"), filepath.Join(b.TempDir(), "lake"))
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		must(b, history.WriteLarge(b.Context(), dir, 100_000))
	}
	measure := func(name string, work func(*testing.B, *queries.DB)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				db, err := queries.Open(b.Context(), dir, queries.Options{})
				must(b, err)
				work(b, db)
				must(b, db.Close())
			}
		})
	}
	measure("report", func(b *testing.B, db *queries.DB) {
		r, err := Build(b.Context(), db, Options{Week: history.Week})
		must(b, err)
		must(b, r.Write(io.Discard, HTML))
	})
	library, err := queries.Library("")
	must(b, err)
	for _, named := range library {
		q, err := named.Bind(benchmarkArguments[named.Name]...)
		must(b, err)
		measure(named.Name, func(b *testing.B, db *queries.DB) {
			rows, err := db.Run(b.Context(), q)
			must(b, err)
			must(b, rows.Write(io.Discard, queries.Table, 0))
		})
	}
}

var benchmarkArguments = map[string][]string{
	"did-the-fix-hold": {"what=case 30 ", "fixed=2026-12-09"},
	"is-it-my-pr":      {"pr=207965"},
	"search":           {"pattern=unable to handle"},
	"signature-rates":  {"signature=" + signature.Of("failed to sync the ggg controller: the server is unable to handle the request")},
	"test-history":     {"test=case 30 "},
}
