package sqltext

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		sql      string
		complete []string
		rest     string
	}{
		{"a; b;; c", []string{"a", " b"}, " c"},
		{"a; -- b; c\n", []string{"a"}, ""},
		{`'it''s;' "a;""b";`, []string{`'it''s;' "a;""b"`}, ""},
		{`e'\';' '\'; x`, []string{`e'\';' '\'`}, " x"},
		{"$$;$$ $t$ $$; $t$ $name;", []string{"$$;$$ $t$ $$; $t$ $name"}, ""},
		{"/* a /* ; */ ; */ b;", []string{"/* a /* ; */ ; */ b"}, ""},
		{"a; 'open;", []string{"a"}, " 'open;"},
		{"/* open;", nil, "/* open;"},
	} {
		if complete, rest := Split(c.sql); !slices.Equal(complete, c.complete) || rest != c.rest {
			t.Errorf("Split(%q) = %q, %q", c.sql, complete, rest)
		}
	}
}

func TestOneLine(t *testing.T) {
	if got := OneLine("\nselect a, -- why\n  'b  c'>=1/* x */from t\n"); got != "select a, 'b  c'>=1 from t" {
		t.Errorf("got %q", got)
	}
}
