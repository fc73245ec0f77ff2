// Package clock parses the times in log headers, without allocating. Times are
// microseconds since 1970, UTC.
package clock

import "time"

const (
	second = int64(1e6)
	day    = 86400 * second
)

// Number parses text, which must be all digits.
func Number(text []byte) (n int, ok bool) {
	for _, b := range text {
		if b-'0' > 9 {
			return 0, false
		}
		n = n*10 + int(b-'0')
	}
	return n, len(text) > 0
}

// OfDay parses 15:04:05 with an optional fraction. It returns the bytes used, or 0.
func OfDay(text []byte) (micros int64, used int) {
	if len(text) < 8 || text[2] != ':' || text[5] != ':' {
		return 0, 0
	}
	h, okH := Number(text[:2])
	m, okM := Number(text[3:5])
	s, okS := Number(text[6:8])
	if !okH || !okM || !okS || h > 23 || m > 59 || s > 60 {
		return 0, 0
	}
	micros, used = int64(h*3600+m*60+s)*second, 8
	if len(text) > 9 && (text[8] == '.' || text[8] == ',') && text[9]-'0' <= 9 {
		used++
		for scale := second / 10; used < len(text) && text[used]-'0' <= 9; scale /= 10 {
			micros += int64(text[used]-'0') * scale
			used++
		}
	}
	return micros, used
}

// ISO parses 2006-01-02T15:04:05 and its variants: slashes, a space for the T,
// a fraction, and a zone, without which it is taken as UTC. It returns the bytes used, or 0.
func ISO(text []byte) (micros int64, used int) {
	if len(text) < 19 || text[4] != '-' && text[4] != '/' || text[7] != text[4] || text[10] != 'T' && text[10] != ' ' {
		return 0, 0
	}
	year, okY := Number(text[:4])
	month, okM := Number(text[5:7])
	date, okD := Number(text[8:10])
	micros, used = OfDay(text[11:])
	if !okY || !okM || !okD || used == 0 || !validDate(month, date) {
		return 0, 0
	}
	used += 11
	offset, zoneBytes := Zone(text[used:])
	if year <= 1970 {
		// A machine whose clock was never set.
		return 0, used + zoneBytes
	}
	return Date(year, month, date) + micros - offset, used + zoneBytes
}

// Zone parses Z, +07:00 or +0700.
func Zone(text []byte) (offset int64, used int) {
	if len(text) > 0 && text[0] == 'Z' {
		return 0, 1
	}
	if len(text) < 5 || text[0] != '+' && text[0] != '-' {
		return 0, 0
	}
	used = 5
	if text[3] == ':' && len(text) > 5 {
		used = 6
	}
	h, okH := Number(text[1:3])
	m, okM := Number(text[used-2 : used])
	if !okH || !okM {
		return 0, 0
	}
	offset = int64(h*3600+m*60) * second
	if text[0] == '-' {
		offset = -offset
	}
	return offset, used
}

func validDate(month, date int) bool { return month >= 1 && month <= 12 && date >= 1 && date <= 31 }

// Date returns the start of a day.
func Date(year, month, date int) int64 {
	// With March as the first month, the leap day comes last and month lengths follow a line.
	if month <= 2 {
		year, month = year-1, month+12
	}
	const daysTo1970 = 719469
	return int64(365*year+year/4-year/100+year/400+(153*(month-3)+2)/5+date-daysTo1970) * day
}

// Month returns the number of a three-letter English month, or 0.
func Month(name []byte) int {
	const months = "JanFebMarAprMayJunJulAugSepOctNovDec"
	for i := 0; i < len(months); i += 3 {
		if string(name) == months[i:i+3] {
			return i/3 + 1
		}
	}
	return 0
}

// Near places a time without a year in the year that brings it closest to
// anchor, which minds New Year. It returns 0 where there is no anchor.
func Near(anchor int64, month, date int, ofDay int64) int64 {
	if anchor == 0 || !validDate(month, date) {
		return 0
	}
	year := time.UnixMicro(anchor).UTC().Year()
	at := Date(year, month, date) + ofDay
	switch {
	case at-anchor > 183*day:
		return Date(year-1, month, date) + ofDay
	case anchor-at > 183*day:
		return Date(year+1, month, date) + ofDay
	}
	return at
}

// Parse reads a whole ISO time, or returns 0.
func Parse(text string) int64 {
	micros, _ := ISO([]byte(text))
	return micros
}
