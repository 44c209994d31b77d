// Package plaintext makes other people's text safe to print.
package plaintext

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

// Line returns text as one line that neither a terminal nor a CI runner acts on.
// What it takes out stays readable as an escape.
func Line(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) && !strings.Contains(text, "::") && !strings.Contains(text, "##") {
		return text // as most of a report is
	}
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

// Clip returns a Line of at most limit characters.
func Clip(text string, limit int) string {
	runes := []rune(Line(text))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit-1]) + "…"
}

// Start returns text up to maxBytes, and then an ellipsis if there is more. The cut leaves no part of a character.
func Start(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxBytes], "") + "…"
}

// Count returns a number with its noun, whose plural has to end in a plain s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
