package pytest

import (
	"math/rand/v2"
	"testing"
)

func TestPlainPassAgreesWithTheRegularExpressions(t *testing.T) {
	random, passes := rand.New(rand.NewPCG(1, 2)), 0
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 20_000 {
		test := pick("a", "tests/a", "", "C:/a", "a b") + ".py::" + pick("test_b", "Suite::test_b", "", "b c") +
			pick("", "", "[1-x]", "[a b]", "[[1] [2]]", "[ PASSED]", "[open")
		line := pick(test+" PASSED"+pick("", " [ 50%]", "   [100%]", " [1/2]", " later"), pick("[gw1] [ 50%] ", "[gw12] ", "")+"PASSED "+test)
		got, passed := plainPass([]byte(line))
		if !passed {
			continue
		}
		passes++
		want := ""
		if m := idLast.FindStringSubmatch(line); m != nil && m[1] == "PASSED" {
			want = m[2]
		} else if m := idFirst.FindStringSubmatch(line); m != nil && m[2] == "PASSED" {
			want = m[1]
		}
		if string(got) != want {
			t.Fatalf("%q: got %q, want %q", line, got, want)
		}
	}
	if passes < 1000 {
		t.Errorf("only %d lines took the shortcut", passes)
	}
}
