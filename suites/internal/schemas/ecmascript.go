package schemas

import (
	"cmp"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// PatternFault says what keeps a pattern from compiling in JavaScript, or returns "". It follows the grammar of
// ECMAScript 2025 with the "u" flag, which JSON Schema recommends and Ajv sets. Go's regular expression
// libraries cannot tell: they take much that this grammar refuses.
func PatternFault(pattern string) string {
	if len(pattern) > maxPatternLength {
		return ""
	}
	p := patternParser{rest: pattern}
	names := p.disjunction(nil)
	if p.rest != "" {
		p.fail(`a ")" closes no group`)
	}
	for _, reference := range p.references {
		name, named := strings.CutPrefix(reference, "k")
		number, err := strconv.Atoi(reference)
		if named && !slices.Contains(names, strings.Trim(name, "<>")) || !named && (err != nil || number > p.groups) {
			p.fail(`\%s refers to no group`, reference)
		}
	}
	return p.fault
}

type patternParser struct {
	rest   string
	fault  string
	groups int
	// references are the backreferences, without their backslash. One may come ahead of its group.
	references []string
}

// fail keeps the first fault, and ends the parse by dropping the rest.
func (p *patternParser) fail(format string, args ...any) {
	p.fault, p.rest = cmp.Or(p.fault, fmt.Sprintf(format, args...)), ""
}

func (p *patternParser) take(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

// match takes what an anchored expression matches, and returns its submatches.
func (p *patternParser) match(expression *regexp.Regexp) []string {
	found := expression.FindStringSubmatch(p.rest)
	if found != nil {
		p.rest = p.rest[len(found[0]):]
	}
	return found
}

func (p *patternParser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

const groupName = `[\pL\p{Nl}$_](?:[\pL\p{Nl}\p{Mn}\p{Mc}\p{Nd}\p{Pc}$\x{200C}\x{200D}]|\\u[0-9A-Fa-f]{4})*`

var (
	quantifier     = regexp.MustCompile(`^(?:[*+?]|\{(\d+)(?:,(\d*))?\})\??`)
	assertion      = regexp.MustCompile(`^(?:[$^]|\\[bB])`)
	lookaround     = regexp.MustCompile(`^\?<?[=!]`)
	namedGroup     = regexp.MustCompile(`^\?<(` + groupName + `)>`)
	modifiers      = regexp.MustCompile(`^\?([ims]*)(-[ims]*)?:`)
	backreference  = regexp.MustCompile(`^\\([1-9]\d*|k<` + groupName + `>)`)
	property       = regexp.MustCompile(`^[pP]\{([^}]*)\}`)
	classShorthand = regexp.MustCompile(`^[dDsSwW]`)
	controlLetter  = regexp.MustCompile(`^c([A-Za-z])`)
	hexEscape      = regexp.MustCompile(`^(?:x([0-9A-Fa-f]{2})|u([0-9A-Fa-f]{4})|u\{([0-9A-Fa-f]+)\})`)
	lowSurrogate   = regexp.MustCompile(`^\\u([dD][c-fC-F][0-9A-Fa-f]{2})`)
)

// disjunction returns taken and the names of its own groups. Only different alternatives may share a name.
func (p *patternParser) disjunction(taken []string) (all []string) {
	for more := true; more; more = p.take("|") {
		names := slices.Clip(taken)
		for p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')' {
			names = p.term(names)
		}
		all = append(all, names[len(taken):]...)
	}
	return slices.Concat(taken, all)
}

func (p *patternParser) term(names []string) []string {
	repeatable := true
	switch {
	case p.match(assertion) != nil:
		repeatable = false
	case p.take("("):
		repeatable = p.match(lookaround) == nil
		if repeatable {
			names = p.groupKind(names)
		}
		if names = p.disjunction(names); !p.take(")") {
			p.fail("a group is not closed")
		}
	default:
		p.atom()
	}
	if repeatable {
		p.repetition()
	}
	return names
}

// groupKind reads what follows the opening parenthesis.
func (p *patternParser) groupKind(names []string) []string {
	if !strings.HasPrefix(p.rest, "?") {
		p.groups++
		return names
	}
	if name := p.match(namedGroup); name != nil {
		if p.groups++; slices.Contains(names, name[1]) {
			p.fail("two groups are named %q", name[1])
		}
		return append(names, name[1])
	}
	start := p.rest
	if flags := p.match(modifiers); flags == nil || flags[0] == "?-:" || repeatsCharacter(flags[0]) {
		p.fail("no group starts with (%.2s", start)
	}
	return names
}

func repeatsCharacter(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return strings.Count(text, string(r)) > 1 })
}

func (p *patternParser) repetition() {
	bounds := p.match(quantifier)
	if bounds == nil || bounds[2] == "" {
		return
	}
	least, _ := new(big.Int).SetString(bounds[1], 10)
	most, _ := new(big.Int).SetString(bounds[2], 10)
	if least.Cmp(most) > 0 {
		p.fail("the bounds of %s are out of order", bounds[0])
	}
}

func (p *patternParser) atom() {
	if reference := p.match(backreference); reference != nil {
		p.references = append(p.references, reference[1])
		return
	}
	switch r := p.next(); r {
	case '\\':
		p.escape()
	case '[':
		p.class()
	case '*', '+', '?':
		p.fail(`a "%c" has nothing to repeat`, r)
	case '{', '}', ']':
		p.fail(`a "%c" that stands for itself needs a backslash`, r)
	}
}

// aSet is the value of an escape that stands for many characters.
const aSet rune = -1

func (p *patternParser) class() {
	for p.take("^"); !p.take("]"); {
		if p.rest == "" {
			p.fail("a class is not closed")
			return
		}
		start := p.rest
		low := p.classAtom()
		if len(p.rest) < 2 || p.rest[1] == ']' || !p.take("-") {
			continue
		}
		if high := p.classAtom(); low == aSet || high < low {
			p.fail("%s is no range", start[:len(start)-len(p.rest)])
		}
	}
}

func (p *patternParser) classAtom() rune {
	switch {
	case p.take(`\b`):
		return '\b'
	case p.take(`\-`):
		return '-'
	case p.take(`\`):
		return p.escape()
	}
	return p.next()
}

// escape reads what follows a backslash, and returns the character that it stands for.
func (p *patternParser) escape() rune {
	if p.match(classShorthand) != nil {
		return aSet
	}
	if name := p.match(property); name != nil {
		if !isUnicodeProperty(name[1]) {
			p.fail(`\%s is no Unicode property`, name[0])
		}
		return aSet
	}
	if letter := p.match(controlLetter); letter != nil {
		return rune(letter[1][0] % 32)
	}
	if digits := p.match(hexEscape); digits != nil {
		return p.codePoint(digits)
	}
	if p.rest == "" {
		p.fail("it ends in a backslash")
		return aSet
	}
	r := p.next()
	switch control := strings.IndexRune("tnvfr", r); {
	case control >= 0:
		return '\t' + rune(control)
	case r == '0' && strings.IndexAny(p.rest, "0123456789") != 0:
		return 0
	case !strings.ContainsRune(`^$\.*+?()[]{}|/`, r):
		p.fail(`\%c is no escape here`, r)
	}
	return r
}

// codePoint takes the submatches of hexEscape. Two escapes that are a surrogate pair make one character.
func (p *patternParser) codePoint(digits []string) rune {
	value, err := strconv.ParseInt(cmp.Or(digits[1:]...), 16, 32)
	if err != nil || value > unicode.MaxRune {
		p.fail(`\%s is beyond Unicode`, digits[0])
	}
	if digits[2] != "" && 0xD800 <= value && value < 0xDC00 {
		if low := p.match(lowSurrogate); low != nil {
			second, _ := strconv.ParseInt(low[1], 16, 32)
			return utf16.DecodeRune(rune(value), rune(second))
		}
	}
	return rune(value)
}
