package signature

import "bytes"

// word is message[from:to], with what is needed to tell whether it varies.
type word struct {
	message   []byte
	from, to  int
	holds     class
	previous  []byte
	afterHole bool
}

func (w *word) isVariable() bool {
	text := w.message[w.from:w.to]
	switch {
	case w.holds&slash != 0:
		return !isNamedObject(text, w.holds)
	case w.holds&digit != 0:
		return !w.isCode(text)
	case w.holds&at != 0:
		return len(text) > 1
	case w.holds&dot != 0 && (isHost(bytes.TrimRight(text, ".")) || w.hasPort()):
		return true
	case w.holds&dash != 0 && hasGeneratedPart(text):
		return true
	case w.holds&notHex == 0 && (len(text) >= 8 || len(text) <= 4 && w.isInAddress()):
		return true
	case w.afterHole && isUnit(text):
		return true
	case len(text) == 3 && w.holds&upper != 0:
		return isDatePart(text)
	}
	return w.namesSomeone()
}

// isNamedObject keeps "clusteroperator/etcd", "reason/SyncFailed" and "i/o" from being taken for paths.
func isNamedObject(text []byte, holds class) bool {
	kind, _, _ := bytes.Cut(text, []byte("/"))
	switch string(kind) {
	case "clusteroperator", "clusteroperators", "co", "condition", "reason", "status", "i", "I", "ns":
		return holds&digit == 0
	}
	return false
}

// isCode reports whether a word with a digit says what went wrong, not to whom.
func (w *word) isCode(text []byte) bool {
	text = bytes.TrimRight(text, ".")
	if len(text) <= 3 && w.isExitCode() {
		return true
	}
	if len(text) == 3 && (text[0] == '4' || text[0] == '5') && classes[text[1]]&classes[text[2]]&digit != 0 {
		return announcesStatus(w.previous) || startsReasonPhrase(w.message[w.to:])
	}
	if w.holds&(dot|dash|at) == 0 && text[0] >= 'A' && text[0] <= 'Z' && isErrorName(text) {
		return true
	}
	switch string(text) {
	case "x509", "EC2", "S3", "IPv4", "IPv6", "Route53", "oauth2", "http2":
		return true
	}
	return false
}

func (w *word) isExitCode() bool {
	if string(w.previous) != "status" && string(w.previous) != "code" {
		return false
	}
	before := bytes.TrimRight(w.message[:w.from], ": ")
	before = before[:max(0, len(before)-len(w.previous))]
	return bytes.HasSuffix(before, []byte("exit ")) || bytes.HasSuffix(before, []byte("exited with "))
}

// hasPort recognises host:443, and file.go:12 with it.
func (w *word) hasPort() bool {
	return w.to+1 < len(w.message) && w.message[w.to] == ':' && classes[w.message[w.to+1]]&digit != 0
}

func announcesStatus(previous []byte) bool {
	switch string(previous) {
	case "Error", "StatusCode", "Status", "HTTP", "status", "code", "Code", "statusCode":
		return true
	}
	return false
}

func startsReasonPhrase(rest []byte) bool {
	for _, phrase := range [...]string{" Bad ", " Unauthorized", " Forbidden", " Not Found", " Conflict", " Too Many", " Internal Server", " Service Unavailable", " Gateway Time"} {
		if bytes.HasPrefix(rest, []byte(phrase)) {
			return true
		}
	}
	return false
}

// isErrorName recognises AADSTS7000215, and CamelCase with a short number inside, as in InvalidRoute53Zone.
func isErrorName(text []byte) bool {
	if bytes.HasPrefix(text, []byte("AADSTS")) {
		return true
	}
	var digits, lower int
	for _, b := range text {
		if classes[b]&digit != 0 {
			digits++
		} else if 'a' <= b && b <= 'z' {
			lower++
		}
	}
	return digits <= 2 && lower >= 8 && lower*3 >= len(text)*2 && classes[text[len(text)-1]]&digit == 0
}

// isHost tells host and file names from API groups, class names and error codes with dots.
func isHost(text []byte) bool {
	last := bytes.LastIndexByte(text, '.')
	if last <= 0 || classes[text[last+1]]&upper != 0 || bytes.HasSuffix(text, []byte(".openshift.io")) {
		return false
	}
	switch string(text[last+1:]) {
	case "com", "org", "net", "io", "test", "local", "localdomain", "internal", "svc", "lan", "exe":
		return true
	}
	first := bytes.IndexByte(text, '.')
	return first < last && text[first+1] != '.' && !bytes.ContainsAny(text, "_ABCDEFGHIJKLMNOPQRSTUVWXYZ") && !isFieldPath(text[:first])
}

func isFieldPath(root []byte) bool {
	switch string(root) {
	case "platform", "spec", "status", "metadata", "networking", "compute":
		return true
	}
	return false
}

// hasGeneratedPart finds the suffix that Kubernetes adds to names: five letters, none a vowel.
func hasGeneratedPart(text []byte) bool {
	for part := range bytes.SplitSeq(bytes.TrimRight(text, "."), []byte("-")) {
		if len(part) == 5 && string(part) != "https" && len(bytes.Trim(part, "bcdfghjklmnpqrstvwxz")) == 0 {
			return true
		}
	}
	return false
}

// isInAddress recognises a group of an IPv6 or MAC address that has only letters.
func (w *word) isInAddress() bool {
	m := w.message
	return w.from > 1 && m[w.from-1] == ':' && w.afterHole ||
		w.to+1 < len(m) && m[w.to] == ':' && classes[m[w.to+1]]&(notHex|separator) == 0
}

func isUnit(text []byte) bool {
	switch string(text) {
	case "B", "KB", "MB", "GB", "kB", "KiB", "MiB", "GiB", "byte", "bytes", "ms", "sec", "second", "seconds", "minute", "minutes", "hour", "hours",
		"AM", "PM", "UTC", "GMT":
		return true
	}
	return false
}

func isDatePart(text []byte) bool {
	switch string(text) {
	case "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
		"EST", "EDT", "CST", "CDT", "PST", "PDT", "CET", "BST", "IST":
		return true
	}
	return false
}

// namesSomeone reports whether the word is the value of a key that names a user, host or object.
func (w *word) namesSomeone() bool {
	if len(w.previous) < 3 || len(w.previous) > 9 {
		return false
	}
	assigned := w.message[w.from-1] == '=' || w.from > 1 && w.message[w.from-1] == '"' && w.message[w.from-2] == '='
	if !assigned {
		return w.message[w.from-2] == 'r' && w.message[w.from-1] == ' ' && string(w.previous) == "user"
	}
	switch string(w.previous) {
	case "user", "ruser", "rhost", "host", "hostname", "node", "pod", "name", "cluster", "logname", "username":
		return true
	}
	return false
}
