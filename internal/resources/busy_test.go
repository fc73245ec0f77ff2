package resources

import (
	"runtime"
	"testing"
)

func TestWorkTakesOneCoreHoweverOftenItAsks(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	expectSpare := func(when string, want bool) {
		t.Helper()
		if HasSpareCore() != want {
			t.Errorf("%s: a spare core is %v", when, !want)
		}
	}
	outer, releaseOuter := TakeCore(t.Context())
	_, releaseInner := TakeCore(outer)
	expectSpare("one piece of work", true)
	_, releaseOther := TakeCore(t.Context())
	defer releaseOther()
	releaseInner()
	expectSpare("two pieces of work", false)
	releaseOuter()
	expectSpare("after the first", true)
}
