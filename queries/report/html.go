package report

import (
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/flakehouse/flakehouse/internal/render"
	"github.com/flakehouse/flakehouse/queries"
)

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

const (
	// htmlRows bounds a table, so that the page of a large CI system stays light.
	htmlRows = 300
	// longestRecord bounds an unfolded log record.
	longestRecord = 4000
)

// page is what the template is given.
type page struct {
	document
	Charts     *charts
	Style      template.CSS
	Script     template.JS
	ScriptHash string
}

// htmlTable is a section as the page shows it.
type htmlTable struct {
	section
	Total        int
	Numeric      []bool
	SQL, ViewSQL string
}

var parsedPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"safe":    render.Safe,
		"excerpt": excerpt,
		"record":  record,
		"table":   newHTMLTable,
		"moment":  moment,
		"web":     webAddress,
		"runs":    stripRuns,
		"whisker": whiskerOf,
		"funnel":  funnelBars,
		"spread":  spreadBars,
		"samples": samplePlot,
	}).Parse(pageTemplate))
})

func writeHTML(w io.Writer, d document) error {
	hash := sha256.Sum256([]byte(pageScript))
	return parsedPage().Execute(w, page{
		document:   d,
		Charts:     chartsOf(d.Days),
		Style:      template.CSS(pageStyle),
		Script:     template.JS(pageScript),
		ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	})
}

func newHTMLTable(s section) htmlTable {
	t := htmlTable{Total: len(s.Rows), SQL: sqlOf(s.Query)}
	s.Rows = s.Rows[:min(len(s.Rows), htmlRows)]
	t.section = s.withoutBlankColumns()
	t.ViewSQL, _ = queries.Source(nil, s.View)
	for i := range t.Columns {
		t.Numeric = append(t.Numeric, slices.ContainsFunc(t.Rows, func(row []cell) bool { return row[i].Number != nil }))
	}
	return t
}

func record(text string) string {
	if len(text) > longestRecord {
		text = strings.ToValidUTF8(text[:longestRecord], "") + "…"
	}
	return render.SafeLines(text)
}
