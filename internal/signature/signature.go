// Package signature names a message with its variable parts masked, so that
// one fault has one name in every run. A signature depends on the message
// alone: nothing is learned from other lines.
package signature

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"

	"github.com/zeebo/xxh3"
)

// Hole stands for each variable part of a pattern.
const Hole = "<*>"

// Only this much of a message counts; the rest is a dump, not a description.
const longestMessage = 2048

// ID is a signature before it is written out.
type ID uint64

// Sum returns the signature of a pattern.
func Sum(pattern []byte) ID { return ID(xxh3.Hash(pattern)) }

// Append writes the signature as 16 hexadecimal digits.
func (id ID) Append(to []byte) []byte {
	var raw [8]byte
	binary.BigEndian.PutUint64(raw[:], uint64(id))
	return hex.AppendEncode(to, raw[:])
}

func (id ID) String() string { return string(id.Append(nil)) }

// Of returns the signature of a message.
func Of(message string) string { return Sum(AppendPattern(nil, []byte(message))).String() }

// Pattern returns a message with its variable parts masked.
func Pattern(message string) string { return string(AppendPattern(nil, []byte(message))) }

// AppendPattern appends the masked form of message. Runs of white space become
// one space, and a list of variable parts becomes one hole.
func AppendPattern(to, message []byte) []byte {
	message = message[:min(len(message), longestMessage)]
	start, holeEnd := len(to), -1
	var previous []byte
	for i := 0; i < len(message); {
		b := message[i]
		if classes[b]&separator != 0 {
			if b == ')' {
				if kept, isGloss := withoutGloss(to[start:]); isGloss {
					to = to[:start+len(kept)]
					holeEnd, i = len(to), i+1
					continue
				}
			}
			if b == '<' && i+1 < len(message) && classes[message[i+1]]&digit != 0 {
				// "<1 sec" is a number.
				i++
				continue
			}
			if b > ' ' {
				to = append(to, b)
			} else if len(to) > start && to[len(to)-1] != ' ' {
				to = append(to, ' ')
			}
			if classes[b]&listSeparator == 0 {
				holeEnd = -1
			}
			i++
			continue
		}
		w := word{message: message, from: i, previous: previous, afterHole: holeEnd >= 0}
		for ; i < len(message) && classes[message[i]]&separator == 0; i++ {
			w.holds |= classes[message[i]]
		}
		w.to = i
		previous = message[w.from:i]
		switch {
		case !w.isVariable():
			to, holeEnd = append(to, previous...), -1
		case holeEnd >= 0:
			to = to[:holeEnd]
		default:
			to = append(to, Hole...)
			holeEnd = len(to)
		}
	}
	if len(to) > start && to[len(to)-1] == ' ' {
		to = to[:len(to)-1]
	}
	return to
}

// withoutGloss drops a bracket after a hole that only spells the value again, or is empty: "<*> (<*>".
func withoutGloss(pattern []byte) (kept []byte, found bool) {
	kept, found = bytes.CutSuffix(bytes.TrimSuffix(pattern, []byte(Hole)), []byte(" ("))
	return kept, found && bytes.HasSuffix(kept, []byte(Hole))
}

type class uint16

const (
	separator class = 1 << iota
	listSeparator
	digit
	upper
	notHex
	dot
	dash
	slash
	at
)

var classes = func() (table [256]class) {
	for b := range table {
		switch {
		case b <= ' ':
			table[b] = separator | listSeparator
		case '0' <= b && b <= '9':
			table[b] = digit
		case 'a' <= b && b <= 'f':
		case 'A' <= b && b <= 'F':
			table[b] = upper
		case 'G' <= b && b <= 'Z':
			table[b] = upper | notHex
		default:
			table[b] = notHex
		}
	}
	for _, b := range "\"'`()[]{}<>;=|" {
		table[b] = separator
	}
	table[':'], table[','] = separator|listSeparator, separator|listSeparator
	table['.'] |= dot
	table['-'] |= dash
	table['/'] |= slash
	table['\\'] |= slash
	table['@'] |= at
	return table
}()
