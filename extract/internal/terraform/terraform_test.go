package terraform_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/flakehouse/flakehouse/extract"
	"github.com/flakehouse/flakehouse/extract/internal/formattest"
)

func TestGolden(t *testing.T)     { formattest.Golden(t) }
func TestProperties(t *testing.T) { formattest.Properties(t) }
func FuzzRead(f *testing.F)       { formattest.Fuzz(f) }

// What makes the error Terraform's is in the file's head, which the rest of a slow download must not replace.
func TestALongExcerptIsKnownHoweverItsBytesArrive(t *testing.T) {
	log := "Error: no such network\n\n  on main.tf line 4, in resource \"a\" \"b\":\n\n" + strings.Repeat("waiting for the plugin to stop\n", 12_000)
	slow := extract.File{Path: "a.txt", Size: int64(len(log)), Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(iotest.HalfReader(strings.NewReader(log))), nil
	}}
	for _, file := range []extract.File{formattest.File("a.txt", []byte(log)), slow} {
		got := formattest.Extract(t, extract.Input{Files: []extract.File{file}}, extract.Options{})
		if first := got.Events[0]; !strings.Contains(first.Message, "on main.tf line 4") {
			t.Errorf("the error was not joined with its place: %q", first.Message)
		}
	}
}
