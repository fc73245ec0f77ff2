package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/flakehouse/flakehouse/extract/table"
	"github.com/flakehouse/flakehouse/internal/signature"
)

var adviceOnLead = map[table.Category]string{
	table.CategoryBuild: "This is the likeliest line of the failed step. Run the step's command on the same commit; the change under test is the first suspect.",
	table.CategoryTest:  "This is the likeliest line of the failed step. Run the test on the same commit, and check whether it fails on others too.",
}

// The best lines of a failed step share the tier of symptoms, and their place puts them first.
const rankedTier = symptomTier

// place orders the candidates of a tier: ranked lines by their rank, and then the others.
func (c *candidate) place() int64 {
	const afterBest, unranked = 3, 100
	switch {
	case c.Signals != "" && c.tier < leadTier || c.tier == echoTier && c.evidence.Signals != "":
		return 2 * c.evidence.LeadRank
	case c.tier == rankedTier && c.Basis != table.BasisSymptom:
		// A known cause that was outranked is next, in case passing runs show the best lead to be noise.
		return afterBest
	}
	return unranked
}

// applyRanking brings in the lines that extraction ranked best in the failed part of a log.
//
// A step's output is full of errors that it got over: tests provoke them, and
// tools try again. So where a runner names the failed step, a built-in rule or
// a crash is the cause only if it is among the lines of the best lead.
func (d *diagnosis) applyRanking(candidates []*candidate, live []*table.Evidence) {
	var best *table.Evidence
	// failedLogs holds the last line of the failed step, by its file.
	failedLogs := map[string]int64{}
	for _, e := range live {
		if e.Signals != "" && (best == nil || e.LeadRank < best.LeadRank) {
			best = e
		}
		if e.Role == table.RoleOutput && e.State == table.StateFailedStep {
			failedLogs[e.Artifact] = e.LastLine
		}
	}
	if best == nil || best.Category == table.CategoryTest && !d.testsFailed && isNoTest(best, len(failedLogs) > 0) {
		return
	}
	isPlain := best.Category == table.CategoryBuild || best.Category == table.CategoryTest
	for _, c := range candidates {
		e := c.evidence
		end, inFailedStep := failedLogs[e.Artifact]
		if e.LeadRank == best.LeadRank {
			c.Excerpt = best.Excerpt
		}
		switch isOpen := c.Basis == table.BasisLead || c.tier == echoTier; {
		case c.own:
		case c.Category == table.CategoryCI && c.tier <= lastingTier:
			// A full disk or a lost runner breaks whatever runs, and each tool then reports that in its own way.
		case placeOf(e) == InTests && (!inFailedStep || best.Category == table.CategoryUnknown):
			// A test that failed says more than a line of no known kind.
		case e.Signals != "" && (isOpen || inFailedStep && (e != best && c.Basis == table.BasisSymptom || isPassingRemark(c, end))):
			d.rankedLead(c, inFailedStep || isPlain && e == best)
		case inFailedStep && c.Basis == table.BasisLead:
			c.tier = dropped
		case inFailedStep && e.LeadRank != best.LeadRank && c.tier <= lastWordTier && best.Category != "":
			if c.tier = rankedTier; c.Basis == table.BasisSymptom {
				c.tier = lastWordTier
			}
		case isOpen && c.tier == verdictTier && e.Artifact == best.Artifact && isPlain:
			c.tier = lastWordTier
		}
	}
}

// statusMark is what init systems and wrapper scripts print after a step. GoogleTest pads its own with two spaces.
var statusMark = regexp.MustCompile(`\[ FAILED \]|\[FAILED\] Failed to (?:start|mount)`)

// isNoTest reports whether a line only looks like a failed test.
func isNoTest(e *table.Evidence, hasRunner bool) bool {
	return statusMark.MatchString(e.Sample) || !hasRunner && isInstallError(e)
}

// isPassingRemark reports whether a rule that is no proof by itself matched long before the step's end.
func isPassingRemark(c *candidate, end int64) bool {
	const nearEnd = 100
	return c.Rule != "" && weakTier <= c.tier && c.tier <= scriptTier && end-c.Line > nearEnd
}

// rankedLead makes a lead of a ranked line. Unless it is firm, any symptom that a rule knows says more.
func (d *diagnosis) rankedLead(c *candidate, isFirm bool) {
	e := c.evidence
	c.Excerpt = e.Excerpt
	if e.Category == "" {
		if c.Basis == table.BasisLead {
			c.onlyEcho()
		}
		return
	}
	if c.tier == echoTier && !isFirm || c.tier == verdictTier && !isFirm {
		return
	}
	line := headline(e)
	c.CauseID, c.Category, c.Basis, c.Title = string(e.Category)+"/"+errorKey(line), e.Category, table.BasisLead, titleOfLead(line)
	c.Rule, c.Signals, c.Comparable = "", e.Signals, c.Comparable && e.Role != table.RoleRanked
	c.Advice = cmp.Or(adviceOnLead[e.Category], `This is the likeliest line of the failed step. If it is the cause, write a rule for it and try that with "flakehouse rules test".`)
	switch {
	case d.testsFailed && !isFirm || d.installerFailed && !isFirm:
		c.tier = leadTier
	case isFirm:
		c.tier = rankedTier
	case e.LeadRank == 1:
		c.tier = lastWordTier
	}
}

// onlyEcho is for a step whose best line says no more than that it failed.
func (c *candidate) onlyEcho() {
	c.CauseID, c.Category, c.Basis, c.tier = "unknown/step-failed", table.CategoryUnknown, table.BasisSymptom, echoTier
	c.Title, c.Advice = "A step failed, and its log does not say why", "Read the step's whole log, and its artifacts."
	c.Comparable = false
}

// ownRulesIn tries the user's rules on each line of a piece of the failed part, and gives the first match of each.
func (x *index) ownRulesIn(output *table.Evidence, stage table.Stage) (matches []*table.Evidence) {
	own := x.rules
	if builtIn := slices.IndexFunc(own, func(r *Rule) bool { return r.BuiltIn }); builtIn >= 0 {
		own = own[:builtIn]
	}
	if len(own) == 0 {
		return nil
	}
	found := x.newWordSet()
	x.set.Scan(readable(output.Sample), func(word, _ int) bool {
		found.add(word)
		return true
	})
	for i, rule := range own {
		if rule.Strength == Noise || !rule.isIn(output, stage) || !rule.isFrom(output) || !x.mayMatch(i, found) {
			continue
		}
		number := output.Line
		for line := range strings.SplitSeq(output.Sample, "\n") {
			if line != "" && rule.Matches(line) {
				e := *output
				e.Role, e.State, e.Sample, e.Line, e.Signature = table.RoleLog, "", line, number, signature.Of(line)
				matches = append(matches, &e)
				break
			}
			number++
		}
	}
	return matches
}

// toConsider replaces the pieces of the failed part with those of their lines that a user's rule matches.
func (x *index) toConsider(live []*table.Evidence, stage table.Stage) []*table.Evidence {
	all := make([]*table.Evidence, 0, len(live))
	for _, e := range live {
		if e.Role == table.RoleOutput {
			all = append(all, x.ownRulesIn(e, stage)...)
		} else {
			all = append(all, e)
		}
	}
	return all
}
