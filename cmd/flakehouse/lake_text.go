package main

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/flakehouse/flakehouse/internal/lake"
)

func printLakeStatus(w io.Writer, s lake.Status) {
	fmt.Fprintf(w, "%s\nFormat %d, version %d: %s at %s\n\n", printable(s.Location), s.Format, s.Version, printable(s.Operation), minuteOf(s.CommittedAt))
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "TABLE\tROWS\tFILES\tSIZE\tFIRST DAY\tLAST DAY\tKEPT FROM")
	for _, t := range s.Tables {
		fmt.Fprintf(columns, "%s\t%s\t%d\t%s\t%s\t%s\t%s\n", printable(t.Name), humanize.Comma(t.Rows), t.Files, sizeOf(t.Bytes),
			cmp.Or(t.FirstDay, "-"), cmp.Or(t.LastDay, "-"), cmp.Or(t.RetainFrom, "-"))
	}
	if len(s.Sources) > 0 {
		fmt.Fprintln(columns, "\nCHECKED\tNEWEST RUN\tUNFINISHED\tNOT FETCHED\tSOURCE")
	}
	for _, source := range s.Sources {
		fmt.Fprintf(columns, "%s\t%s\t%d\t%d\t%s\n", minuteOf(source.CheckedAt), minuteOf(source.NewestRun),
			len(source.Unfinished), len(source.Failed), printable(source.Source))
	}
	columns.Flush()
	if s.Mergeable > 0 {
		fmt.Fprintf(w, "\n`flakehouse lake compact` would merge %s.\n", quantity(s.Mergeable, "small file"))
	}
}

func printVerified(w io.Writer, r lake.VerifyResult) {
	for _, problem := range r.Problems {
		fmt.Fprintln(w, printable(problem))
	}
	if len(r.Problems) == 0 {
		fmt.Fprintf(w, "Version %d is sound: %s in %s, %s.\n", r.Version, quantity(r.Runs, "run"), quantity(r.Files, "file"), sizeOf(r.Bytes))
	}
}

func printCompacted(w io.Writer, r lake.CompactResult, dryRun bool) {
	if r.Partitions == 0 {
		fmt.Fprintln(w, "Nothing to merge.")
		return
	}
	fmt.Fprintf(w, "%s %s into %d.\n", tense(dryRun, "Would merge", "Merged"), quantity(r.FilesBefore, "file"), r.FilesAfter)
}

func printExpired(w io.Writer, r lake.ExpireResult, dryRun bool) {
	fmt.Fprintf(w, "%s %s and %s: %s, %s.\n", tense(dryRun, "Would drop", "Dropped"),
		quantity(r.Runs, "run"), quantity(r.Events, "event"), quantity(r.Files, "file"), sizeOf(r.Bytes))
	fmt.Fprintf(w, "Runs %s kept from %s, and events from %s.\n", tense(dryRun, "would be", "are"), cmp.Or(r.RunsFrom, "the start"), r.EventsFrom)
}

func printVacuumed(w io.Writer, r lake.VacuumResult, dryRun bool) {
	if r.Files == 0 {
		fmt.Fprintln(w, "Nothing to delete: no unused file is older than the grace period.")
		return
	}
	fmt.Fprintf(w, "%s %s, %s. Versions from %d on stay readable.\n", tense(dryRun, "Would delete", "Deleted"), quantity(r.Files, "file"), sizeOf(r.Bytes), r.Floor)
}

func printExported(w io.Writer, r lake.ExportResult) {
	fmt.Fprintf(w, "Exported version %d: %s in %s.\n", r.Version, quantity(r.Rows, "row"), quantity(r.Files, "file"))
}

func tense(dryRun bool, would, did string) string {
	if dryRun {
		return would
	}
	return did
}

func quantity[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

func sizeOf(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func minuteOf(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format("2006-01-02 15:04Z")
}
