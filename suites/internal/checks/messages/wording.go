package messages

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpconform/mcp-conform/internal/tree"
)

// wording is what the results of one request say. Words that come and go, such as
// a time or a random number, tell nothing about whose result one is.
type wording struct {
	results int
	// counts has the number of results that each word is in.
	counts map[string]int
}

func wordsIn(result tree.Object) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(tree.Show(result.With("_meta", nil)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words[word] = true
	}
	return words
}

func (w *wording) learn(result tree.Object) {
	if w.counts == nil {
		w.counts = map[string]int{}
	}
	w.results++
	for word := range wordsIn(result) {
		w.counts[word]++
	}
}

// apartFrom returns the words that w always has, and other never.
func (w *wording) apartFrom(other wording) []string {
	words := slices.DeleteFunc(slices.Collect(maps.Keys(w.counts)), func(word string) bool { return w.counts[word] < w.results || other.counts[word] > 0 })
	if len(words) == 0 || other.results == 0 {
		return nil
	}
	return words
}

// belongsToOther reports whether a result has something that sets other apart, and nothing that sets own apart.
func belongsToOther(result tree.Object, own, other wording) bool {
	words := wordsIn(result)
	isSaid := func(word string) bool { return words[word] }
	return slices.ContainsFunc(other.apartFrom(own), isSaid) && !slices.ContainsFunc(own.apartFrom(other), isSaid)
}
