package extract

import (
	"math/bits"
	"sync"

	"github.com/flakehouse/flakehouse/extract/internal/format"
)

// watcherSet has a bit for each format that has a watcher, in their order.
type watcherSet uint32

const (
	// mostSleepers is how many cues the cache has room for. Any later watcher sees every line.
	mostSleepers            = 20
	allSleepers  watcherSet = 1<<mostSleepers - 1
)

// cueIndex holds the cues of all formats. With every line shown to every watcher, an ingest of job logs takes a fifth more CPU time.
type cueIndex struct {
	watch []func(*format.File) format.Watcher
	// starts has the prefixes under the low bits of their first two bytes.
	starts   [1 << 10][]startCue
	matches  []matchCue
	byFormat map[string]watcherSet
}

type startCue struct {
	prefix  string
	watcher watcherSet
}

type matchCue struct {
	match   func(*format.Run, []byte) bool
	watcher watcherSet
}

func startKey(first, second byte) int { return int(first&31)<<5 | int(second&31) }

var allCues = sync.OnceValue(func() *cueIndex {
	index := &cueIndex{byFormat: map[string]watcherSet{}}
	for _, f := range formats {
		if f.Watch != nil {
			index.add(f.Cues, 1<<len(index.watch))
			index.watch = append(index.watch, f.Watch)
		}
	}
	return index
})

func (index *cueIndex) add(cues format.Cues, watcher watcherSet) {
	for _, name := range cues.Formats {
		index.byFormat[name] |= watcher
	}
	for _, prefix := range cues.Starts {
		for second := range byte(32) {
			if key := startKey(prefix[0], second); len(prefix) == 1 || key == startKey(prefix[0], prefix[1]) {
				index.starts[key] = append(index.starts[key], startCue{prefix, watcher})
			}
		}
	}
	if cues.Match != nil {
		index.matches = append(index.matches, matchCue{cues.Match, watcher})
	}
}

// of returns the watchers that a text cues. Those that are not among wanted are not asked, and count as cued.
func (index *cueIndex) of(run *format.Run, text []byte, wanted watcherSet) (cued watcherSet) {
	start := format.Unindent(text)
	if len(start) == 0 {
		return 0
	}
	for _, cue := range index.starts[startKey(start[0], start[min(1, len(start)-1)])] {
		if format.HasPrefix(start, cue.prefix) {
			cued |= cue.watcher
		}
	}
	for _, cue := range index.matches {
		if cue.watcher&wanted&^cued == 0 || cue.match(run, text) {
			cued |= cue.watcher
		}
	}
	return cued
}

// watchers are those of one log.
type watchers struct {
	index    *cueIndex
	list     [32]format.Watcher
	sleepers [32]format.Sleeper
	// present are those that the log has, and busy those of them that must see the next line.
	present, busy watcherSet
	// lineFormat is that of the last line, and byFormat are the watchers that need all lines of it.
	lineFormat string
	byFormat   watcherSet
}

// lineByLine turns off sleeping and peeling ahead, for the test which shows that they change no row.
var lineByLine bool

func (w *watchers) start(f *format.File) {
	*w = watchers{index: allCues()}
	for i, watch := range w.index.watch {
		// A format that has nothing to find in this kind of file gives no watcher.
		if w.list[i] = watch(f); w.list[i] == nil {
			continue
		}
		if i < mostSleepers && !lineByLine {
			w.sleepers[i], _ = w.list[i].(format.Sleeper)
		}
		if w.present |= 1 << i; w.sleepers[i] == nil || !w.sleepers[i].Idle() {
			w.busy |= 1 << i
		}
	}
}

// show shows a line to the watchers that its text cues, and to those that need it for another reason.
func (w *watchers) show(l *format.Line, cued watcherSet) {
	if l.Format != w.lineFormat {
		w.lineFormat, w.byFormat = l.Format, w.index.byFormat[l.Format]
	}
	waiting := w.present & (w.busy | w.byFormat | cued)
	if l.Barrier || l.Continues || format.IsTrouble(l.Level) {
		waiting = w.present
	}
	text, level, lineFormat := l.Text, l.Level, l.Format
	for waiting != 0 {
		i := bits.TrailingZeros32(uint32(waiting)) % 32
		this := watcherSet(1) << i
		w.list[i].Line(l)
		if sleeper := w.sleepers[i]; sleeper != nil && sleeper.Idle() {
			w.busy &^= this
		} else {
			w.busy |= this
		}
		later := w.present & -(this << 1)
		switch waiting &^= this; {
		case waiting == later:
		case !isSame(l.Text, text) || l.Level != level || l.Role != "" || l.Continues:
			waiting = later
		case l.Format != lineFormat:
			lineFormat = l.Format
			waiting |= later & w.index.byFormat[lineFormat]
		}
	}
}

// isSame reports whether two slices are the same bytes in memory.
func isSame(a, b []byte) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

func (w *watchers) end() {
	for _, watcher := range w.list {
		if watcher != nil {
			watcher.End()
		}
	}
}
