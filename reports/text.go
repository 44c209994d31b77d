package reports

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// GitHub Actions obeys "::" at the start of a line. It, Azure Pipelines and TeamCity
// obey "##[", "##vso[" and "##teamcity[" anywhere in one.
var (
	leadingCommand = regexp.MustCompile(`^(\p{Z}*)::`)
	inlineCommand  = regexp.MustCompile(`##(\w*\[)`)
)

// inert returns text as one line that neither a terminal nor a CI runner acts on.
// What it takes out stays readable as an escape.
func inert(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case unicode.IsGraphic(r):
			out.WriteRune(r)
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
		text = text[size:]
	}
	return leadingCommand.ReplaceAllString(inlineCommand.ReplaceAllString(out.String(), `#\u0023$1`), `$1\u003a:`)
}

// clip returns inert text of at most limit characters.
func clip(text string, limit int) string {
	runes := []rune(inert(text))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit-1]) + "…"
}

func width(text string) int { return utf8.RuneCountInString(text) }

// gap returns the spaces that lead from text to the column, two at least.
func gap(text string, column int) string {
	return strings.Repeat(" ", max(2, column-width(text)))
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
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
