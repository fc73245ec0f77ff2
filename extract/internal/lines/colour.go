package lines

import "bytes"

// setsRed reports whether an escape sequence, without its first byte, sets the text or its background to red.
func setsRed(sequence []byte) bool {
	if len(sequence) < len("[31m") || sequence[0] != '[' || sequence[len(sequence)-1] != 'm' {
		return false
	}
	parameters := sequence[1 : len(sequence)-1]
	if _, shade, found := bytes.Cut(parameters, []byte("8;5;")); found {
		return string(shade) == "1" || string(shade) == "9" || string(shade) == "160" || string(shade) == "196"
	}
	for parameter := range bytes.SplitSeq(parameters, []byte(";")) {
		switch string(parameter) {
		case "31", "91", "41", "101":
			return true
		case "38", "48":
			return false
		}
	}
	return false
}
