package grammar

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

var (
	quoted  = regexp.MustCompile(`^"[^"]*"`)
	escaped = regexp.MustCompile(`^"(?:[^"\\]|\\.)*"`)
	integer = regexp.MustCompile(`^-?\d{1,15}\b`)
	scalar  = regexp.MustCompile(`^(?:-?\d[\d.eE+-]*|true|false|null)\b`)
	words   = map[string]*regexp.Regexp{
		"{statuses}": regexp.MustCompile(`^[1-5](?:\d\d|xx)\b`),
		"{types}":    regexp.MustCompile(`^(?:a string|an integer|a number|a boolean|an object|an array)\b`),
		"{bundle}":   regexp.MustCompile(`^(?:write|batch)\b`),
		"{verb}":     regexp.MustCompile(`^(?:GET|DELETE|OPTIONS)\b`),
	}
)

// argument reads what stands for a placeholder.
func (p *parser) argument(name string, arg *Arg) (ok bool) {
	one := func(name string) func() bool { return func() bool { return p.argument(name, arg) } }
	switch name {
	case "{string}":
		if arg.Text, ok = p.quoted(quoted, jsonmatch.Verbatim); ok {
			arg.Words = append(arg.Words, arg.Text)
		}
	case "{text}":
		arg.Text, p.rest, ok = p.expand(p.rest, jsonmatch.Verbatim), "", p.rest != ""
	case "{int}":
		if number, err := strconv.Atoi(p.take(integer)); err == nil {
			arg.Ints, ok = append(arg.Ints, number), true
		}
	case "{json}":
		ok = p.json(arg)
	case "{path}":
		ok = p.path(arg)
	case "{regexp}":
		var err error
		if arg.Text, ok = p.quoted(escaped, regexp.QuoteMeta); ok {
			arg.Pattern, err = regexp.Compile(arg.Text)
			p.refuse(err)
		}
	case "{predicate}":
		outer := p.has
		p.has = JSON
		arg.Test, ok = p.predicate()
		p.has = outer
	case "{subject}":
		arg.Selector, ok = p.subject()
	case "{strings}", "{ints}", "{paths}":
		ok = p.list(one(strings.Replace(name, "s}", "}", 1)))
	case "{values}":
		ok = p.list(one("{json}"))
	default:
		ok = p.list(func() bool {
			word := p.take(words[name])
			if word != "" {
				arg.Words = append(arg.Words, word)
			}
			return word != ""
		})
	}
	return ok && p.mistake == nil
}

// list reads "a", "a or b", "a, b or c", and so on.
func (p *parser) list(item func() bool) bool {
	if !item() {
		return false
	}
	for {
		start := p.rest
		if !p.accept(", ") && !p.accept(" or ") || !item() {
			p.rest = start
			return true
		}
	}
}

func (p *parser) take(pattern *regexp.Regexp) string {
	text := pattern.FindString(p.rest)
	p.rest = p.rest[len(text):]
	return text
}

func (p *parser) expand(text string, escape func(string) string) string {
	text, err := p.variables.Text(text, escape)
	p.refuse(err)
	return text
}

func (p *parser) quoted(pattern *regexp.Regexp, escape func(string) string) (string, bool) {
	text := p.take(pattern)
	if text == "" {
		return "", false
	}
	return p.expand(text[1:len(text)-1], escape), true
}

var inSingleQuotes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func (p *parser) path(arg *Arg) bool {
	text, ok := p.quoted(quoted, inSingleQuotes.Replace)
	if ok {
		path, err := jsonmatch.ParsePath(text)
		arg.Paths, arg.Text = append(arg.Paths, path), text
		p.refuse(err)
	}
	return ok
}

func (p *parser) json(arg *Arg) bool {
	length := jsonLength(p.rest)
	if length == 0 {
		return false
	}
	text, err := scenario.ReadJSON(p.rest[:length], p.variables)
	if errors.Is(err, scenario.ErrUndefined) {
		return false
	}
	p.refuse(err)
	value, _ := jsonmatch.Parse(text) // ReadJSON has checked it
	arg.JSON, arg.Values, p.rest = text, append(arg.Values, value), p.rest[length:]
	return true
}

// jsonLength returns how much of text is meant as one JSON value, or 0 if it starts with other words.
// A decoder cannot tell, since the value may hold a ${name}.
func jsonLength(text string) int {
	switch {
	case strings.HasPrefix(text, `"`):
		return cmp.Or(len(escaped.FindString(text)), len(text))
	case strings.HasPrefix(text, "'"):
		return len(text) // wrong, but meant as JSON
	case !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "${"):
		return len(scalar.FindString(text))
	}
	for i, depth := 0, 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i += jsonLength(text[i:]) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
