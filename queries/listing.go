package queries

import "io"

// WriteLibrary lists named queries, as Rows.Write would. It needs no lake.
func WriteLibrary(w io.Writer, library []Named, format Format, width int) error {
	list := &listing{}
	for _, n := range library {
		list.rows = append(list.rows, []string{n.Name, n.Summary(), n.Usage()})
	}
	rows := &Rows{
		result: list,
		names:  []string{"name", "description", "parameters"},
		types:  []*valueType{unknownType, unknownType, unknownType},
	}
	return rows.Write(w, format, width)
}

// listing is a rowSource of text.
type listing struct {
	rows    [][]string
	current []string
}

func (l *listing) Next() bool {
	if len(l.rows) == 0 {
		return false
	}
	l.current, l.rows = l.rows[0], l.rows[1:]
	return true
}

func (l *listing) Scan(targets ...any) error {
	for i, text := range l.current {
		*targets[i].(*any) = text
	}
	return nil
}

func (l *listing) Err() error   { return nil }
func (l *listing) Close() error { return nil }
