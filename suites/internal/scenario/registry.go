package scenario

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
)

// ErrUndefined is what a Bind returns for text that only starts like its phrase.
var ErrUndefined = errors.New("undefined step")

// UndefinedError is ErrUndefined from a Bind that knows what was most likely meant.
type UndefinedError struct {
	// Rest is the text from where it could not be read.
	Rest, Nearest string
}

func (UndefinedError) Error() string { return ErrUndefined.Error() }

// Unwrap returns ErrUndefined.
func (UndefinedError) Unwrap() error { return ErrUndefined }

// Registry is a set of steps. It is safe for concurrent use.
type Registry[S any] struct{ entries []*entry[S] }

type entry[S any] struct {
	Definition[S]
	literals []string // what lies around the placeholders
	literal  int      // how long those are together
	// pattern is compiled once, because godog would compile a string for every scenario.
	pattern func() *regexp.Regexp
}

var (
	placeholder = regexp.MustCompile(`\{[a-z]+\}`)
	// A {json} has to start like JSON, so that other words make an undefined step.
	placeholderPatterns = map[string]string{
		"{string}": `"([^"]*)"`, "{int}": `(-?\d+)`, "{text}": `(.*)`,
		"{json}": `([{\["'].*|-?\d\S*|true|false|null|\$\{.*)`,
	}
)

// NewRegistry returns a registry. Where several steps match a text, the one with the most
// literal text wins, and then the first.
func NewRegistry[S any](definitions ...Definition[S]) *Registry[S] {
	r := new(Registry[S])
	for _, d := range definitions {
		literals := placeholder.Split(d.Phrase, -1)
		r.entries = append(r.entries, &entry[S]{d, literals, len(strings.Join(literals, "")), sync.OnceValue(func() *regexp.Regexp {
			parts := []string{regexp.QuoteMeta(literals[0])}
			for i, name := range placeholder.FindAllString(d.Phrase, -1) {
				parts = append(parts, cmp.Or(placeholderPatterns[name], `(.+)`), regexp.QuoteMeta(literals[i+1]))
			}
			// A step is one line. A plain ^ would have regexp build a second matcher, of twice the size.
			return regexp.MustCompile("(?m:^)" + strings.Join(parts, "") + "$")
		})})
	}
	slices.SortStableFunc(r.entries, func(a, b *entry[S]) int { return b.literal - a.literal })
	return r
}

// match spares most steps the pattern, which is slow.
func (e *entry[S]) match(text string) []string {
	if !strings.HasPrefix(text, e.literals[0]) || slices.ContainsFunc(e.literals, func(literal string) bool { return !strings.Contains(text, literal) }) {
		return nil
	}
	return e.pattern().FindStringSubmatch(text)
}

// bound is a step with its arguments read.
type bound[S any] struct {
	*entry[S]
	written *Written
	run     func(S) error
}

// ErrBlock is the mistake of a table or a doc string that is missing, or out of place.
var ErrBlock = errors.New("a table or a doc string goes under each step that ends in a colon, and under no other")

func (r *Registry[S]) bind(step features.Step, variables jsonmatch.Variables) (bound[S], error) {
	var nearMiss UndefinedError
	for _, e := range r.entries {
		match := e.match(step.Text)
		if match == nil {
			continue
		}
		if hasBlock := step.DocString != "" || step.Table != nil; !e.AnyBlock && hasBlock != strings.HasSuffix(e.Phrase, ":") {
			return bound[S]{}, ErrBlock
		}
		w := &Written{Step: step, Args: match[1:], Variables: variables}
		w.Include(e.Phrase, e.Traits)
		run, err := e.Bind(w)
		if err = cmp.Or(w.mistake, err); !errors.Is(err, ErrUndefined) {
			return bound[S]{e, w, run}, err
		}
		if miss, ok := errors.AsType[UndefinedError](err); ok && nearMiss.Nearest == "" {
			nearMiss = miss
		}
	}
	return bound[S]{}, nearMiss
}

// Defines reports whether text is a step, be its arguments wrong.
func (r *Registry[S]) Defines(text string) bool {
	_, err := r.bind(features.Step{Text: text}, nil)
	return !errors.Is(err, ErrUndefined)
}
