package lines

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/flakehouse/flakehouse/internal/resources"
	"github.com/flakehouse/flakehouse/internal/spare"
)

const (
	// aheadFrom is the length of text for which a second core is worth starting.
	aheadFrom  = 64 << 10
	batchBytes = 24 << 10
	// mostAhead bounds the bytes that wait for the parser. One group of very long lines may exceed it.
	mostAhead   = 64 * batchBytes
	mostBatches = mostAhead/batchBytes + 1
)

// batch is a copy of some groups of lines. The parser looks ahead within a group, so they must end where they did.
type batch struct {
	lines []Line
	ends  []int
	text  []byte
}

func (b *batch) size() int { return len(b.text) + len(b.lines)*int(unsafe.Sizeof(Line{})) }

var spareBatches = spare.Stack[*batch]{Limit: mostBatches * max(1, runtime.GOMAXPROCS(0)/2)}

func takeBatch() *batch {
	if b, found := spareBatches.Take(); found {
		return b
	}
	return &batch{text: make([]byte, 0, batchBytes+batchBytes/4)}
}

func (b *batch) recycle() {
	if cap(b.text) <= 4*batchBytes {
		b.lines, b.ends, b.text = b.lines[:0], b.ends[:0], b.text[:0]
		spareBatches.Put(b)
	}
}

func (b *batch) add(group []Line) {
	for _, l := range group {
		if l.Text = b.keep(l.Text); l.Raw != nil {
			l.Raw = b.keep(l.Raw)
		}
		b.lines = append(b.lines, l)
	}
	b.ends = append(b.ends, len(b.lines))
}

func (b *batch) keep(text []byte) []byte {
	b.text = append(b.text, text...)
	return slices.Clip(b.text[len(b.text)-len(text):])
}

func (b *batch) show(to func([]Line)) {
	start := 0
	for _, end := range b.ends {
		to(b.lines[start:end])
		start = end
	}
}

// relay takes lines from the goroutine that reads and cleans them to the one that parses them.
// With its preview, it takes about a fifth off the time of one large job log on two cores.
type relay struct {
	preview func([]Line)
	filling *batch
	// ahead counts the bytes of the batches that have not come back through done.
	ahead       int
	ready, done chan *batch
	stopped     bool
}

// readAhead reads the rest of the text on another goroutine, and still delivers it on this one. A panic there is raised here.
func (s *scanner) readAhead() error {
	r := &relay{preview: s.Preview, filling: takeBatch(), ready: make(chan *batch, mostBatches), done: make(chan *batch, mostBatches)}
	deliver := s.deliver
	var crash any
	go func() {
		defer close(r.ready)
		defer r.finish()
		defer func() { crash = recover() }()
		s.deliver = r.add
		for more := true; more && !r.stopped; {
			more = s.next()
		}
	}()
	defer func() {
		close(r.done)
		for range r.ready { // the text must not be read after Read has returned
		}
	}()
	for b := range r.ready {
		b.show(deliver)
		r.done <- b
		if err := s.stop(); err != nil {
			return err
		}
	}
	if crash != nil {
		panic(crash)
	}
	return s.failure()
}

func (r *relay) add(group []Line) {
	if r.stopped {
		return
	}
	if r.filling.add(group); r.filling.size() < batchBytes {
		return
	}
	// A preview pays only while the parser has other batches to work on.
	if len(r.ready) > 1 && resources.HasSpareCore() {
		r.filling.show(r.preview)
	}
	r.ahead += r.filling.size()
	r.ready <- r.filling
	r.takeBack(mostAhead - batchBytes)
	r.filling = takeBatch()
}

// takeBack waits until the parser has no more than so many bytes left, or has stopped.
func (r *relay) takeBack(left int) {
	for r.ahead > left && !r.stopped {
		b, open := <-r.done
		if r.stopped = !open; open {
			r.ahead -= b.size()
			b.recycle()
		}
	}
}

func (r *relay) finish() {
	r.ahead += r.filling.size()
	r.ready <- r.filling
	r.takeBack(0)
}
