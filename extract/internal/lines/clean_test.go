package lines_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/flakehouse/flakehouse/extract/internal/lines"
)

func TestColourIsTakenOutAndRedIsNoted(t *testing.T) {
	for _, c := range []struct {
		raw, clean string
		isRed      bool
	}{
		{"\x1b[1;31mFAIL\x1b[0m tax", "FAIL tax", true},
		{"\x1b[38;5;9mFAIL\x1b[m", "FAIL", true},
		{"^[[1m^[[31mE  assert^[[39;49;00m", "E  assert", true},
		{"\x1b[38;5;31mblue\x1b[38;2;31;31;31m and grey", "blue and grey", false},
		{"\x1b[32mok\x1b[31", "ok", false},
		{"grep '^[[:space:]]' 2^8", "grep '^[[:space:]]' 2^8", false},
	} {
		var got lines.Line
		_, err := lines.Read(strings.NewReader(c.raw), lines.Options{Longest: 100}, func(group []lines.Line) {
			got = lines.Line{Text: bytes.Clone(group[0].Text), IsRed: group[0].IsRed}
		})
		if err != nil || string(got.Text) != c.clean || got.IsRed != c.isRed {
			t.Errorf("%q: got %q, red %v, %v", c.raw, got.Text, got.IsRed, err)
		}
	}
}
