package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

func newLogger(w io.Writer, s logSettings) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(s.Level)); err != nil {
		return nil, fmt.Errorf("log level %q is not one of debug, info, warn and error", s.Level)
	}
	options := &slog.HandlerOptions{Level: level}
	switch s.Format {
	case "plain":
		return slog.New(plainHandler{w: w, level: level}), nil
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, fmt.Errorf("log format %q is not one of plain, text and json", s.Format)
}

// plainHandler logs for a person: no time, and a level only where it matters.
type plainHandler struct {
	w     io.Writer
	level slog.Level
	attrs []slog.Attr
}

func (h plainHandler) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h plainHandler) WithGroup(string) slog.Handler { return h }

func (h plainHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h plainHandler) Handle(_ context.Context, record slog.Record) error {
	var line strings.Builder
	switch {
	case record.Level >= slog.LevelError:
		line.WriteString("error: ")
	case record.Level >= slog.LevelWarn:
		line.WriteString("warning: ")
	}
	line.WriteString(record.Message)
	add := func(attr slog.Attr) bool {
		value := attr.Value.Resolve().String()
		if value == "" || strings.ContainsAny(value, " \n") {
			value = strconv.Quote(value)
		}
		fmt.Fprintf(&line, " %s=%s", attr.Key, value)
		return true
	}
	for _, attr := range h.attrs {
		add(attr)
	}
	record.Attrs(add)

	text := printable(line.String()) + "\n"
	if isTerminal(h.w) {
		text = "\r\x1b[K" + text // a progress bar may be on this line
	}
	_, err := io.WriteString(h.w, text)
	return err
}

// printable keeps control codes in file names and logs from reaching the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
