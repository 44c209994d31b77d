// Package variables expands the ${NAME} references of configuration files.
package variables

import (
	"cmp"
	"regexp"
	"strings"
)

// reference matches ${NAME} and ${NAME:-DEFAULT}, and $${, which stands for a plain ${.
var reference = regexp.MustCompile(`\$\$\{|\$\{[^{}]*\}`)

// Expand replaces each reference in text with what lookup returns for its name.
// A default stands in for an error or an empty value. Values are not expanded in turn.
func Expand(text string, lookup func(name string) (string, error)) (string, error) {
	var first error
	expanded := reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$${" {
			return "${"
		}
		name, fallback, hasFallback := strings.Cut(match[2:len(match)-1], ":-")
		value, err := lookup(name)
		if hasFallback {
			return cmp.Or(value, fallback)
		}
		first = cmp.Or(first, err)
		return value
	})
	return expanded, first
}

// Escape returns the text that expands to text.
func Escape(text string) string { return strings.ReplaceAll(text, "${", "$${") }

var (
	validName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	notInName = regexp.MustCompile(`\W+`)
)

// IsName reports whether a shell could set a variable of that name.
func IsName(name string) bool { return validName.MatchString(name) }

// NameFor makes a variable's name of a label, such as X_API_KEY of x-api-key.
func NameFor(label string) string {
	return strings.ToUpper(strings.Trim(notInName.ReplaceAllString(label, "_"), "_"))
}
