package jsonmatch

import (
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Variables hold the values that ${name} stands for. ${name.a[0]} is a part of one, and
// ${name:filter} changes its text. A reference to a name that is not here stays as it is.
type Variables map[string]any

// IsName reports whether ${name} would be a reference.
func IsName(name string) bool {
	parts := reference.FindStringSubmatch("${" + name + "}")
	return parts != nil && parts[1] == name
}

const referencePattern = `\$\{([\pL\pN_-]+)([.\[][^{}:]*)?(?::(\w+))?\}`

var (
	reference = regexp.MustCompile(referencePattern)
	// A string is matched whole, so that a reference in one is not taken for a bare one.
	stringOrReference = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|` + referencePattern)
	wholeReference    = regexp.MustCompile(`^(?:"` + referencePattern + `"|` + referencePattern + `)$`)
)

var filters = map[string]func(string) string{
	"text":   func(text string) string { return text },
	"upper":  strings.ToUpper,
	"lower":  strings.ToLower,
	"base64": func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
	"swapcase": func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsUpper(r) {
				return unicode.ToLower(r)
			}
			return unicode.ToUpper(r)
		}, text)
	},
}

// Text replaces each reference in text with the text of its value, as escape writes it.
func (v Variables) Text(text string, escape func(string) string) (_ string, err error) {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		value, known, failure := v.resolve(match)
		if failure != nil {
			err = failure
		}
		if !known {
			return match
		}
		return escape(textOf(value))
	}), err
}

// Verbatim is the escape for plain text.
func Verbatim(text string) string { return text }

// JSON replaces the references in JSON text. One that stands alone, with or without quotes,
// gives its value, of whatever type. One inside a longer string gives its text.
func (v Variables) JSON(text string) (_ string, err error) {
	return stringOrReference.ReplaceAllStringFunc(text, func(match string) string {
		if !wholeReference.MatchString(match) {
			expanded, failure := v.Text(match, func(text string) string { quoted := encode(text); return quoted[1 : len(quoted)-1] })
			if failure != nil {
				err = failure
			}
			return expanded
		}
		value, known, failure := v.resolve(match)
		if failure != nil {
			err = failure
		}
		if !known {
			return match
		}
		return encode(value)
	}), err
}

// StandIn is the value of a name that has yet to get its own, for checking the text around it.
// Every part of it is itself.
var StandIn any = standIn{}

type standIn struct{}

func (v Variables) resolve(match string) (value any, known bool, err error) {
	parts := reference.FindStringSubmatch(match)
	name, part, filterName := parts[1], parts[2], parts[3]
	if value, known = v[name]; !known {
		return nil, false, nil
	}
	filter, isFilter := filters[filterName]
	if !isFilter && filterName != "" {
		return nil, false, fmt.Errorf("%s names no filter; the filters are %s", parts[0], strings.Join(slices.Sorted(maps.Keys(filters)), ", "))
	}
	path, err := ParsePath("$" + part)
	if err != nil || !path.Singular() {
		return nil, false, fmt.Errorf("%s does not name one part of %q", parts[0], name)
	}
	if value == StandIn {
		return "0", true, nil
	}
	nodes := path.Select(value)
	if nodes == nil {
		return nil, false, fmt.Errorf("%s has no value: %q has no such part", parts[0], name)
	}
	if isFilter {
		return filter(textOf(nodes[0].Value)), true, nil
	}
	return nodes[0].Value, true, nil
}

func textOf(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return encode(value)
}

func encode(value any) string {
	text, _ := protocol.Marshal(value) // it was decoded from JSON
	return string(text)
}
