package publish

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Metrics gathers gauges for Prometheus's text format. The zero value is ready to use.
type Metrics struct {
	gauges []*Gauge
}

// Gauge is one metric, with a sample for each set of labels.
type Gauge struct {
	name, help string
	samples    []string
}

// Gauge returns the metric of that name, adding it if need be.
func (m *Metrics) Gauge(name, help string) *Gauge {
	if at := slices.IndexFunc(m.gauges, func(g *Gauge) bool { return g.name == name }); at >= 0 {
		return m.gauges[at]
	}
	m.gauges = append(m.gauges, &Gauge{name: name, help: help})
	return m.gauges[len(m.gauges)-1]
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Set adds a sample. The labels alternate between name and value.
func (g *Gauge) Set(value float64, labels ...string) {
	var pairs []string
	for pair := range slices.Chunk(labels, 2) {
		pairs = append(pairs, pair[0]+`="`+labelEscapes.Replace(strings.ToValidUTF8(pair[1], "\uFFFD"))+`"`)
	}
	series := g.name
	if len(pairs) > 0 {
		series += "{" + strings.Join(pairs, ",") + "}"
	}
	g.samples = append(g.samples, series+" "+strconv.FormatFloat(value, 'f', -1, 64))
}

// Text returns all metrics in the order in which they were added.
func (m *Metrics) Text() []byte {
	var text bytes.Buffer
	for _, g := range m.gauges {
		fmt.Fprintf(&text, "# HELP %s %s\n# TYPE %[1]s gauge\n", g.name, g.help)
		for _, sample := range g.samples {
			fmt.Fprintln(&text, sample)
		}
	}
	return text.Bytes()
}
