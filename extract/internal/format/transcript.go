package format

import (
	"slices"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/signature"
	"github.com/flakehouse/flakehouse/internal/spare"
)

const (
	// A transcript that reaches either bound keeps its later half, and of the rest what is near trouble.
	transcriptBytes   = 1 << 20
	transcriptRecords = 16 << 10
	// Past this many bytes in all, a run gives up the transcripts of its oldest steps that are not known to have failed.
	transcriptBytesPerRun = 16 << 20
)

// Transcript holds what a scope printed, masked, until it is known whether the
// scope failed. Only then are its records ranked, so a step that passes costs one copy.
type Transcript struct {
	File     *File
	Scope    *Scope
	Records  []Record
	text     []byte
	segments []*Segment
}

// Record is one log record of a transcript.
type Record struct {
	Line int64
	ID   signature.ID
	// Its text ends at this offset, and starts where that of the one before ends.
	end uint32
	// segment is an index and no pointer, so that the garbage collector need not look at records.
	segment uint32
	// IsError and IsWarning give its level.
	IsError, IsWarning bool
	// IsClue is true where the record is evidence in any run, passing or not.
	IsClue bool
	// IsKnown is true where a parser found it harmless, or reports it in a better form.
	IsKnown bool
	// IsHeaded is true where a logging library wrote it.
	IsHeaded bool
	IsRed    bool
	Origin   Origin
}

// Level returns the record's level, if it is one of trouble.
func (r *Record) Level() table.Level {
	switch {
	case r.IsError:
		return table.Error
	case r.IsWarning:
		return table.Warning
	}
	return ""
}

// Text returns the text of a record.
func (t *Transcript) Text(i int) []byte {
	if i == 0 {
		return t.text[:t.Records[0].end]
	}
	return t.text[t.Records[i-1].end:t.Records[i].end]
}

// Segment returns the segment of a record.
func (t *Transcript) Segment(i int) *Segment { return t.segments[t.Records[i].segment] }

// IsLive reports whether a record can be the cause: the run did not get past it, and it is of no later command.
func (t *Transcript) IsLive(i int) bool { return !t.Segment(i).IsRecovered() && !t.Segment(i).Aside }

// BytesFrom returns the size of the text of a record and of all after it.
func (t *Transcript) BytesFrom(i int) int {
	return len(t.text) - int(t.Records[i].end) + len(t.Text(i))
}

type transcriptMemory struct {
	records []Record
	text    []byte
}

// Most steps print little, so they start with small memory, and trade it for large once they pass this size.
const smallTranscriptBytes = 64 << 10

var spareSmall, spareLarge = &spare.Stack[transcriptMemory]{Limit: 32}, &spare.Stack[transcriptMemory]{Limit: 6}

func (m transcriptMemory) giveBack() {
	spares := spareSmall
	if cap(m.text) > 4*smallTranscriptBytes {
		spares = spareLarge
	}
	spares.Put(transcriptMemory{m.records[:0], m.text[:0]})
}

// makeRoom grows a transcript by more than append would, which copies a large slice many times.
func (t *Transcript) makeRoom(textBytes int) {
	if len(t.text) >= smallTranscriptBytes && cap(t.text) <= 4*smallTranscriptBytes {
		if large, found := spareLarge.Take(); found {
			small := transcriptMemory{t.Records, t.text}
			t.Records, t.text = append(large.records, t.Records...), append(large.text, t.text...)
			small.giveBack()
		}
	}
	if len(t.text)+textBytes > cap(t.text) {
		t.text = slices.Grow(t.text, textBytes+max(0, min(3*len(t.text), transcriptBytes+SampleBytes-len(t.text))))
	}
	if len(t.Records) == cap(t.Records) {
		t.Records = slices.Grow(t.Records, max(0, min(3*len(t.Records), transcriptRecords-len(t.Records))))
	}
}

// Transcribe adds a record to the transcript of the current scope, for the caller to fill in. It returns nil where none is kept.
func (f *File) Transcribe(text []byte) *Record {
	scope := f.Scope()
	if scope.Passed || scope.Aside {
		return nil
	}
	if scope.transcript == nil {
		scope.transcript = f.Run.newTranscript(f)
	}
	t := scope.transcript
	if len(t.text) >= transcriptBytes || len(t.Records) >= transcriptRecords {
		t.shorten()
	}
	if len(text) > SampleBytes {
		text = []byte(Clip(string(text), SampleBytes))
	}
	if len(t.text)+len(text) > cap(t.text) || len(t.Records) == cap(t.Records) {
		t.makeRoom(len(text))
	}
	t.text = append(t.text, text...)
	if n := len(t.segments); n == 0 || t.segments[n-1] != f.current {
		t.segments = append(t.segments, f.current)
	}
	t.Records = append(t.Records, Record{})
	r := &t.Records[len(t.Records)-1]
	r.segment, r.end = uint32(len(t.segments)-1), uint32(len(t.text))
	return r
}

func (r *Run) newTranscript(f *File) *Transcript {
	all := State[[]*Transcript](r)
	held := 0
	for _, t := range slices.Backward(*all) {
		if held += t.size(); held > transcriptBytesPerRun && !t.Scope.Failed || held > 2*transcriptBytesPerRun {
			t.Scope.dropTranscript()
		}
	}
	t := &Transcript{File: f, Scope: f.Scope()}
	if memory, found := spareSmall.Take(); found {
		t.Records, t.text = memory.records, memory.text
	}
	*all = append(slices.DeleteFunc(*all, func(t *Transcript) bool { return t.Scope.transcript != t }), t)
	return t
}

// size counts a transcript as no smaller than a page, which bounds their number too.
func (t *Transcript) size() int {
	const recordBytes, least = 32, 16 << 10
	return max(least, len(t.text)+recordBytes*len(t.Records))
}

func (s *Scope) dropTranscript() {
	t := s.transcript
	if t == nil {
		return
	}
	transcriptMemory{t.Records, t.text}.giveBack()
	s.transcript, t.Records, t.text = nil, nil, nil
}

// Transcript returns what the scope printed, or nil where that was not kept.
func (s *Scope) Transcript() *Transcript { return s.transcript }

// Transcripts returns those that the run still holds, in the order in which they began.
func (r *Run) Transcripts() []*Transcript {
	return slices.DeleteFunc(slices.Clone(*State[[]*Transcript](r)), func(t *Transcript) bool { return t.Scope.transcript != t })
}

// DropTranscripts frees their memory for the next run.
func (r *Run) DropTranscripts() {
	for _, t := range r.Transcripts() {
		t.Scope.dropTranscript()
	}
}

// shorten keeps the later half. Of the earlier half it keeps the first few
// sightings of each clue with the records around them, up to a quarter of the bounds.
func (t *Transcript) shorten() {
	const before, after, sightings = 2, 6, 2
	half := len(t.Records) / 2
	if len(t.text) >= transcriptBytes {
		half, _ = slices.BinarySearchFunc(t.Records, transcriptBytes/2, func(r Record, at int) int { return int(r.end) - at })
	}
	keep, seen := make([]bool, half), map[signature.ID]int{}
	for i := range half {
		if r := &t.Records[i]; (r.IsClue || r.IsRed) && seen[r.ID] < sightings {
			seen[r.ID]++
			for near := max(0, i-before); near < min(half, i+after+1); near++ {
				keep[near] = true
			}
		}
	}
	records, text, from := t.Records[:0], t.text[:0], uint32(0)
	for i, kept := range keep {
		end := t.Records[i].end
		if kept && len(text) < transcriptBytes/4 && len(records) < transcriptRecords/4 {
			text, records = append(text, t.text[from:end]...), append(records, t.Records[i])
			records[len(records)-1].end = uint32(len(text))
		}
		from = end
	}
	for i := half; i < len(t.Records); i++ {
		t.Records[i].end -= from - uint32(len(text))
	}
	t.Records, t.text = append(records, t.Records[half:]...), append(text, t.text[from:]...)
	t.dropSegments()
}

// dropSegments forgets the segments that have no record left.
func (t *Transcript) dropSegments() {
	var kept []*Segment
	for i := range t.Records {
		r := &t.Records[i]
		if s := t.segments[r.segment]; len(kept) == 0 || kept[len(kept)-1] != s {
			kept = append(kept, s)
		}
		r.segment = uint32(len(kept) - 1)
	}
	t.segments = kept
}
