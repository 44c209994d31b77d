package compat

import (
	"maps"
	"slices"
	"strings"
)

// comparison puts together what the two ways of comparing have found, so that one cause gives one change.
type comparison struct {
	direction Direction
	*declarations
	// harmful are the values that an input has lost or an output has gained, and harmless the reverse.
	harmful, harmless []gap
}

// verbs say, for each direction, that a place has lost values, may have, and has changed in the harmless way.
var verbs = map[Direction]struct{ harmful, undecided, harmless, instead string }{
	Input:  {"no longer takes ", "may no longer take ", "now also takes ", ", and now takes "},
	Output: {"can now be ", "might now be ", "can no longer be ", ", and no longer "},
}

// maxWitnessBytes is more than a text of maxExampleSize takes.
const maxWitnessBytes = 50_000

func witnessOf(g gap) (witness string) {
	for _, example := range g.examples {
		if shown := show(example); len(shown) <= maxWitnessBytes {
			return shown
		}
	}
	return ""
}

func isWithin(path, outer string) bool {
	rest, found := strings.CutPrefix(path, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// take removes the gaps at a member and within it, and returns them.
func take(gaps *[]gap, path string) (taken []gap) {
	*gaps = slices.DeleteFunc(*gaps, func(g gap) bool {
		if isWithin(g.path, path) {
			taken = append(taken, g)
		}
		return isWithin(g.path, path)
	})
	return taken
}

func (c *comparison) changes() (changes []Change) {
	// The members of an alternative come and go with it.
	explained := func(gaps []gap) func(string) bool {
		return func(path string) bool {
			return slices.ContainsFunc(gaps, func(g gap) bool {
				return (g.keyword == byForm || g.keyword == byType && strings.Contains(g.what, "object")) && g.isShown() && path != g.path && isWithin(path, g.path)
			})
		}
	}
	lost, gained := c.harmful, c.harmless
	if c.direction == Output {
		lost, gained = gained, lost
	}
	gone, added := slices.DeleteFunc(c.gone, explained(lost)), slices.DeleteFunc(c.added, explained(gained))
	for _, path := range slices.Sorted(maps.Keys(c.renamed)) {
		to := c.renamed[path]
		change := c.ofGone(path, take(&c.harmful, to))
		change.Keyword, change.Text = Renamed, "is renamed to "+show(strings.TrimPrefix(to, "."))
		take(&c.harmless, to)
		changes = append(changes, change)
	}
	for _, path := range gone {
		changes = append(changes, c.ofGone(path, nil))
	}
	for _, path := range added {
		take(&c.harmless, path)
		if !slices.ContainsFunc(c.harmful, func(g gap) bool { return isWithin(g.path, path) }) {
			changes = append(changes, Change{Effect: Compatible, Path: path, Keyword: Added, Text: "is new"})
		}
	}
	for _, g := range c.harmful {
		changes = append(changes, c.ofHarmful(g, slices.Contains(added, g.path)))
	}
	for _, g := range c.harmless {
		changes = append(changes, c.ofHarmless(g)...)
	}
	for _, path := range map[Direction][]string{Input: c.lostNull, Output: c.gainedNull}[c.direction] {
		changes = append(changes, Change{Effect: Undecided, Path: path, Keyword: "nullable", Text: verbs[c.direction].undecided + "null"})
	}
	return append(changes, c.reworded...)
}

// ofGone breaks an input whatever the schema allows, since the tool no longer reads it. An output may leave out what was optional.
func (c *comparison) ofGone(path string, gaps []gap) Change {
	change := Change{Path: path, Keyword: Gone, Text: "is gone"}
	if variant := c.goneFrom[path]; variant != "" {
		change.Text += " from " + variant
	}
	take(&c.harmless, path)
	own := take(&c.harmful, path)
	for _, g := range slices.Concat(own, gaps) {
		if change.Witness == "" && (c.direction == Input || g.keyword != byAbsence) {
			change.Witness = witnessOf(g)
		}
	}
	if c.direction == Output && !slices.ContainsFunc(own, gap.isShown) {
		if change.Effect, change.Witness = Undecided, ""; len(own)+len(gaps) == 0 {
			change.Effect = Compatible
		}
	}
	return change
}

func (c *comparison) ofHarmful(g gap, isNew bool) Change {
	words := verbs[c.direction]
	change := Change{Path: g.path, Keyword: g.keyword, Text: words.harmful + g.what, Witness: witnessOf(g)}
	if !g.isShown() {
		change.Effect, change.Text = Undecided, words.undecided+g.what
	}
	switch input := c.direction == Input; {
	case g.keyword == byRequired && input && isNew:
		change.Text = "is new, and required"
	case g.keyword == byRequired && input:
		change.Text = "is now required"
	case g.keyword == byRequired:
		change.Text = "is no longer required"
	case g.keyword == byAbsence && input:
		change.Text = "is no longer allowed"
	case g.keyword == byClosure && input:
		change.Path, change.Text = strings.TrimSuffix(g.path, ".*"), "no longer takes members that it does not name"
	// These two break only a client that holds a result to the old schema, and not to the one that it has just listed.
	case g.keyword == byAbsence:
		change.Effect, change.Text = Undecided, "is new, where the old schema allowed no other member"
	case g.keyword == byClosure:
		change.Effect, change.Path, change.Text = Undecided, strings.TrimSuffix(g.path, ".*"), "can now have members that it does not name"
	case g.isShown() && (g.keyword == byType || g.keyword == byEnum), g.keyword == byFormat:
		if i := slices.IndexFunc(c.harmless, func(h gap) bool { return h.path == g.path && h.keyword == g.keyword && h.isWorthListing() }); i >= 0 {
			change.Text += words.instead + c.harmless[i].what
			c.harmless = slices.Delete(c.harmless, i, i+1)
		}
	}
	return change
}

// isWorthListing holds for a gap that is known to be a change at all.
func (g gap) isWorthListing() bool { return g.isShown() || g.keyword == byFormat }

func (c *comparison) ofHarmless(g gap) []Change {
	change := Change{Effect: Compatible, Path: g.path, Keyword: g.keyword, Text: verbs[c.direction].harmless + g.what}
	switch input := c.direction == Input; {
	case !g.isWorthListing(), g.keyword == byAbsence:
		return nil
	case g.keyword == byRequired && input:
		change.Text = "is now optional"
	case g.keyword == byRequired:
		change.Text = "is now required"
	case g.keyword == byClosure && input:
		change.Path, change.Text = strings.TrimSuffix(g.path, ".*"), "now also takes members that it does not name"
	case g.keyword == byClosure:
		change.Path, change.Text = strings.TrimSuffix(g.path, ".*"), "can no longer have members that it does not name"
	}
	return []Change{change}
}
