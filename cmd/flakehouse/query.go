package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/flakehouse/flakehouse/internal/textfile"
	"github.com/flakehouse/flakehouse/queries"
	"github.com/flakehouse/flakehouse/queries/shell"
)

const parquetFormat = "parquet"

type queryFlags struct {
	scope             scopeFlags
	format            string
	output            *string
	params            []string
	list, show, setup bool
}

func newQueryCommand(a *app) *cobra.Command {
	var f queryFlags
	cmd := &cobra.Command{
		Use:   "query [SQL | NAME | FILE]",
		Short: "Run read-only SQL or a named query, or open a shell",
		Long: `Runs one read-only DuckDB statement, a named query or a .sql file. With no
argument it opens a shell on a terminal, and otherwise reads standard input.

Named queries and the statistics views are about the seven days up to the
newest run. In SQL, a table holds the whole lake. --week, --since, --until,
--job, --release and --platform narrow both.`,
		Example: `  flakehouse query --list
  flakehouse query flaky-tests --week 2026-W50 --platform aws
  flakehouse query is-it-my-pr --param pr=1234
  flakehouse query "select job, count(*) from runs group by job" --format csv`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeQueryNames,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.query(cmd.Context(), f, args) },
	}
	flags := cmd.Flags()
	f.scope.addWeek(cmd, "the ISO `week`, such as 2026-W50; or last, latest or all")
	f.scope.addDays(cmd)
	f.scope.addFilters(cmd)
	f.output = addOutputFlag(cmd)
	flags.StringVarP(&f.format, "format", "f", string(queries.Table), "`format`: "+strings.Join(queryFormats(), ", "))
	flags.StringArrayVarP(&f.params, "param", "p", nil, "give a parameter a value, as `name=value`")
	flags.BoolVar(&f.list, "list", false, "list the named queries")
	flags.BoolVar(&f.show, "show", false, "print the SQL of a named query or view instead of running it")
	flags.BoolVar(&f.setup, "setup", false, "print SQL that gives another DuckDB the same tables, views and macros")
	flags.String("queries", "", "a `folder` of your own named queries")
	bindSetting(flags, "queries", "queries")
	cmd.MarkFlagsMutuallyExclusive("list", "show", "setup")
	completeFlag(cmd, "format", queryFormats()...)
	return cmd
}

func queryFormats() []string {
	var names []string
	for _, format := range queries.Formats() {
		names = append(names, string(format))
	}
	return append(names, parquetFormat)
}

func completeQueryNames(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	library, _ := queries.Library("") // the built-in ones always load
	var names []cobra.Completion
	for _, n := range library {
		names = append(names, cobra.CompletionWithDesc(n.Name, n.Summary()))
	}
	return names, cobra.ShellCompDirectiveDefault
}

func (a *app) query(ctx context.Context, f queryFlags, args []string) error {
	library, err := queries.Library(a.settings.Queries)
	if err != nil {
		return err
	}
	toTerminal := *f.output == "" && isTerminal(a.stdout)
	switch {
	case !slices.Contains(queryFormats(), f.format):
		return usageErrorf("unknown format %q; choose from %s", f.format, strings.Join(queryFormats(), ", "))
	case f.format == parquetFormat && (toTerminal || f.list):
		return usageErrorf("--format parquet needs a query, and --output or a pipe")
	case f.show && len(args) == 0:
		return usageErrorf("--show needs the name of a query or view")
	case (f.list || f.setup) && len(args) > 0:
		return usageErrorf("--list and --setup take no argument")
	case f.show:
		return a.showQuery(library, args[0], *f.output)
	case f.list:
		return a.writeOutput(*f.output, func(w io.Writer) error {
			return queries.WriteLibrary(w, library, queries.Format(f.format), a.outputWidth(*f.output))
		})
	case f.setup:
		return a.withScope(ctx, f.scope, func(db *queries.DB) error { return a.writeSetup(ctx, db, *f.output) })
	case len(args) == 0 && isTerminal(a.stdin) && toTerminal:
		return a.withScope(ctx, f.scope, func(db *queries.DB) error {
			a.interrupts.releaseCtrlC()
			return shell.Run(ctx, db, shell.Options{Library: library, Format: queries.Format(f.format), HistoryDir: a.settings.Cache.Dir})
		})
	}
	q, err := a.chooseQuery(library, args, f.params)
	if err != nil {
		return err
	}
	return a.withScope(ctx, f.scope, func(db *queries.DB) error { return a.runQuery(ctx, db, q, f) })
}

// oneWord is what can only be meant as a name or a file, not as SQL.
var oneWord = regexp.MustCompile(`^[\w./\\~-]+$|^[^'"]*\.sql$`)

func (a *app) chooseQuery(library []queries.Named, args, params []string) (queries.Query, error) {
	argument := "-"
	if len(args) > 0 {
		argument = args[0]
	}
	named, inLibrary := queries.Find(library, argument)
	var err error
	switch info, statErr := os.Stat(argument); {
	case inLibrary:
	case argument == "-":
		named, err = readQuery(a.stdin)
	case statErr == nil && !info.IsDir():
		named, err = queries.ReadNamed(argument)
	case oneWord.MatchString(argument):
		err = usageErrorf("there is no named query or file %q; --list shows the names", argument)
	default:
		named, err = queries.ParseNamed("the query", argument)
	}
	if err != nil {
		return queries.Query{}, err
	}
	q, err := named.Bind(params...)
	if err != nil {
		return q, usageErrorf("%w", err)
	}
	q.WholeTables = inLibrary
	return q, nil
}

func readQuery(stdin io.Reader) (queries.Named, error) {
	text, err := io.ReadAll(stdin)
	if err != nil {
		return queries.Named{}, err
	}
	if decoded := textfile.Decoder(text, bytes.NewReader(text)); decoded != nil {
		if text, err = io.ReadAll(decoded); err != nil {
			return queries.Named{}, err
		}
	}
	return queries.ParseNamed("the query", strings.ReplaceAll(string(text), "\r\n", "\n"))
}

func (a *app) runQuery(ctx context.Context, db *queries.DB, q queries.Query, f queryFlags) error {
	err := a.writeOutput(*f.output, func(w io.Writer) error {
		if f.format == parquetFormat {
			return db.WriteParquet(ctx, w, q)
		}
		rows, err := db.Run(ctx, q)
		if err != nil {
			return err
		}
		if rows.FollowsScope() && f.scope.week == "" {
			a.log.Info("runs of " + db.Scope().String())
		}
		return rows.Write(w, queries.Format(f.format), a.outputWidth(*f.output))
	})
	if errors.Is(err, queries.ErrNotAQuery) {
		return usageErrorf("%w", err)
	}
	return err
}

func (a *app) showQuery(library []queries.Named, name, output string) error {
	text, ok := queries.Source(library, name)
	if !ok {
		return usageErrorf("there is no named query or view %q; --list shows the names", name)
	}
	return a.writeText(output, text)
}

func (a *app) writeSetup(ctx context.Context, db *queries.DB, output string) error {
	script, err := db.SetupSQL(ctx)
	if err != nil {
		return err
	}
	return a.writeText(output, script)
}

func (a *app) writeText(output, text string) error {
	return a.writeOutput(output, func(w io.Writer) error {
		_, err := fmt.Fprint(w, text)
		return err
	})
}
