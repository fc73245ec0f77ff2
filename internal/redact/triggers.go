package redact

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

const keyMarker = "PRIVATE KEY"

var triggers = slices.Concat(
	each(valueOf(isNoProse), "password", "passwd", "passphrase", "_pass", "_pwd", "userdata", "user_data", "x-auth-token",
		"x-subject-token", "access_key", "accesskey", "access-key", "secret_key", "secretkey", "secret-key", "api_key", "apikey", "api-key",
		"accountkey", "account_key", "client_secret", "clientsecret", "client-secret", "key-data", "private_key", "privatekey", "--creds"),
	each(valueOf(looksRandom), "token", "secret", "auth", "signature", "&sig", "?sig", "credential", "dockerconfigjson", "cookie", "tls.key"),
	each(prefixed(20), "sha256~", "ya29.", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xoxb-", "xoxp-"),
	// Base64 of `{"` and of a PEM header: a JWT, a pull secret or a key.
	[]trigger{{"eyJ", encoded("eyJ")}, {"LS0tLS1CRUdJTi", encoded("LS0tLS1CRUdJTi")}, {"AIza", encoded("AIza")}},
	each(awsKeyID, "AKIA", "ASIA"),
	each(credentialAfterScheme, "bearer ", ": basic ", `"basic `),
	[]trigger{
		{`"auth`, registryAuth},
		{"://", urlPassword},
		{keyMarker + "-----", privateKey},
		{"kubeadmin", kubeadminPassword},
		{" login ", loginFlag},
		{"hooks.slack.com/services/", func(text []byte, _, end int) extent { return extent{end, skip(text, end, isBase64)} }},
	},
)

func each(find func([]byte, int, int) extent, words ...string) []trigger {
	list := make([]trigger, len(words))
	for i, word := range words {
		list[i] = trigger{word, find}
	}
	return list
}

// valueOf finds the value in name=value, "name": "value" or --name value.
func valueOf(isSecret func(value []byte, inProse bool) bool) func([]byte, int, int) extent {
	return func(text []byte, start, end int) extent {
		at := skip(text, end, isQuoting)
		if at > end && at < len(text) && text[at] == ']' {
			at++
		}
		spaced := skip(text, at, isBlank)
		switch {
		case spaced < len(text) && (text[spaced] == ':' || text[spaced] == '='):
			at = skip(text, spaced+1, func(b byte) bool { return isBlank(b) || b == '>' })
			if bytes.HasPrefix(text[at:], []byte(`["`)) {
				at++
			}
		case spaced > end && at == end && isFlag(text, start, end):
			at = spaced
		default:
			return extent{}
		}
		value, quoted := valueAt(text, at)
		inProse := !quoted && at > 0 && text[at-1] == ' ' && value.to < len(text) && text[value.to] == ' '
		if value.to == value.from || !isSecret(text[value.from:value.to], inProse) {
			return extent{}
		}
		return value
	}
}

func isFlag(text []byte, start, end int) bool {
	for limit := max(0, start-32); start > limit && (isAlphanumeric(text[start-1]) || text[start-1] == '-'); {
		start--
	}
	return bytes.HasPrefix(text[start:end], []byte("--"))
}

// valueAt returns a quoted value up to its closing quote, or a bare one up to a space.
func valueAt(text []byte, at int) (value extent, quoted bool) {
	// Python prints u'text' and b'bytes'.
	if at+1 < len(text) && (text[at] == 'u' || text[at] == 'b') && isQuoting(text[at+1]) {
		at++
	}
	from := skip(text, at, func(b byte) bool { return b == '\\' })
	if from == len(text) || text[from] != '"' && text[from] != '\'' {
		return extent{at, skip(text, at, func(b byte) bool { return b > ' ' && b != '"' && b != '\'' })}, false
	}
	closing := text[at : from+1]
	from++
	to := from
	for to < len(text) && text[to] != '\n' && (!bytes.HasPrefix(text[to:], closing) || text[to-1] == '\\') {
		to++
	}
	return extent{from, to}, true
}

var proseWords = []string{
	"invalid", "Invalid", "failed", "unable", "error", "permission", "not", "no", "the", "Required", "required", "cannot", "could",
	"open", "must", "is", "a", "an", "authentication", "secret", "secrets", "missing", "context", "operation", "Forbidden:",
	"(known", "(sensitive", "Creation", "Destruction", "Still", "Refreshing",
}

// isNoProse keeps the error in "reading password: permission denied".
func isNoProse(value []byte, inProse bool) bool {
	word := string(value)
	return word != "true" && word != "false" && word != "null" && word != "|" && word != "|-" && word[0] != '{' &&
		!strings.HasSuffix(word, "ing...") && (!inProse || !slices.Contains(proseWords, word))
}

// looksRandom tells a token from the name of a Secret or the start of a sentence.
func looksRandom(value []byte, _ bool) bool {
	var upper, lower, digits, dashes int
	for _, b := range value {
		switch {
		case 'A' <= b && b <= 'Z':
			upper++
		case 'a' <= b && b <= 'z':
			lower++
		case '0' <= b && b <= '9':
			digits++
		case b == '-' || b == '/' || b == '.':
			dashes++
		case b == ':' || b == '{' || b == '(':
			return false
		}
	}
	if upper == 0 && dashes > 0 {
		// Object names are lower case with dashes, but so are a UUID and a bootstrap token.
		return len(value) == 36 && dashes == 4 && digits > 8 || len(value) == 23 && value[6] == '.' && dashes == 1
	}
	return len(value) >= 8 && digits > 0 && upper+lower > 0 || len(value) >= 16 && upper*4 >= len(value) && lower > 0
}

func registryAuth(text []byte, start, end int) extent {
	return valueOf(func([]byte, bool) bool { return isQuoting(text[end]) })(text, start, end)
}

func prefixed(least int) func([]byte, int, int) extent {
	return func(text []byte, start, end int) extent {
		if to := skip(text, end, isTokenByte); to-end >= least {
			return extent{start, to}
		}
		return extent{}
	}
}

func encoded(exact string) func([]byte, int, int) extent {
	return func(text []byte, start, end int) extent {
		if string(text[start:end]) != exact || start > 0 && isAlphanumeric(text[start-1]) {
			return extent{}
		}
		return prefixed(24)(text, start, end)
	}
}

func awsKeyID(text []byte, start, _ int) extent {
	window := text[:min(len(text), start+21)]
	if to := skip(window, start, func(b byte) bool { return 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' }); to-start == 20 {
		return extent{start, to}
	}
	return extent{}
}

func credentialAfterScheme(text []byte, _, end int) extent {
	to := skip(text, end, isTokenByte)
	isWord := skip(text[:to], end+1, func(b byte) bool { return 'a' <= b && b <= 'z' || b == '.' }) >= to && to-end < 16
	if to-end < 6 || isWord {
		return extent{}
	}
	return extent{end, to}
}

func urlPassword(text []byte, _, end int) extent {
	authority := text[end:skip(text, end, func(b byte) bool { return b > ' ' && b != '/' && b != '"' })]
	colon, at := bytes.IndexByte(authority, ':'), bytes.LastIndexByte(authority, '@')
	if colon < 0 || at < colon || bytes.HasPrefix(authority[at:], []byte("@sha256:")) {
		return extent{}
	}
	return extent{end + colon + 1, end + at}
}

func privateKey(text []byte, start, end int) extent {
	if !bytes.Contains(text[max(0, start-20):start], []byte("BEGIN")) {
		return extent{}
	}
	if to := bytes.Index(text[end:], []byte("-----END")); to >= 0 {
		return extent{end, end + to}
	}
	return extent{end, len(text)}
}

// How far after its trigger a secret that is found by pattern may stand.
const reach = 256

var (
	kubeadminForm = regexp.MustCompile(`(?:^|[^\w-])([[:alnum:]]{5}(?:-[[:alnum:]]{5}){3})(?:$|[^\w-])`)
	passwordFlag  = regexp.MustCompile(`(?:^| )-p[ =]?['"]?([^\s'"]+)`)
)

func kubeadminPassword(text []byte, _, end int) extent { return nearby(kubeadminForm, text, end) }

func loginFlag(text []byte, _, end int) extent { return nearby(passwordFlag, text, end) }

func nearby(pattern *regexp.Regexp, text []byte, at int) extent {
	if m := pattern.FindSubmatchIndex(text[at:min(len(text), at+reach)]); m != nil {
		return extent{at + m[2], at + m[3]}
	}
	return extent{}
}

func skip(text []byte, at int, while func(byte) bool) int {
	for at < len(text) && while(text[at]) {
		at++
	}
	return at
}

func isAlphanumeric(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' }
func isBase64(b byte) bool       { return isAlphanumeric(b) || b == '+' || b == '/' || b == '=' }
func isTokenByte(b byte) bool    { return isBase64(b) || b == '-' || b == '_' || b == '.' || b == '~' }
func isQuoting(b byte) bool      { return b == '"' || b == '\'' || b == '\\' }
func isBlank(b byte) bool        { return b == ' ' || b == '\t' }
