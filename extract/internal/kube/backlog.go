package kube

import (
	"runtime"

	"github.com/flakehouse/flakehouse/internal/resources"
)

const (
	// batchBytes is how much text is worth handing to another core.
	batchBytes = 16 << 10
	// largestBatch bounds the memory of those that wait. A larger one is parsed at once.
	largestBatch = 256 << 10
)

// A parser may run on any goroutine. The function that it returns changes the document, so that runs on the one that queued it.
type parser func() (add func())

// backlog parses the objects of a document on spare cores, and adds them in their order.
// On two cores it takes about a sixth off the time of a must-gather.
type backlog struct {
	filling []parser
	size    int
	started []chan []func()
}

// queue adds the object at once if b is nil.
func (b *backlog) queue(size int, parse parser) {
	if b == nil {
		parse()()
		return
	}
	b.filling = append(b.filling, parse)
	if b.size += size; b.size < batchBytes {
		return
	}
	if b.size > largestBatch || !resources.HasSpareCore() {
		b.finish()
		return
	}
	batch, done := b.take(), make(chan []func(), 1)
	go func() { done <- parseAll(batch) }()
	if b.started = append(b.started, done); len(b.started) > 4*runtime.GOMAXPROCS(0) {
		addAll(<-b.started[0])
		b.started = b.started[1:]
	}
}

// finish adds all that was queued. It must not be called after a parser has panicked.
func (b *backlog) finish() {
	last := parseAll(b.take())
	for _, done := range b.started {
		addAll(<-done)
	}
	b.started = nil
	addAll(last)
}

func (b *backlog) take() []parser {
	batch := b.filling
	b.filling, b.size = nil, 0
	return batch
}

func parseAll(batch []parser) (adds []func()) {
	defer func() {
		if bug := recover(); bug != nil { // raised again where it ends up in the file's row
			adds = append(adds, func() { panic(bug) })
		}
	}()
	for _, parse := range batch {
		adds = append(adds, parse())
	}
	return adds
}

func addAll(adds []func()) {
	for _, add := range adds {
		add()
	}
}
