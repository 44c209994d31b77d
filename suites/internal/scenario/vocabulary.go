package scenario

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Phase says when a scenario runs. A scenario takes the latest phase of any of its steps,
// and a phase ends before the next begins.
type Phase int

// The phases.
const (
	// Shared scenarios cannot harm each other, and use one connection.
	Shared Phase = iota
	// Isolated scenarios have a connection of their own.
	Isolated
	// Working scenarios run the server's own code, which may be slow enough to hold up others.
	Working
	// Changing scenarios alter what the server offers, so they follow all that rely on it.
	Changing
	// Passive scenarios read the traffic of all the others.
	Passive
)

// Definition binds a phrase to a godog step function. A phrase is literal text with the
// placeholders {string} (in double quotes), {int}, {json} and {text} (anything, or nothing).
type Definition struct {
	Phrase string
	Phase  Phase
	Func   any

	literal string // the phrase up to its first placeholder
}

// Vocabulary is a set of definitions.
type Vocabulary []Definition

// Add defines a phrase.
func (v *Vocabulary) Add(phase Phase, phrase string, stepFunc any) {
	literal, _, _ := strings.Cut(phrase, "{")
	*v = append(*v, Definition{Phrase: phrase, Phase: phase, Func: stepFunc, literal: literal})
}

// Find returns the definition of a step. Where several match, the longest phrase wins.
func (v Vocabulary) Find(text string) (found Definition, ok bool) {
	for i := range v {
		if d := &v[i]; len(d.Phrase) > len(found.Phrase) && strings.HasPrefix(text, d.literal) && (d.Phrase == text || d.literal != d.Phrase && d.pattern().MatchString(text)) {
			found, ok = *d, true
		}
	}
	return found, ok
}

// longestFirst orders definitions so that godog, which takes the first match, agrees with Find.
func (v Vocabulary) longestFirst() Vocabulary {
	slices.SortStableFunc(v, func(a, b Definition) int { return len(b.Phrase) - len(a.Phrase) })
	return v
}

var (
	patterns     sync.Map // phrase → *regexp.Regexp, because godog would compile a string for every scenario
	placeholders = strings.NewReplacer(`\{string\}`, `"([^"]*)"`, `\{int\}`, `(-?\d+)`, `\{json\}`, `(.+)`, `\{text\}`, `(.*)`)
)

func (d Definition) pattern() *regexp.Regexp {
	pattern, ok := patterns.Load(d.Phrase)
	if !ok {
		// A step is one line. A plain ^ would have regexp build a second matcher, of twice the size.
		pattern = regexp.MustCompile("(?m:^)" + placeholders.Replace(regexp.QuoteMeta(d.Phrase)) + "$")
		patterns.Store(d.Phrase, pattern)
	}
	return pattern.(*regexp.Regexp)
}
