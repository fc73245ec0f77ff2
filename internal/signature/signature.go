// Package signature names a message with its variable parts masked, so that
// one fault has one name in every run. A signature depends on the message
// alone: nothing is learned from other lines.
package signature

import (
	"bytes"
	"encoding/binary"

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
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(to, hexDigits(uint32(id>>32))), hexDigits(uint32(id)))
}

// hexDigits spells all eight digits at once, since every event needs them.
func hexDigits(n uint32) uint64 {
	const ones = 0x0101010101010101
	x := uint64(n)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & (0x0f * ones)
	letters := (x + 6*ones) >> 4 & ones
	return x + '0'*ones + letters*('a'-'0'-10)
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
	w := word{message: message}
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
		from, holds := i, class(0)
		for _, b := range message[from:] {
			if classes[b]&separator != 0 {
				break
			}
			holds |= classes[b]
			i++
		}
		w.previous = message[w.from:w.to]
		w.from, w.to, w.holds, w.afterHole = from, i, holds, holeEnd >= 0
		switch {
		case !w.isVariable():
			to, holeEnd = append(to, message[from:i]...), -1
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
