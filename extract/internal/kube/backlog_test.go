package kube

import (
	"runtime"
	"slices"
	"testing"
)

func TestABacklogAddsInOrderWhateverIsParsedFirst(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var b backlog
	var added []int
	secondIsParsed := make(chan struct{})
	for i := range 1000 {
		size := batchBytes >> (i / 2 % 5)
		b.queue(size, func() func() {
			switch i {
			case 0:
				<-secondIsParsed
			case 1:
				close(secondIsParsed)
			}
			return func() { added = append(added, i) }
		})
	}
	if b.finish(); len(added) != 1000 || !slices.IsSorted(added) {
		t.Errorf("got %v", added)
	}
}

func TestAParsersCrashIsRaisedInTheReaderAfterTheObjectsBeforeIt(t *testing.T) {
	var b backlog
	added := 0
	defer func() {
		if bug := recover(); bug != "bug" || added != 1 {
			t.Errorf("got %v after %d objects", bug, added)
		}
	}()
	b.queue(1, func() func() { return func() { added++ } })
	b.queue(batchBytes, func() func() { panic("bug") })
	b.finish()
}

func TestLargeObjectsDoNotPileUp(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var b backlog
	added := false
	if b.queue(largestBatch+1, func() func() { return func() { added = true } }); !added {
		t.Error("it is still waiting")
	}
}
