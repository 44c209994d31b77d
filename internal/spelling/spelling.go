// Package spelling compares words, such as to find the one that someone meant to type.
package spelling

import (
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate that is the fewest edits from word, whatever the case,
// or "" if none is near enough to be what was meant.
func Nearest(word string, candidates []string) string {
	nearest, fewest := "", max(2, utf8.RuneCountInString(word)/3)+1
	for _, candidate := range candidates {
		if edits := Distance(word, candidate); edits < fewest {
			nearest, fewest = candidate, edits
		}
	}
	return nearest
}

// Distance counts the edits between two texts, whatever the case.
func Distance(a, b string) int {
	return levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
}
