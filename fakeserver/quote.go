package fakeserver

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/internal/loosejson"
)

const escapedQuote = "$${"

var quotePattern = regexp.MustCompile(`\$\$\{|\$\{[^}]*\}`)

// members is a JSON object whose values stay as they were written.
type members = map[string]jsontext.Value

// object is a JSON object as a tree.
type object = map[string]any

// quotable holds what steps can quote, under the first word of a quote. Unlike jsonmatch.Variables,
// a quote has a fallback and an escape, may be of something absent, and keeps its value as it was written.
type quotable members

func parseQuote(quote string) (path []string, fallback string, hasFallback bool) {
	dotted, fallback, hasFallback := strings.Cut(quote[len("${"):len(quote)-1], ":-")
	return strings.Split(dotted, "."), fallback, hasFallback
}

// lookup returns nil for what is absent.
func (q quotable) lookup(quote string) jsontext.Value {
	path, fallback, hasFallback := parseQuote(quote)
	value := jsonmatch.Lookup(q[path[0]], path[1:]...)
	if value == nil && hasFallback {
		return wire.Encode(fallback)
	}
	return value
}

func (q quotable) replace(text string, spell func(jsontext.Value) string) string {
	return quotePattern.ReplaceAllStringFunc(text, func(quote string) string {
		if quote == escapedQuote {
			return "${"
		}
		return spell(q.lookup(quote))
	})
}

func (q quotable) inText(text string) string { return q.replace(text, wire.Text) }

func (q quotable) inRaw(text string) string {
	return q.replace(text, func(value jsontext.Value) string { return cmp.Or(string(value), "null") })
}

// inJSON also puts the value on one line.
func (q quotable) inJSON(value jsontext.Value) jsontext.Value {
	return mapStrings(value, func(text string) jsontext.Value {
		if text != "" && text != escapedQuote && quotePattern.FindString(text) == text {
			return wire.Encode(q.lookup(text))
		}
		return wire.Encode(q.inText(text))
	})
}

// mapStrings replaces each string of a valid value, other than the names of members.
func mapStrings(value jsontext.Value, replace func(string) jsontext.Value) jsontext.Value {
	if len(value) == 0 {
		return nil
	}
	value = wire.Encode(value)
	decoder := jsontext.NewDecoder(bytes.NewReader(value), loosejson.Syntax)
	var out jsontext.Value
	for copied := 0; ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return out
		}
		end := int(decoder.InputOffset())
		written := value[copied:end] // with the comma or colon ahead of the token
		copied = end
		if within, count := decoder.StackIndex(decoder.StackDepth()); token.Kind() == '"' && (within != '{' || count%2 == 0) {
			out = append(out, written[:bytes.IndexByte(written, '"')]...)
			written = replace(token.String())
		}
		out = append(out, written...)
	}
}

// textAt is the text of the resource at uri, which has these variables of the template.
func (t Template) textAt(uri string, variables map[string]string) string {
	return quotable{"arguments": wire.Encode(variables), "params": wire.Encode(object{"uri": uri})}.inText(t.Text)
}
