// Package shell is the interactive SQL shell of flakehouse query.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/peterh/liner"
	"golang.org/x/term"

	"github.com/flakehouse/flakehouse/internal/render"
	"github.com/flakehouse/flakehouse/queries"
	"github.com/flakehouse/flakehouse/queries/internal/sqltext"
)

const (
	prompt       = "flakehouse> "
	continuation = "       ...> "
	// defaultMaxRows keeps a careless SELECT from flooding the terminal.
	defaultMaxRows = 100
)

// Options configure Run.
type Options struct {
	Library    []queries.Named
	Format     queries.Format
	HistoryDir string // no history is kept between sessions if empty
}

// session is the shell apart from its terminal.
type session struct {
	db      *queries.DB
	library []queries.Named
	out     io.Writer
	width   func() int

	format  queries.Format
	maxRows int
	timer   bool
	pending string // the lines of an unfinished statement
	done    bool
}

func newSession(db *queries.DB, options Options, out io.Writer, width func() int) *session {
	return &session{db: db, library: options.Library, out: out, width: width, format: options.Format, maxRows: defaultMaxRows, timer: true}
}

// Run reads statements from the process's terminal until .quit, Ctrl-D or the
// end of ctx. Ctrl-C stops only the statement that is running or being typed.
func Run(ctx context.Context, db *queries.DB, options Options) error {
	s := newSession(db, options, os.Stdout, terminalWidth)
	words, err := s.vocabulary(ctx)
	if err != nil {
		return err
	}
	ctrlC := make(chan os.Signal, 1) // so that one between two statements ends nothing
	signal.Notify(ctrlC, os.Interrupt)
	defer signal.Stop(ctrlC)

	editor := liner.NewLiner()
	defer editor.Close()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	editor.SetTabCompletionStyle(liner.TabPrints)
	editor.SetWordCompleter(words.complete)
	past := openHistory(editor, options.HistoryDir)

	fmt.Fprintf(s.out, "End SQL with a semicolon. Type .help for commands. Statistics are about %s.\n", render.Safe(db.Scope().String()))
	for !s.done {
		line, err := readLine(ctx, editor, s.prompt())
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			s.pending = ""
		case errors.Is(err, io.EOF):
			fmt.Fprintln(s.out)
			return nil
		case err != nil:
			return err
		default:
			interruptible, stop := signal.NotifyContext(ctx, os.Interrupt)
			s.feed(interruptible, line, past.add)
			stop()
		}
	}
	return nil
}

// readLine gives up when ctx ends, which the editor cannot do by itself.
func readLine(ctx context.Context, editor *liner.State, prompt string) (string, error) {
	type answer struct {
		line string
		err  error
	}
	answers := make(chan answer, 1)
	go func() {
		line, err := editor.Prompt(prompt)
		answers <- answer{line, err}
	}()
	select {
	case a := <-answers:
		return a.line, a.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func terminalWidth() int {
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 if unknown
	return width
}

func (s *session) prompt() string {
	if s.pending != "" {
		return continuation
	}
	return prompt
}

// feed takes a typed line, and remembers and runs whatever it completes.
func (s *session) feed(ctx context.Context, line string, remember func(entry string)) {
	if s.pending == "" {
		if command, arguments := s.findCommand(line); command != nil {
			remember(strings.TrimSpace(line))
			s.report(command(s, ctx, arguments))
			return
		}
	}
	var statements []string
	statements, s.pending = sqltext.Split(s.pending + line + "\n")
	for _, statement := range statements {
		remember(sqltext.OneLine(statement) + ";")
		if ctx.Err() == nil {
			s.report(s.run(ctx, queries.Query{SQL: strings.TrimSpace(statement)}))
		}
	}
}

func (s *session) report(err error) {
	switch {
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(s.out, "Interrupted.")
	case err != nil:
		fmt.Fprintln(s.out, render.SafeLines(err.Error()))
	}
}

func (s *session) run(ctx context.Context, q queries.Query) error {
	began := time.Now()
	rows, err := s.db.Run(ctx, q)
	if err != nil {
		return err
	}
	took := time.Since(began)
	rows.Limit(s.maxRows)
	if err := rows.Write(s.out, s.format, s.width()); err != nil {
		return err
	}
	notes := []string{fmt.Sprintf("%d rows", rows.Count())}
	if rows.WasCut() {
		notes[0] = fmt.Sprintf("the first %d rows (see .maxrows)", rows.Count())
	} else if rows.Count() == 1 {
		notes[0] = "1 row"
	}
	if rows.FollowsScope() {
		notes = append(notes, render.Safe(s.db.Scope().String()))
	}
	if s.timer {
		notes = append(notes, fmt.Sprintf("%.2f s", took.Seconds()))
	}
	_, err = fmt.Fprintf(s.out, "(%s)\n", strings.Join(notes, ", "))
	return err
}
