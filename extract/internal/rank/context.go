package rank

import (
	"cmp"
	"slices"

	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/internal/signature"
)

const (
	// Faults that are no further apart than this are one burst.
	burstGap = 12
	// A heading of failures covers this many lines.
	sectionLines = 80
	frequentFrom = 8
	farAway      = 1 << 30
)

// faultKind tells apart the lines that say what went wrong.
type faultKind int

const (
	noFault faultKind = iota
	buildFault
	testFault
	otherFault
	faultKinds
)

func kindOf(set Set) faultKind {
	switch {
	case set.has(warning) && !set.has(warningIsFatal):
		return noFault
	case set.hasAny(ofTests):
		return testFault
	case set.hasAny(ofBuilds):
		return buildFault
	case set.hasAny(ofFaults):
		return otherFault
	}
	return noFault
}

// addContext adds the signals that a line has by its place among the others.
func (p *Part) addContext() {
	p.markUsage()
	p.markDiffs()
	p.joinPlaces()
	p.markRoutine()
	p.addSummary()
	p.markRepeats()
	p.lookBack()
	p.lookAhead()
	p.markAwayFromTests()
}

// markAwayFromTests marks what tests that pass may have logged, in a step where others fail.
func (p *Part) markAwayFromTests() {
	const above, below = 6, 30
	isHead := func(l line) bool { return l.hasAny(testHeads) || l.has(parsedFailure) || l.has(failureHeading) }
	if !slices.ContainsFunc(p.lines, func(l line) bool { return l.hasAny(testHeads) && !l.has(wordless) }) {
		return
	}
	covered := 0
	for i := 0; i <= len(p.lines); i++ {
		end := i - above
		if i == len(p.lines) {
			end = i
		} else if !isHead(p.lines[i]) {
			continue
		}
		for ; covered < end; covered++ {
			l := &p.lines[covered]
			l.addIf(awayFromTests, !l.hasAny(endsAnyStep))
		}
		covered = i + below
	}
}

var (
	testHeads   = setOf(failedTest, numberedFailure)
	endsAnyStep = setOf(errorAtPlace, runnerLimit, runnerSawKill)
	verdicts    = setOf(wrapUp, exitStatus, failureCount)
	wentWell    = setOf(passMark, progress)
)

// lookBack adds what the lines before a line say of it.
func (p *Part) lookBack() {
	var first [faultKinds]signature.ID
	lastFault, burst, lastHeading, lastTest, lastPass := -farAway, 0, -farAway, -farAway, -farAway
	lastVerdict := -farAway
	for i := range p.lines {
		l := &p.lines[i]
		l.addIf(calm, !l.hasAny(alarming) && !l.has(red) && !l.hasAny(closing) && !l.has(runnerSawKill))
		l.addIf(announced, i-lastHeading > 2 && i > 0 && p.lines[i-1].says(announces) && !p.lines[i-1].hasAny(harmless) && !l.hasAny(filler))
		l.addIf(afterVerdict, i-lastVerdict <= burstGap && i-lastHeading > sectionLines && !l.hasAny(ofTests))
		if l.hasAny(verdicts) && i-lastFault <= burstGap {
			lastVerdict = i
		}
		l.addIf(underHeading, i-lastHeading <= 2 && !l.hasAny(closing) && !l.has(failureCount))
		l.addIf(inFailureSection, i-lastHeading <= sectionLines && !l.hasAny(closing) && (l.hasAny(troubled) || l.hasAny(allFaults)))
		l.addIf(underFailedTest, i-lastTest <= 4 && lastPass < lastTest && !l.hasAny(closing) && !l.hasAny(wentWell) && !l.hasAny(testHeads) && !l.has(failureCount))
		l.addIf(amongPasses, i-lastPass <= 2)
		if kind := kindOf(l.Set); kind != noFault {
			if burst++; i-lastFault > burstGap {
				burst = 0
			}
			// A test runner repeats its first failure in its summary, which is the better place to read it.
			id := p.record(i).ID
			l.addIf(firstOfKind, first[kind] == 0 || l.hasAny(ofTests) && first[kind] == id)
			l.addIf(firstOfBurst, burst == 0)
			l.addIf(laterInBurst, burst >= 3 && !l.has(firstOfKind))
			first[kind], lastFault = cmp.Or(first[kind], id), i
		}
		switch {
		case l.has(failureHeading):
			lastHeading = i
		case l.hasAny(testHeads):
			lastTest = i
		case l.has(passMark):
			lastPass = i
		case l.has(failureCount) || l.hasAny(closing):
			lastHeading, lastTest = -farAway, -farAway
		}
	}
}

// Counting only the lines that could win saves most of the work.
var worthCounting = troubled.union(allFaults).union(just(faultWords))

func (p *Part) markRepeats() {
	counts := map[signature.ID]int{}
	for i := range p.lines {
		if l := &p.lines[i]; l.hasAny(worthCounting) {
			id := p.record(i).ID
			counts[id]++
			l.addIf(repeated, counts[id] > 1 && !l.hasAny(ofTests))
		}
	}
	for i := range p.lines {
		if l := &p.lines[i]; l.hasAny(worthCounting) {
			l.addIf(frequent, counts[p.record(i).ID] >= frequentFrom)
		}
	}
}

var (
	// filler does not count in the distance from the end.
	filler     = setOf(exitStatus, wrapUp, advice, runnerLine, frame, wordless, pointer, commandEcho, failureCount, zeroCount, figures, suggestion)
	nearnesses = [...]struct {
		signal Signal
		lines  int
	}{{last100, 100}, {last30, 30}, {last10, 10}, {last3, 3}, {lastLine, 1}}
)

// lookAhead adds what the lines after a line say of it.
func (p *Part) lookAhead() {
	const manyPasses = 20
	var commandFollows bool
	fromEnd, passes, toWrapUp := 0, 0, farAway
	nextFrame, nextPointer, nextAssertion := farAway, farAway, farAway
	for i := len(p.lines) - 1; i >= 0; i-- {
		l := &p.lines[i]
		if i+1 < len(p.lines) {
			// What was not worth reading is progress.
			unread := p.unreadAfter(i)
			fromEnd, toWrapUp, passes = fromEnd+unread, toWrapUp+unread, passes+unread
		}
		for _, near := range nearnesses {
			if fromEnd >= near.lines {
				break
			}
			l.add(near.signal)
		}
		l.addIf(passesFollow, passes >= manyPasses)
		l.addIf(beforeLastCommand, commandFollows)
		if !l.hasAny(filler) {
			l.addIf(aboveFrames, nextFrame-i <= 2)
			l.addIf(abovePointer, nextPointer-i <= 3)
			l.addIf(aboveAssertion, nextAssertion-i <= 4)
			l.addIf(aboveWrapUp, toWrapUp < 2 && !l.hasAny(wentWell))
			l.addIf(nearWrapUp, toWrapUp < 12 && !l.hasAny(wentWell))
			fromEnd, toWrapUp = fromEnd+1, toWrapUp+1
		}
		l.addIf(amongTrouble, kindOf(l.Set) != noFault && p.troubleAround(i) >= 2)
		switch {
		case l.hasAny(wentWell):
			passes++
		case l.has(frame):
			nextFrame = i
		case l.has(pointer):
			nextPointer = i
		case l.has(assertion) || l.has(comparison):
			nextAssertion = i
		case l.hasAny(verdicts) || l.has(conclusion):
			toWrapUp = 0
		}
		commandFollows = commandFollows || p.record(i).Origin == format.FromCommand && !l.has(diffLine) && fromEnd > 0
	}
}

func (p *Part) troubleAround(i int) (lines int) {
	const reach = 4
	for j := max(0, i-reach); j < min(len(p.lines), i+reach+1); j++ {
		if j != i && p.lines[j].hasAny(troubled) {
			lines++
		}
	}
	return lines
}
