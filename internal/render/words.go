package render

import "fmt"

// Plural counts a noun that takes an s: "1 run", "2 runs".
func Plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Place cites a file, with its line where that is known.
func Place[N int | int64](artifact string, line N) string {
	if line > 0 && artifact != "" {
		return fmt.Sprintf("%s:%d", artifact, line)
	}
	return artifact
}
