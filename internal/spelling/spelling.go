// Package spelling finds the word that someone meant to type.
package spelling

import "strings"

// Nearest returns the candidate that is the fewest edits from word, whatever the case,
// or "" if none is near enough to be what was meant.
func Nearest(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	nearest, fewest := "", max(2, len(typed)/3)+1
	for _, candidate := range candidates {
		if edits := distance(typed, []rune(strings.ToLower(candidate))); edits < fewest {
			nearest, fewest = candidate, edits
		}
	}
	return nearest
}

// distance is the Levenshtein distance.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
