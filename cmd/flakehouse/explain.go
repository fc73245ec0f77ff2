package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/flakehouse/flakehouse/internal/lake"
	"github.com/flakehouse/flakehouse/pipeline"
	"github.com/flakehouse/flakehouse/queries"
)

func newExplainCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain PATH | URL | RUN_ID | -",
		Short: "Say why one run failed, with the log line as evidence",
		Long: `Reads one run and prints its result, its cause with the evidence in context,
advice, other findings and a timeline.

The run is a log, a log bundle, a folder, standard input, a Prow link or a
bucket address. No lake is needed. Where there is one, a run's id or build id
works too, and the cause comes with how often it struck, since when and where.

The exit code is 0 whether or not the run failed.`,
		Example: `  flakehouse explain ./my-cluster
  flakehouse explain log-bundle-20261207.tar.gz
  oc get events -A | flakehouse explain -
  flakehouse explain --anonymous https://prow.example.com/view/gs/my-ci-bucket/logs/my-job/1998000000000000000
  flakehouse explain my-job/1998000000000000000 --format json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageErrorf("name one run: a file, a folder, a link, a run's id, or - for standard input")
			}
			return nil
		},
	}
	flags := addAnswerFlags(cmd)
	addRunFlags(a, cmd)
	addRulesFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := flags.check(); err != nil {
			return err
		}
		e, err := a.explain(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return a.writeAnswer(flags, e)
	}
	return cmd
}

func (a *app) explain(ctx context.Context, address string) (*pipeline.Explanation, error) {
	opt, err := a.ingestOptions()
	if err != nil {
		return nil, err
	}
	db, err := a.openQueriesIfAny(ctx)
	if err != nil {
		return nil, err
	}
	if db != nil {
		defer db.Close()
	}
	if address == "-" {
		return pipeline.ExplainStream(ctx, a.stdin, opt, db)
	}
	// The shell's <(command) is a pipe.
	if info, err := os.Stat(address); err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeCharDevice) != 0 {
		pipe, err := os.Open(address)
		if err != nil {
			return nil, err
		}
		defer pipe.Close()
		return pipeline.ExplainStream(ctx, pipe, opt, db)
	}
	return pipeline.Explain(ctx, pipeline.Source{Address: address, Anonymous: a.settings.Anonymous}, opt, db)
}

// openQueriesIfAny returns nil where no lake was named and the default one does not exist.
func (a *app) openQueriesIfAny(ctx context.Context) (*queries.DB, error) {
	db, err := a.openQueries(ctx)
	if errors.Is(err, lake.ErrNoLake) && a.settings.Lake == defaultSettings().Lake {
		return nil, nil
	}
	return db, err
}
