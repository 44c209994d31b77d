package scenario

import (
	"regexp"
	"strings"
)

// Arguments returns what stands for each placeholder in a step that d matches.
func (d Definition) Arguments(text string) []string { return d.pattern().FindStringSubmatch(text)[1:] }

// values are the parts of a step or of a phrase that say nothing about which step is meant.
var values = regexp.MustCompile(`"[^"]*"|\{\w+\}|[{\[].*[}\]]$|-?\d+`)

// Nearest returns the phrase that takes the fewest edits to reach from text. The first of equals wins.
func (v Vocabulary) Nearest(text string) (phrase string) {
	const longest = 200 // runes; no phrase is longer
	outline := func(text string) []rune {
		runes := []rune(strings.ToLower(values.ReplaceAllString(text, "_")))
		return runes[:min(len(runes), longest)]
	}
	wanted, least := outline(text), longest+1
	for _, definition := range v {
		if edits := distance(wanted, outline(definition.Phrase)); edits < least {
			phrase, least = definition.Phrase, edits
		}
	}
	return phrase
}

// distance is Levenshtein's.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0]++
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
