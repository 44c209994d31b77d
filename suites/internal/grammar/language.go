package grammar

import (
	"maps"
	"slices"

	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Language is the terms of all topics.
type Language struct {
	all        Topic
	requests   table[Request]
	variations table[Variation]
	subjects   table[Subject]
	predicates table[Predicate]
}

// Add takes in topics. A topic's steps may refer to the language before it is whole.
func (l *Language) Add(topics ...Topic) {
	extensions := map[string]func(*judge.Case) (bool, error){}
	maps.Copy(extensions, l.all.Extensions)
	for _, t := range topics {
		maps.Copy(extensions, t.Extensions)
		l.all = Topic{
			append(l.all.Steps, t.Steps...), append(l.all.Requests, t.Requests...), append(l.all.Variations, t.Variations...),
			append(l.all.Subjects, t.Subjects...), append(l.all.Predicates, t.Predicates...), extensions,
		}
	}
	l.requests, l.variations = newTable(l.all.Requests), newTable(l.all.Variations)
	l.subjects, l.predicates = newTable(l.all.Subjects), newTable(l.all.Predicates)
}

// Steps returns the steps of all topics.
func (l *Language) Steps() []judge.Step { return slices.Clone(l.all.Steps) }

// IsUsed reports whether the server uses an extension.
func (l *Language) IsUsed(c *judge.Case, extension string) (bool, error) {
	if isUsed := l.all.Extensions[extension]; isUsed != nil {
		return isUsed(c)
	}
	return c.Capabilities().Has("extensions", extension), c.Unusable()
}

// Entry is a line of the glossary.
type Entry struct{ Section, Phrase, Help string }

// Glossary returns all that users may write.
func (l *Language) Glossary() (entries []Entry) {
	for _, section := range []struct {
		kind scenario.Kind
		name string
	}{{scenario.Precondition, "Preconditions"}, {scenario.Action, "Actions"}, {scenario.Check, "Checks"}} {
		for _, step := range l.all.Steps {
			if step.Kind == section.kind && step.Help != "" {
				entries = append(entries, Entry{section.name, step.Phrase, step.Help})
			}
		}
	}
	return slices.Concat(entries, entriesOf("Requests", l.all.Requests), entriesOf("Variations", l.all.Variations), entriesOf("Variations", []Term{forEach}),
		entriesOf("Subjects", l.all.Subjects), entriesOf("Predicates", l.all.Predicates))
}

func entriesOf[T interface{ term() Term }](section string, terms []T) (entries []Entry) {
	for _, t := range terms {
		entries = append(entries, Entry{section, t.term().Phrase, t.term().Help})
	}
	return entries
}
