package patterns

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

const (
	maxSourceBytes  = 2000
	maxInstructions = 2000
	// These are ECMAScript's \s and \S, within a class. Go's know only ASCII.
	spaces    = `\t-\r \x{A0}\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF}`
	nonSpaces = `\x00-\x08\x0E-\x1F!-\x{9F}\x{A1}-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E}\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF}`
)

var (
	token = regexp.MustCompile(`(?s)\\u[0-9A-Fa-f]{4}|\\u\{|\\.|\[\^?\]|\[:|\(\?[^:<]|.`)
	// foreign are the tokens that Go would read in another way than ECMAScript.
	foreign = regexp.MustCompile(`^(\\[ABCEQabz1-9]|\\u[Dd][89A-Fa-f]..|\[\^?\]|\[:|\(\?.)$`)
)

// compile returns nil for a pattern whose texts a plain automaton cannot tell.
func compile(source string) *syntax.Prog {
	if len(source) > maxSourceBytes {
		return nil
	}
	tokens := token.FindAllString(source, -1)
	if slices.ContainsFunc(tokens, foreign.MatchString) {
		return nil
	}
	parsed, err := syntax.Parse(inGo(tokens), syntax.Perl)
	if err != nil {
		return nil
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil || len(program.Inst) > maxInstructions {
		return nil
	}
	return program
}

func inGo(tokens []string) string {
	var text strings.Builder
	inClass := false
	for _, t := range tokens {
		class, isClass := map[string]string{`\s`: spaces, `\S`: nonSpaces}[t]
		switch {
		case isClass && inClass:
			t = class
		case isClass:
			t = "[" + class + "]"
		case t == "." && !inClass:
			t = `[^\n\r\x{2028}\x{2029}]`
		case t == `\u{`:
			t = `\x{`
		case len(t) == len(`\u0000`) && t[0] == '\\':
			t = `\x{` + t[2:] + "}"
		case t == "[" || t == "]":
			inClass = t == "["
		}
		text.WriteString(t)
	}
	return text.String()
}
