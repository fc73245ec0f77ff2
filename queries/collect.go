package queries

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Select runs a query and returns its rows as structs, matching columns to json
// tags. A field with no column is an error, unless it is tagged `sql:"-"`. A
// NULL leaves its field zero. The slice is never nil.
func Select[T any](ctx context.Context, db *DB, sql string, params Params) ([]T, error) {
	var selected []T
	rows, err := db.Query(ctx, sql, params)
	if err == nil {
		err = decodeAllFields(rows, &selected)
	}
	return selected, err
}

// A Selection is a query for SelectAll.
type Selection struct {
	Name, SQL string // an error starts with the name
	Into      any    // a pointer to a slice of structs, which gets the rows as from Select
}

// SelectAll runs several queries, and the cached views behind them, side by side.
func (db *DB) SelectAll(ctx context.Context, selections ...Selection) error {
	statements := make([]statement, len(selections))
	var references []reference
	for i, s := range selections {
		if t := reflect.TypeOf(s.Into); t == nil || t.Kind() != reflect.Pointer || t.Elem().Kind() != reflect.Slice {
			return fmt.Errorf("%s: Into is %T, not a pointer to a slice", s.Name, s.Into)
		}
		var err error
		if statements[i], _, err = db.resolve(ctx, Query{SQL: s.SQL}); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		references = append(references, statements[i].references...)
	}
	if err := db.attach(ctx, references); err != nil {
		return err
	}
	tasks := make([]task, len(selections))
	for i, s := range selections {
		tasks[i].run = func(ctx context.Context, db *DB) error {
			var rows *Rows
			result, err := db.execute(ctx, Query{}, statements[i].sql, nil)
			if err == nil {
				rows, err = newRows(result, statements[i], 0)
			}
			if err == nil {
				err = decodeAllFields(rows, s.Into)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", s.Name, err)
			}
			return nil
		}
	}
	return db.sideBySide(ctx, tasks)
}

// Collect is Select, except that a field with no column is left zero, which can hide a mistake.
func Collect[T any](ctx context.Context, db *DB, sql string, params Params) ([]T, error) {
	var collected []T
	rows, err := db.Query(ctx, sql, params)
	if err == nil {
		err = decode(rows, &collected)
	}
	return collected, err
}

func decodeAllFields(rows *Rows, into any) error {
	want := reflect.TypeOf(into).Elem().Elem()
	if missing := missingColumns(want, &valueType{name: "STRUCT", fields: rows.names, children: rows.types}, ""); missing != nil {
		return errors.Join(fmt.Errorf("the query lacks the columns that %s expects: %s", want, strings.Join(missing, ", ")), rows.Close())
	}
	return decode(rows, into)
}

// decode closes the rows, and sets the slice that into points to unless it fails.
func decode(rows *Rows, into any) error {
	defer rows.Close()
	slice := reflect.ValueOf(into).Elem()
	decoded := reflect.MakeSlice(slice.Type(), 0, 0)
	var object []byte
	for row, err := range rows.all() {
		value := reflect.New(slice.Type().Elem())
		if err == nil {
			object = rows.appendObject(object[:0], row)
			err = json.Unmarshal(object, value.Interface())
		}
		if err != nil {
			return err
		}
		decoded = reflect.Append(decoded, value.Elem())
	}
	slice.Set(decoded)
	return nil
}

// missingColumns lists the fields of a Go type, at any depth, that a DuckDB type has no member for.
func missingColumns(want reflect.Type, have *valueType, prefix string) (missing []string) {
	switch {
	case want.Kind() == reflect.Pointer:
		return missingColumns(want.Elem(), have, prefix)
	case want.Kind() == reflect.Slice && have.name == "LIST":
		return missingColumns(want.Elem(), have.child(0), prefix)
	case want.Kind() != reflect.Struct || have.name != "STRUCT":
		return nil
	}
	for field := range want.Fields() {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name := cmp.Or(tag, field.Name)
		at := slices.IndexFunc(have.fields, func(column string) bool { return strings.EqualFold(column, name) })
		switch {
		case tag == "-" || field.Tag.Get("sql") == "-":
		case field.Anonymous && tag == "":
			missing = append(missing, missingColumns(field.Type, have, prefix)...)
		case !field.IsExported():
		case at < 0:
			missing = append(missing, prefix+name)
		default:
			missing = append(missing, missingColumns(field.Type, have.child(at), prefix+name+".")...)
		}
	}
	return missing
}
