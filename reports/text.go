package reports

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/mcpconform/mcp-conform/internal/plaintext"
)

func inert(text string) string { return plaintext.Line(text) }

func clip(text string, limit int) string { return plaintext.Clip(text, limit) }

func width(text string) int { return utf8.RuneCountInString(text) }

// gap returns the spaces that lead from text to the column, two at least.
func gap(text string, column int) string {
	return strings.Repeat(" ", max(2, column-width(text)))
}

// groupBy groups items in the order in which their keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// distinct returns the values of field that are not empty, each once, in order.
func distinct[T any](items []T, field func(T) string) []string {
	var values []string
	for _, group := range groupBy(items, field) {
		if value := field(group[0]); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// sentence capitalises text that follows "Fix:" or "Why:" in a feature file. It leaves
// a first word such as tools/list or nextCursor as it is.
func sentence(text string) string {
	return plainFirstWord.ReplaceAllStringFunc(text, func(word string) string { return strings.ToUpper(word[:1]) + word[1:] })
}

var plainFirstWord = regexp.MustCompile(`^[a-z]+[ ,]`)
