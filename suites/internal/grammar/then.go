package grammar

import (
	"fmt"
	"strings"

	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// negations map each way to say "not" to the verb that a predicate starts with.
var negations = [][2]string{
	{"is not ", "is "}, {"has no ", "has "}, {"has no ", "has the "}, {"does not have ", "has "},
	{"does not match ", "matches "}, {"does not contain ", "contains "}, {"does not fit ", "fits "},
}

// predicate reads one predicate, or its opposite.
func (p *parser) predicate() (Test, bool) {
	start := p.rest
	for _, negation := range negations {
		if rest, negated := strings.CutPrefix(start, negation[0]); negated {
			p.rest = negation[1] + rest
			if term, args, ok := p.predicates.read(p); ok {
				return Not(p.build(term, args), term.Looks), true
			}
		}
	}
	p.rest = start
	term, args, ok := p.predicates.expect(p)
	if !ok {
		return Test{}, false
	}
	return p.build(term, args), true
}

func (p *parser) build(term Predicate, args []Arg) Test {
	if p.has&term.Looks == 0 {
		p.refuse(fmt.Errorf("%q is said of %s, and the step is about something else", term.Phrase, term.Looks.holders()))
	}
	if term.Looks == HTTP {
		p.written.Need(judge.OnHTTP)
	}
	test, err := term.Build(args)
	p.refuse(err)
	return test
}

// series reads parts with a separator between them.
func (p *parser) series(separator string, part func() (Test, bool)) (tests []Test, ok bool) {
	for tests == nil || p.accept(separator) {
		test, ok := part()
		if !ok {
			return nil, false
		}
		tests = append(tests, test)
	}
	return tests, true
}

// condition reads predicates that are joined by "and", and alternatives that are joined by ", or".
func (p *parser) condition() (Test, bool) {
	alternatives, ok := p.series(", or ", func() (Test, bool) {
		parts, ok := p.series(" and ", p.predicate)
		return allOf(parts), ok
	})
	return anyOf(alternatives), ok
}

// valueCondition reads a path, and a predicate for the value there.
func (p *parser) valueCondition() (Test, bool) {
	args, ok := p.phrase([]string{"", " ", ""}, []string{"{path}", "{predicate}"})
	return Test{Holds: func(item Item) bool { return args[1].Test.Holds(item.At(args[0].Paths[0])) }}, ok
}

// Selector is a subject with its arguments read, and with the conditions that narrow it.
type Selector struct {
	Subject
	args []Arg
	// Written is the subject and its conditions, as they stand in the step.
	Written string
	filters []Test
}

func (p *parser) subject() (s Selector, ok bool) {
	start := p.rest
	s.Subject, s.args, ok = p.subjects.expect(p)
	s.Written, p.has = start[:len(start)-len(p.rest)], s.Has
	return s, ok
}

func (p *parser) selector() (s Selector, ok bool) {
	start := p.rest
	s, ok = p.subject()
	if ok && p.accept(" that ") {
		s.filters, ok = p.series(" and ", p.predicate)
	} else if ok && p.accept(" where ") {
		s.filters, ok = p.series(" and ", p.valueCondition)
	}
	s.Written = start[:len(start)-len(p.rest)]
	return s, ok
}

// All returns the items of the subject, whether or not they meet the conditions.
func (s Selector) All(c *judge.Case) (Selection, error) {
	selection, err := s.Select(c, s.args)
	if err != nil {
		return Selection{}, err
	}
	items := selection.Items
	selection.Items = func(yield func(Item) bool) {
		for item := range items {
			if item.Case = c; !yield(item) {
				return
			}
		}
	}
	return selection, nil
}

// Admits reports whether an item meets the conditions.
func (s Selector) Admits(item Item) bool { return allOf(s.filters).Holds(item) }

// Quantifier says how many items have to pass.
type Quantifier int

// The quantifiers.
const (
	Every Quantifier = iota
	No
	Some
)

// Then reads the text behind a quantifier: a subject, a condition, and any exception.
func (l *Language) Then(w *scenario.Written, quantifier Quantifier, text string) (func(*judge.Case) error, error) {
	p := l.newParser(w, text)
	selector, ok := p.selector()
	if !ok || !p.accept(" ") {
		return nil, p.finish(false)
	}
	a := assertion{quantifier: quantifier, selector: selector}
	if a.test, ok = p.condition(); ok && p.accept(", unless it ") {
		a.exception = p.rest
		a.unless, ok = p.condition()
	}
	if quantifier == No {
		a.test = Not(a.test, 0)
	}
	return a.run, p.finish(ok)
}

// ValueAt reads a path and a condition, and returns the check of that value in an item.
func (l *Language) ValueAt(w *scenario.Written, text string) (func(Item) error, error) {
	p := l.newParser(w, text)
	var at Arg
	var test Test
	ok := p.path(&at) && p.accept(" ")
	if p.has = JSON; ok {
		test, ok = p.condition()
	}
	return func(root Item) error {
		value := root.At(at.Paths[0])
		if !at.Paths[0].Singular() {
			value.Written = at.Text
		}
		return Check(value, test)
	}, p.finish(ok)
}
