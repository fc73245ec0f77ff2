package lines_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/flakehouse/flakehouse/extract/internal/lines"
)

const longest = 300_000

func readAhead() lines.Options {
	return lines.Options{Longest: longest, Preview: func([]lines.Line) {}}
}

func readAll(text io.Reader, opt lines.Options) (all []string, report lines.Report, err error) {
	report, err = lines.Read(text, opt, func(group []lines.Line) {
		for _, l := range group {
			all = append(all, fmt.Sprint(l.Number, l.IsRed, string(l.Text), "|", string(l.Raw)))
		}
		all[len(all)-1] += " ends its group"
	})
	return all, report, err
}

func drawLog(random *rand.Rand) string {
	var log strings.Builder
	for size := random.IntN(4 << 20); log.Len() < size; {
		log.WriteString([]string{"", "plain ", "\x1b[31mred\x1b[0m ", "10%\r", "\xff"}[random.IntN(5)])
		width := random.IntN(200)
		if random.IntN(3000) == 0 {
			width = random.IntN(2 * longest)
		}
		log.WriteString(strings.Repeat("x", width) + []string{"\n", "\r\n", ""}[random.IntN(3)])
	}
	return log.String()
}

func TestLinesThatAreReadAheadAreTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 8 {
		log := drawLog(random)
		want, wantReport, _ := readAll(strings.NewReader(log), lines.Options{Longest: longest})
		got, report, err := readAll(iotest.HalfReader(strings.NewReader(log)), readAhead())
		if err != nil || report != wantReport || !slices.Equal(got, want) {
			t.Errorf("round %d: %d lines and %+v against %d and %+v: %v", round, len(got), report, len(want), wantReport, err)
		}
	}
}

func TestAFailedReadAheadStillDeliversWhatCameBefore(t *testing.T) {
	broken := errors.New("connection reset")
	text := io.MultiReader(strings.NewReader(strings.Repeat("a line\n", 100_000)), iotest.ErrReader(broken))
	if got, _, err := readAll(text, readAhead()); len(got) != 100_000 || !errors.Is(err, broken) {
		t.Errorf("got %d lines and %v", len(got), err)
	}
}

func TestStopEndsAReadAhead(t *testing.T) {
	full := errors.New("disk full")
	text, opt := strings.NewReader(strings.Repeat("a line\n", 1_000_000)), readAhead()
	opt.Stop = func() error { return full }
	if _, _, err := readAll(text, opt); !errors.Is(err, full) || text.Len() == 0 {
		t.Errorf("got %v with %d bytes left", err, text.Len())
	}
}

type crashingReader struct{}

func (crashingReader) Read([]byte) (int, error) { panic("bug") }

func TestACrashOnEitherSideOfAReadAheadReachesTheCaller(t *testing.T) {
	log := strings.Repeat("a line\n", 1_000_000)
	for name, read := range map[string]func(){
		"reader": func() { _, _, _ = readAll(io.MultiReader(strings.NewReader(log), crashingReader{}), readAhead()) },
		"parser": func() { _, _ = lines.Read(strings.NewReader(log), readAhead(), func([]lines.Line) { panic("bug") }) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if bug := recover(); bug != "bug" {
					t.Errorf("got %v", bug)
				}
			}()
			read()
		})
	}
}
