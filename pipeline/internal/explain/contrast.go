package explain

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/queries"
)

//go:embed contrast.sql
var contrastTemplate string

// contrastSQL states two views as steps of the template, so that they read its findings and runs in place of the lake's.
func contrastSQL() string {
	causes, _ := queries.Source(nil, "causes")
	contrasts, _ := queries.Source(nil, "contrasts")
	return fmt.Sprintf(contrastTemplate, contrasts, causes)
}

// A contrast is the rows of contrast.sql.
type contrast []contrastedJob

type contrastedJob struct {
	jobHistory
	CauseID string `json:"cause_id"`
	// IsWhole is false for a cause whose other runs were not looked at.
	IsWhole bool    `json:"is_whole"`
	Own     *choice `json:"own"`
}

// A choice is the finding that the causes view takes for a run, and what the view changes in it.
type choice struct {
	Rank   int64       `json:"rank"`
	Basis  table.Basis `json:"basis"`
	Advice string      `json:"advice"`
}

func contrastRuns(ctx context.Context, db *queries.DB, causeID, runID string) (contrast, error) {
	return queries.Select[contrastedJob](ctx, db, contrastSQL(), queries.Params{"cause": causeID, "id": runID})
}

func (c contrast) jobsWith(causeID string) (jobs []jobHistory) {
	for _, row := range c {
		if row.CauseID == causeID {
			jobs = append(jobs, row.jobHistory)
		}
	}
	return jobs
}

// takeContrastedCause is for a run whose best finding other runs may refute. As a rule the same pass gives the cause's history.
func (e *Explanation) takeContrastedCause(ctx context.Context, db *queries.DB) error {
	rows, err := contrastRuns(ctx, db, e.stored[0].ID, e.Run.ID)
	at := slices.IndexFunc(rows, func(row contrastedJob) bool { return row.Own != nil })
	if e.needsContrast = true; at < 0 {
		return err
	}
	own := rows[at].Own
	for _, f := range e.stored {
		if f.Rank == own.Rank {
			f.Basis, f.Advice = own.Basis, cmp.Or(own.Advice, f.Advice)
			e.Cause = &f.Finding
		}
	}
	if rows[at].IsWhole {
		e.History = historyOf(rows.jobsWith(rows[at].CauseID))
	}
	return nil
}
