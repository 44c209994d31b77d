package scenario

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
	"github.com/mcpconform/mcp-conform/internal/spelling"
)

// explain words the mistake of an undefined step.
func (r *Registry[S]) explain(text string, miss UndefinedError) error {
	const typo = 4 // edits
	var phrases []string
	for _, e := range r.entries {
		// A phrase that goes on behind a value in quotes, where the text has a word, is seldom the one meant.
		rest, sameStart := strings.CutPrefix(text, e.literals[0])
		if !sameStart || strings.HasPrefix(rest, `"`) || !strings.HasPrefix(e.Phrase, e.literals[0]+"{string} ") {
			phrases = append(phrases, e.Phrase)
		}
	}
	phrase, edits := nearest(text, phrases, func(text, _ string) string { return text })
	hint := "the nearest is: " + phrase
	if miss.Nearest != "" && edits > typo {
		hint = fmt.Sprintf("at %.60q, the nearest is: %s", miss.Rest, miss.Nearest)
	}
	return fmt.Errorf("%w %.200q\n  %s\n  `mcp-conform steps` lists them all", ErrUndefined, text, hint)
}

// NearestWhole returns the phrase that is nearest to all of text, if any is near.
func NearestWhole(text string, phrases []string) string {
	phrase, edits := nearest(text, phrases, func(text, _ string) string { return text })
	if edits > len(outline(text))/2 {
		return ""
	}
	return phrase
}

// NearestStart returns the phrase that text most nearly starts with, if any is near.
func NearestStart(text string, phrases []string) string {
	// A short phrase is near to anything, so the longest of equals wins.
	phrases = slices.SortedStableFunc(slices.Values(phrases), func(a, b string) int { return len(outline(b)) - len(outline(a)) })
	phrase, edits := nearest(text, phrases, func(text, phrase string) string { return text[:min(len(text), len(phrase))] })
	if edits > len(outline(phrase))/3 {
		return ""
	}
	return phrase
}

// nearest returns the phrase that takes the fewest edits to reach from a part of text. The first of equals wins.
func nearest(text string, phrases []string, part func(text, phrase string) string) (found string, edits int) {
	text, edits = outline(text), math.MaxInt
	for _, phrase := range phrases {
		if distance := spelling.Distance(part(text, outline(phrase)), outline(phrase)); distance < edits {
			found, edits = phrase, distance
		}
	}
	return found, edits
}

// values are the parts of a step or of a phrase that say nothing about which is meant.
var values = regexp.MustCompile(`"[^"]*"|\{\w+\}|[{\[].*[}\]]$|-?\d+`)

func outline(text string) string {
	const longest = 200 // bytes; no phrase is longer
	return plaintext.Start(values.ReplaceAllString(text, "_"), longest)
}
