package main

import (
	"log/slog"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/flakehouse/flakehouse/pipeline"
)

const plainProgressEvery = 15 * time.Second

// meter shows an ingest's progress: a bar on a terminal, and elsewhere a line now and then.
type meter struct {
	bar      *progressbar.ProgressBar // nil off a terminal
	log      *slog.Logger
	shown    pipeline.Progress
	loggedAt time.Time
}

func (a *app) newMeter() *meter {
	m := &meter{log: a.log, loggedAt: time.Now()}
	if isTerminal(a.stderr) && a.settings.Log.Format == "plain" {
		m.bar = progressbar.NewOptions(-1,
			progressbar.OptionSetWriter(a.stderr),
			progressbar.OptionSetDescription("Finding runs"),
			progressbar.OptionSetWidth(24),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionShowCount(),
			progressbar.OptionClearOnFinish(),
		)
	}
	return m
}

// update ignores write errors: progress is a courtesy.
func (m *meter) update(p pipeline.Progress) {
	if p.Waiting != "" && p.Waiting != m.shown.Waiting {
		m.log.Warn(p.Waiting)
	}
	switch {
	case m.bar != nil:
		if p.Total != m.shown.Total && p.Total > 0 {
			m.bar.Describe("Reading runs")
			m.bar.ChangeMax(p.Total)
		}
		_ = m.bar.Set(p.Done)
	case p.Total > 0 && time.Since(m.loggedAt) >= plainProgressEvery:
		m.log.Info("reading runs", "done", p.Done, "total", p.Total)
		m.loggedAt = time.Now()
	}
	m.shown = p
}

// close takes the bar off the screen.
func (m *meter) close() {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
}
