package queries

import (
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/queries/internal/sqltext"
)

// A valueType is a DuckDB type. The driver's values alone do not tell a date
// from a timestamp or a UUID from a blob, nor keep the order of a struct.
type valueType struct {
	name     string       // as in DATE, STRUCT, MAP or LIST
	fields   []string     // of a struct or union
	children []*valueType // of a list, map, struct or union
}

var unknownType = &valueType{}

// parseType reads a name such as STRUCT("day" DATE, "runs" BIGINT)[].
func parseType(name string) *valueType {
	tokens := slices.Collect(sqltext.Tokens(name))
	t, _ := parseTypeTokens(tokens)
	return t
}

func parseTypeTokens(tokens []sqltext.Token) (*valueType, []sqltext.Token) {
	if len(tokens) == 0 {
		return unknownType, nil
	}
	t := &valueType{name: tokens[0].Text}
	tokens = tokens[1:]
	for len(tokens) > 1 && (tokens[0].Text == "(" || tokens[0].Text == "," && t.isOpen()) {
		tokens = tokens[1:]
		if t.name == "STRUCT" || t.name == "UNION" {
			field := strings.TrimSuffix(strings.TrimPrefix(tokens[0].Text, `"`), `"`)
			t.fields, tokens = append(t.fields, strings.ReplaceAll(field, `""`, `"`)), tokens[1:]
		}
		var child *valueType
		child, tokens = parseTypeTokens(tokens)
		t.children = append(t.children, child)
		if len(tokens) > 0 && tokens[0].Text == ")" {
			tokens = tokens[1:]
			break
		}
	}
	for len(tokens) > 0 && tokens[0].Text == "[" {
		end := slices.IndexFunc(tokens, func(t sqltext.Token) bool { return t.Text == "]" })
		t, tokens = &valueType{name: "LIST", children: []*valueType{t}}, tokens[max(end, 0)+1:]
	}
	return t, tokens
}

// isOpen reports, while parsing, that the type's parenthesis has begun.
func (t *valueType) isOpen() bool { return len(t.children) > 0 }

func (t *valueType) child(i int) *valueType {
	if 0 <= i && i < len(t.children) {
		return t.children[i]
	}
	return unknownType
}

func (t *valueType) isNumeric() bool {
	return strings.HasSuffix(t.name, "INT") || slices.Contains([]string{"INTEGER", "UINTEGER", "BIGNUM", "FLOAT", "DOUBLE", "DECIMAL"}, t.name)
}
