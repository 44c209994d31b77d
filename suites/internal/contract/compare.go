package contract

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
)

// Kind says which rule a change belongs to.
type Kind int

// The kinds.
const (
	// Removal is of what the noun of its subject names.
	Removal Kind = iota
	NarrowerInput
	WiderOutput
	LessSafe
	WeakerHint
	Rewording
	Undecided
	Compatible
)

// Breaks reports whether a change of this kind is a failure.
func (k Kind) Breaks() bool { return k <= LessSafe }

// Change is one difference between two contracts.
type Change struct {
	Kind Kind
	Key  flaw.Key
	// Text is a sentence without the subject's name. All that it has from a server is in double quotes.
	Text string
	// Witness is the JSON of a call that is no longer valid, or of an output that was not. Diff is that of a text.
	Witness, Diff string
}

// Comparison is what the rules on contracts judge.
type Comparison struct {
	Changes []Change
	// WithResources is set if both contracts hold their resources.
	WithResources bool
	// Err says why the server's offer could not be read.
	Err error
}

// Compare holds each era of a release to the same era of the one before, or to the other if that had none.
func Compare(before, after *Contract) *Comparison {
	c := comparer{memo: map[[2]*Entry][]Change{}, withResources: before.HasResources() && after.HasResources()}
	gone, added := missing(before.Revisions, after.Revisions), missing(after.Revisions, before.Revisions)
	var changes []Change
	for _, revision := range gone {
		changes = append(changes, removal("revision", string(revision)))
	}
	for _, revision := range added {
		changes = append(changes, addition("revision", string(revision)))
	}
	var eras [][]Change
	for _, era := range [][2]*Offer{{before.Legacy, after.Legacy}, {before.Modern, after.Modern}} {
		if era[1] == nil {
			continue
		}
		found := c.offers(cmp.Or(era[0], before.main()), era[1])
		if era[0] != nil { // the eras have different capabilities
			found = append(found, capabilityChanges(era[0], era[1])...)
		}
		eras = append(eras, found)
	}
	changes = append(changes, merged(eras)...)
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(a.Key.Subject, b.Key.Subject) })
	return &Comparison{Changes: changes, WithResources: c.withResources}
}

// merged has each change once, and says so where only one era has it.
func merged(eras [][]Change) (changes []Change) {
	if len(eras) == 1 {
		return eras[0]
	}
	count := map[Change]int{}
	for _, change := range slices.Concat(eras...) {
		count[change]++
	}
	for i, only := range []string{"before " + string(protocol.LatestModern), "in " + string(protocol.LatestModern)} {
		for _, change := range eras[i] {
			if count[change] == 1 {
				change.Text += " (" + only + ")"
			} else if i > 0 {
				continue
			}
			changes = append(changes, change)
		}
	}
	return changes
}

func missing[S ~string](from, in []S) []S {
	return slices.DeleteFunc(slices.Clone(from), func(item S) bool { return slices.Contains(in, item) })
}

func removal(noun, name string) Change {
	return Change{Kind: Removal, Key: flaw.Gone.In(inventory.Named(noun, name)), Text: "the " + noun + " is gone"}
}

func addition(noun, name string) Change {
	return Change{Kind: Compatible, Key: flaw.Key{Subject: inventory.Named(noun, name)}, Text: "the " + noun + " is new"}
}

func capabilityChanges(before, after *Offer) (changes []Change) {
	// What lies within a capability comes and goes with it.
	outermost := func(paths []string) []string {
		return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			i := strings.LastIndex(path, ".")
			return i > 0 && slices.Contains(paths, path[:i])
		})
	}
	// Some SDKs declare these, whatever the author writes.
	tools := slices.Collect(maps.Values(before.Tools))
	unused := map[string]bool{
		"tools": len(tools) == 0, "prompts": len(before.Prompts) == 0, "resources": len(before.Templates) == 0 && !before.ListsResources,
		"tasks":                                 !slices.ContainsFunc(tools, func(e *Entry) bool { return e.TaskSupport != "" }),
		"extensions.io.modelcontextprotocol/ui": !slices.ContainsFunc(tools, func(e *Entry) bool { return e.HasView }),
	}
	for _, path := range outermost(missing(before.Capabilities, after.Capabilities)) {
		change := removal("capability", path)
		if list, feature, _ := strings.Cut(path, "."); unused[list] || unused[path] {
			change.Kind, change.Text = Compatible, change.Text+", and nothing used it"
		} else if feature == "listChanged" {
			change.Kind = WeakerHint
		}
		changes = append(changes, change)
	}
	for _, path := range outermost(missing(after.Capabilities, before.Capabilities)) {
		changes = append(changes, addition("capability", path))
	}
	return changes
}

type comparer struct {
	// memo spares the second era the entries that it shares with the first.
	memo          map[[2]*Entry][]Change
	withResources bool
}

func (c comparer) offers(before, after *Offer) []Change {
	changes := reworded("the instructions have", "$.instructions", before.instructions(), after.instructions())
	for _, l := range lists {
		if l.method != protocol.MethodListResources || c.withResources {
			changes = append(changes, c.entries(l.noun(), *l.of(before), *l.of(after))...)
		}
	}
	return changes
}

func (c comparer) entries(noun string, before, after Entries) (changes []Change) {
	only := func(in, notIn Entries) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(in)), func(id string) bool { return notIn[id] != nil })
	}
	after = respellKeys(before, after)
	gone, added := only(before, after), only(after, before)
	renamed := findRenames(&gone, &added, before, after)
	for _, id := range slices.Sorted(maps.Keys(before)) {
		subject, now := inventory.Named(noun, id), after[id]
		if to, isRenamed := renamed[id]; isRenamed {
			changes = append(changes, Change{Kind: Removal, Key: flaw.Renamed.In(subject), Text: fmt.Sprintf("the %s is renamed to %q", noun, to)})
			now = after[to]
		}
		if now == nil {
			changes = append(changes, removal(noun, id))
			continue
		}
		pair := [2]*Entry{before[id], now}
		found, known := c.memo[pair]
		if !known {
			found = entryChanges(noun, before[id], now.respelledAs(before[id]))
			c.memo[pair] = found
		}
		for _, change := range found {
			change.Key.Subject = subject
			changes = append(changes, change)
		}
	}
	for _, id := range added {
		changes = append(changes, addition(noun, id))
	}
	return changes
}
