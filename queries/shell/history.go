package shell

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"
)

// historyFile keeps what was typed, in the editor and in a file that only its user
// can read. The file is a convenience, so failing to use it is not an error.
type historyFile struct {
	editor *liner.State
	path   string
}

func openHistory(editor *liner.State, dir string) historyFile {
	h := historyFile{editor: editor}
	if dir == "" || os.MkdirAll(dir, 0o700) != nil {
		return h
	}
	h.path = filepath.Join(dir, "query_history")
	saved, _ := os.ReadFile(h.path)
	entries := 0
	for line := range strings.Lines(string(saved)) {
		editor.AppendHistory(strings.TrimRight(line, "\r\n"))
		entries++
	}
	if entries > 2*liner.HistoryLimit {
		var newest bytes.Buffer
		_, _ = editor.WriteHistory(&newest)
		_ = os.WriteFile(h.path, newest.Bytes(), 0o600)
	}
	return h
}

// add appends at once, so that shells side by side keep each other's entries.
func (h historyFile) add(entry string) {
	entry = strings.ReplaceAll(entry, "\n", " ")
	h.editor.AppendHistory(entry)
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(entry + "\n")
		_ = file.Close()
	}
}
