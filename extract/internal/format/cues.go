package format

// Sleeper is a watcher that need not see every line. While it is idle, it is shown only
// the lines that its format's Cues describe, those with a level of warning or above, and
// those that an earlier watcher has rewritten, joined to a record, or given a level or a role.
type Sleeper interface {
	Watcher
	// Idle reports whether Line would do nothing with any other line. It is asked after each call of Line.
	Idle() bool
}

// Cues describe the lines that an idle watcher may act on. They may take in more than those, but never fewer.
type Cues struct {
	// Formats are the line formats of which it needs every line.
	Formats []string
	// Starts are prefixes of the text behind the headers and the indentation.
	Starts []string
	// Match tests that text, with its indentation, where no prefix will do. The answer is
	// remembered across runs, so it must depend on nothing but the text and the run's installers.
	Match func(run *Run, text []byte) bool
}
