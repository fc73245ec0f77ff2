package queries

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/queries/internal/sqltext"
)

// A reference is a relation as some SQL names it.
type reference struct {
	schema, name string
	// shapeOnly marks DESCRIBE, SHOW and the catalog's own tables, which need no rows.
	shapeOnly bool
}

func (r reference) followsScope() bool {
	d := definitionOf(r.name)
	return d != nil && !r.shapeOnly && (!d.perRun || r.schema != "" && r.schema != mainSchema)
}

// wholeCatalog is the reference of SQL that lists tables or columns.
var wholeCatalog = reference{shapeOnly: true}

// syntaxTree is the answer of json_serialize_sql, which parses but neither binds nor runs.
type syntaxTree struct {
	Error      bool   `json:"error"`
	ErrorType  string `json:"error_type"`
	Message    string `json:"error_message"`
	Statements []any  `json:"statements"`
}

// isMalformed tells a mistake from valid SQL that is merely not a SELECT.
func (t syntaxTree) isMalformed() bool { return t.Error && t.ErrorType != "not implemented" }

func (db *DB) parse(ctx context.Context, sql string) (syntaxTree, error) {
	const serialize = "select json_serialize_sql(?::varchar, skip_null := true, skip_empty := true, skip_default := true)::varchar"
	var text []byte
	var tree syntaxTree
	if err := db.conn.QueryRowContext(ctx, serialize, sql).Scan(&text); err != nil {
		return tree, queryError(ctx, err)
	}
	return tree, json.Unmarshal(text, &tree)
}

func (t syntaxTree) references() []reference { return appendReferences(nil, t.Statements, false, nil) }

// appendReferences leaves out the names that stand for one of the ctes, which are those in scope.
func appendReferences(found []reference, node any, shapeOnly bool, ctes []string) []reference {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			found = appendReferences(found, child, shapeOnly, ctes)
		}
	case map[string]any:
		text := func(key string) string {
			s, _ := node[key].(string)
			return strings.ToLower(s)
		}
		switch kind := text("type"); {
		case kind == "show_ref" && node["query"] == nil,
			isCatalogName(text("schema_name")), isCatalogName(text("table_name")), isCatalogName(text("function_name")):
			found = append(found, wholeCatalog)
		case kind == "show_ref":
			shapeOnly = text("show_type") == "describe"
		case kind == "base_table" && (text("schema_name") != "" || !slices.Contains(ctes, text("table_name"))):
			found = append(found, reference{text("schema_name"), text("table_name"), shapeOnly})
		}
		with, _ := node["cte_map"].(map[string]any)
		entries, _ := with["map"].([]any)
		for _, entry := range entries {
			found = appendReferences(found, entry, shapeOnly, ctes)
			cte, _ := entry.(map[string]any)
			name, _ := cte["key"].(string)
			ctes = append(slices.Clip(ctes), strings.ToLower(name))
		}
		for _, key := range slices.Sorted(maps.Keys(node)) {
			if key != "cte_map" {
				found = appendReferences(found, node[key], shapeOnly, ctes)
			}
		}
	}
	return found
}

func isCatalogName(name string) bool {
	return slices.ContainsFunc([]string{"information_schema", "duckdb_", "pragma_", "sqlite_", "pg_"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// referencesInWords is for SQL that has no syntax tree. It takes every word
// for a relation, so it may find too many but never too few.
func referencesInWords(sql string) []reference {
	var found []reference
	tokens := slices.Collect(sqltext.Tokens(sql))
	for i, t := range tokens {
		ref := reference{name: t.Name()}
		switch {
		case t.Kind != sqltext.Word && t.Kind != sqltext.Literal:
			continue
		case t.Kind == sqltext.Literal: // FROM 'runs' names a table too
			ref.name = strings.Trim(ref.name, "'")
		case isCatalogName(ref.name):
			ref = wholeCatalog
		case i >= 2 && tokens[i-1].Text == ".":
			ref.schema = tokens[i-2].Name()
		}
		found = append(found, ref)
	}
	return found
}
