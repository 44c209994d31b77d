package compat

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpconform/mcp-conform/internal/redact"
)

// Masks reports whether one word is the other with a part of it redacted.
func Masks(masked, word string) bool {
	before, after, found := strings.Cut(masked, redact.Mask)
	return found && len(word) > len(before)+len(after) && strings.HasPrefix(word, before) && strings.HasSuffix(word, after)
}

// SameWords reports whether two texts differ at most in their white space. A mask stands
// for any part of one word, since what a run takes for a secret depends on its environment.
func SameWords(a, b string) bool {
	return a == b || slices.EqualFunc(strings.Fields(a), strings.Fields(b), func(a, b string) bool { return a == b || Masks(a, b) || Masks(b, a) })
}

// Fold is the same for page_size, pageSize and "Page Size".
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// PairUp finds renames: a name that is gone and one that is added, with a key that no other has. An empty key
// matches nothing. It takes them off both lists, and returns the new names by the old.
func PairUp(gone, added *[]string, keyOfGone, keyOfAdded func(string) string) map[string]string {
	byKey := func(names []string, keyOf func(string) string) map[string][]string {
		groups := map[string][]string{}
		for _, name := range names {
			key := keyOf(name)
			groups[key] = append(groups[key], name)
		}
		return groups
	}
	renamed := map[string]string{}
	if len(*gone) == 0 || len(*added) == 0 {
		return renamed
	}
	arrivals := byKey(*added, keyOfAdded)
	for key, names := range byKey(*gone, keyOfGone) {
		if key != "" && len(names) == 1 && len(arrivals[key]) == 1 {
			renamed[names[0]] = arrivals[key][0]
		}
	}
	return takeOff(gone, added, renamed)
}

// PairAlike is PairUp for a test on both names. It finds nothing among very many.
func PairAlike(gone, added *[]string, alike func(from, to string) bool) map[string]string {
	const mostPairs = 2500
	renamed, leaves, arrives := map[string]string{}, map[string]int{}, map[string]int{}
	if len(*gone)*len(*added) > mostPairs {
		return renamed
	}
	for _, from := range *gone {
		for _, to := range *added {
			if alike(from, to) {
				renamed[from] = to
				leaves[from]++
				arrives[to]++
			}
		}
	}
	maps.DeleteFunc(renamed, func(from, to string) bool { return leaves[from] > 1 || arrives[to] > 1 })
	return takeOff(gone, added, renamed)
}

// Overlap is the share of the shorter text's words that the other has too.
func Overlap(a, b string) float64 {
	words := [2]map[string]bool{{}, {}}
	for i, text := range []string{a, b} {
		for word := range strings.FieldsSeq(text) {
			words[i][Fold(word)] = true
		}
	}
	fewest := min(len(words[0]), len(words[1]))
	maps.DeleteFunc(words[0], func(word string, _ bool) bool { return !words[1][word] })
	return float64(len(words[0])) / float64(max(1, fewest))
}

func takeOff(gone, added *[]string, renamed map[string]string) map[string]string {
	taken := map[string]bool{}
	for _, to := range renamed {
		taken[to] = true
	}
	*gone = slices.DeleteFunc(*gone, func(name string) bool { _, is := renamed[name]; return is })
	*added = slices.DeleteFunc(*added, func(name string) bool { return taken[name] })
	return renamed
}
