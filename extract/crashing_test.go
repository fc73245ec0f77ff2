package extract

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

func TestAPanicInAnExtractorCostsOneFile(t *testing.T) {
	defer func(registered []format.Format) { formats = registered }(formats)
	formats = append([]format.Format{{
		Claims: func(f *format.File) bool { return f.Path == "a" },
		Read:   func(*format.File, io.Reader) error { panic("a bug") },
	}}, formats...)
	open := func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("INFO Install complete!\n")), nil
	}
	rows, err := Run(t.Context(), Input{Files: []File{{Path: "a", Open: open}, {Path: "b", Open: open}}}, Options{}, nil)
	if err != nil || rows.Artifacts[0].Status != table.Partial || !strings.Contains(rows.Artifacts[0].Problem, "a bug") || rows.Run.Result != table.Success {
		t.Errorf("got %+v, %v", rows, err)
	}
}
