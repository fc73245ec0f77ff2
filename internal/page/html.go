package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/flakehouse/flakehouse/internal/render"
)

var (
	//go:embed assets/*.html
	templateFiles embed.FS
	// Style is the style sheet of every page.
	//go:embed assets/page.css
	Style string
	// Script adds filters and sorting to tables. Every page works without it.
	//go:embed assets/page.js
	Script string
)

// longestRecord bounds an unfolded log record.
const longestRecord = 4000

var components = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(Site{}.Funcs()).Funcs(template.FuncMap{
		"safe":    render.Safe,
		"lines":   render.SafeLines,
		"excerpt": render.Excerpt,
		"record":  record,
		"moment":  Moment,
		"strip":   stripOf,
		"whisker": whiskerOf,
		"link":    func(text, path string) Link { return Link{Text: text, Path: path} },
		"runLink": func(id string) Link { return RunLink(id, "") },
		"quote":   func(text string, at Place) Cell { return Cell{Code: text, Place: at} },
		"pct":     func(value float64) string { return strconv.FormatFloat(value, 'f', 2, 64) + "%" },
		"along":   func(start, size, share float64) float64 { return start + size*share },
	}).ParseFS(templateFiles, "assets/*.html"))
})

// Templates returns a copy of the components' templates, to which others may be added.
func Templates() *template.Template { return template.Must(components().Clone()) }

// Funcs are the template functions through which the components link into the site.
func (s Site) Funcs() template.FuncMap {
	return template.FuncMap{"address": s.Address, "target": s.Target}
}

// WriteFile writes the report as one file that loads nothing else.
func (r Report) WriteFile(w io.Writer, site Site) error {
	// The sections are nearly all of the work, so they are rendered side by side.
	sections := make([]template.HTML, len(r.Sections))
	t := Templates().Funcs(site.Funcs()).Funcs(template.FuncMap{"rendered": func() []template.HTML { return sections }})
	template.Must(t.Parse(`{{define "report sections"}}{{range rendered}}{{.}}{{end}}{{end}}`))
	var group errgroup.Group
	for i, s := range r.Sections {
		group.Go(func() error {
			var html strings.Builder
			err := t.ExecuteTemplate(&html, "section", s)
			sections[i] = template.HTML(html.String())
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return t.ExecuteTemplate(w, "file", struct {
		Report
		Style                 template.CSS
		Script                template.JS
		StyleHash, ScriptHash string
	}{r, template.CSS(Style), template.JS(Script), hash(Style), hash(Script)})
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.StdEncoding.EncodeToString(sum[:])
}

func record(text string) string {
	if len(text) > longestRecord {
		text = strings.ToValidUTF8(text[:longestRecord], "") + "…"
	}
	return render.SafeLines(text)
}
