package spare

import (
	"slices"
	"testing"
)

func TestTheLatestComesBackFirstAndNoMoreThanTheLimit(t *testing.T) {
	stack := Stack[int]{Limit: 2}
	for _, n := range []int{1, 2, 3} {
		stack.Put(n)
	}
	var got []int
	for n, found := stack.Take(); found; n, found = stack.Take() {
		got = append(got, n)
	}
	if !slices.Equal(got, []int{2, 1}) {
		t.Errorf("got %v", got)
	}
}
