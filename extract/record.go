package extract

import (
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/signature"
)

// record is a log record while its lines are being joined.
type record struct {
	open, headed bool
	known, fault bool
	line, time   int64
	format       string
	level        table.Level
	role         table.Role
	subject      string
	component    []byte
	text         []byte
}

func (r *record) start(l *format.Line) {
	r.open, r.headed, r.known, r.fault = true, l.Opened || l.Format == format.Journal, l.Known, l.Fault
	r.line, r.time, r.format, r.level, r.role, r.subject = l.Number, l.Time, l.Format, l.Level, l.Role, l.Subject
	r.text = append(r.text[:0], l.Text...)
	if r.component = append(r.component[:0], l.Component...); len(r.component) == 0 {
		r.component = append(r.component, l.File.Component...)
	}
}

func (r *record) join(l *format.Line) {
	if len(r.text) > 0 {
		r.text = append(r.text, '\n')
	}
	r.text = append(r.text, l.Text...)
	if l.Role != "" && r.role == "" {
		r.role, r.fault = l.Role, r.fault || l.Fault
	}
}

// flush masks and signs the pending record, and writes it out as an event and perhaps as evidence.
func (r *router) flush() {
	rec, f := &r.pending, r.file
	if !rec.open || len(rec.text) == 0 {
		rec.open = false
		return
	}
	rec.open = false
	grave := rec.level == table.Warning || format.IsGrave(rec.level)
	// Components of a cluster use levels faithfully; the installer and scripts do not.
	judgeByWords := !rec.known && !grave && (rec.level == "" || rec.format != format.Klog && !isClusterLog(f.Kind))
	message, id, troubled := r.sign(rec.text, judgeByWords)

	r.x.events.add(f.Path, rec, message, id)
	r.tally.add(rec.format)
	f.Events++
	scope := f.Scope()
	scope.LastRecord, scope.LastTime = f.Events, max(scope.LastTime, rec.time)
	f.Run.Saw(rec.time)

	if !rec.known {
		r.lastWord = nil
	}
	if rec.role == "" && !rec.fault && (rec.known || !grave && !troubled) {
		return
	}
	sign := f.Again(id, rec.line, rec.time)
	if sign == nil {
		sign = &format.Sign{ID: id, Role: table.RoleLog, Level: rec.level, Component: string(rec.component), Text: string(message), Line: rec.line, LastTime: rec.time}
		if rec.role != "" {
			sign.Role = rec.role
		}
		if rec.subject != "" {
			sign.Component = rec.subject
		}
		f.AddSign(sign)
	}
	sign.Fault = sign.Fault || rec.fault
	// A service logs errors to its last line and is well; a fatal, or a script's error, is the end.
	if !isClusterLog(f.Kind) && (rec.level == table.Fatal || rec.level == table.Error && (rec.format == format.Text || rec.format == format.Zuul)) {
		r.lastWord = sign
	}
}

func isClusterLog(kind table.ArtifactKind) bool {
	return kind == table.KindPodLog || kind == table.KindJournal || kind == table.KindBundle
}

// sign returns the text with its secrets masked, its signature, and, if asked, whether it sounds troubled.
func (r *router) sign(text []byte, judgeByWords bool) (message []byte, id signature.ID, troubled bool) {
	key := xxh3.Hash(text)
	if judgeByWords {
		key = ^key
	}
	if id, troubled, found := signed.get(key); found && !r.secrets.Open() {
		return text, id, troubled
	}
	message, clean := r.secrets.Bytes(text)
	r.pattern = signature.AppendPattern(r.pattern[:0], message)
	id, troubled = signature.Sum(r.pattern), judgeByWords && format.SoundsTroubled(message)
	if clean {
		signed.put(key, id, troubled)
	}
	return message, id, troubled
}

// signed remembers recent messages that hold no secret. Most log lines have
// been printed before, and a hash is ten times cheaper than masking.
var signed signatureCache

// signatureCache is shared without a lock: an entry whose halves were written
// by different goroutines fails its check, and counts as a miss.
type signatureCache [1 << 18]struct{ check, id atomic.Uint64 }

func (c *signatureCache) get(key uint64) (id signature.ID, troubled, found bool) {
	entry := &c[key>>46]
	stored := entry.id.Load()
	difference := entry.check.Load() ^ stored ^ key
	return signature.ID(stored), difference == 1, difference <= 1
}

func (c *signatureCache) put(key uint64, id signature.ID, troubled bool) {
	check := key ^ uint64(id)
	if troubled {
		check ^= 1
	}
	entry := &c[key>>46]
	entry.id.Store(uint64(id))
	entry.check.Store(check)
}
