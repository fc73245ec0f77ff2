package textfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReadGivesTheCleanText(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":           "a: é\nb\n",
		"mark and CRLF":   "\xef\xbb\xbfa: é\r\nb\r\n",
		"from a web page": "a:\u00a0é\nb\n",
		"carriage return": "a: é\rb\r",
		"UTF-16 LE":       "\xff\xfea\x00:\x00 \x00\xe9\x00\n\x00b\x00\n\x00",
		"UTF-16 BE":       "\xfe\xff\x00a\x00:\x00 \x00\xe9\x00\n\x00b\x00\n",
		"UTF-16, no mark": "a\x00:\x00 \x00\xe9\x00\n\x00b\x00\n\x00",
	} {
		path := filepath.Join(t.TempDir(), "f")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(path); err != nil || string(got) != "a: é\nb\n" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
