// Package grammar puts steps together from terms. A When is a request and its variations.
// A Then is a quantifier, a subject and a predicate. The terms come from the topics.
package grammar

import (
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Topic is what one package adds to the language.
type Topic struct {
	Steps      []judge.Step
	Requests   []Request
	Variations []Variation
	Subjects   []Subject
	Predicates []Predicate
	// Extensions say by id whether a server uses one. Without such a function, it does if it declares it.
	// For a passive scenario the function may only read the traffic.
	Extensions map[string]func(*judge.Case) (bool, error)
}

// Term is a part of a step. Users may write it, so it has help.
type Term struct {
	// Phrase is literal text with placeholders, each of which fills an [Arg].
	Phrase, Help string
	scenario.Traits
}

func (t Term) term() Term { return t }

// Arg is what stands for a placeholder.
type Arg struct {
	// Written is the argument as it stands in the step.
	Written string
	// Text is for {string}, and for {text}, which takes the rest of the step.
	Text string
	// Words is for lists, such as {strings}: "a", "b" or "c"; {statuses}: 404 or 2xx; {types}: a string or an integer.
	Words []string
	// Ints is for {int} and {ints}.
	Ints []int
	// JSON is for {json}, and Values for that and {values}.
	JSON   jsontext.Value
	Values []any
	// Paths is for {path} and {paths}.
	Paths []jsonmatch.Path
	// Pattern is for {regexp}.
	Pattern *regexp.Regexp
	// Test is for {predicate}, and Selector for {subject}.
	Test     Test
	Selector Selector
}

// Request is what may follow "the client sends".
type Request struct {
	Term
	// TakesEach is set if "for each …" may follow.
	TakesEach bool
	// Send sends it, and gives the replies to the steps that follow.
	Send func(*judge.Case, Sending) error
}

// Sending is the rest of a step that sends something.
type Sending struct {
	Args []Arg
	// Vary applies the variations.
	Vary func(*probe.Request)
	// Each is what follows "for each", or nil. VaryWith is Vary with more variables, such as "tool".
	Each     *Selector
	VaryWith func(jsonmatch.Variables, *probe.Request) error
}

// Variation changes a request.
type Variation struct {
	Term
	// Legal variations leave the request ordinary. The others make it a negative probe.
	Legal bool
	Build func([]Arg) (func(*probe.Request), error)
}

// Aspect is a side of an item that a predicate may look at.
type Aspect int

// The aspects.
const (
	// JSON is the item's value.
	JSON Aspect = 1 << iota
	// Message is the item as a message of the server, or as the lack of one.
	Message
	// HTTP is the status, the headers and the body that it came with.
	HTTP
	// Frame is a line of stdout or an event, which is the item's evidence.
	Frame
	// Exchange is an HTTP reply that has ended, which is the item's evidence.
	Exchange
)

// holders names the items that have the aspect.
func (a Aspect) holders() string {
	switch a {
	case JSON:
		return "a JSON value"
	case Frame:
		return "a line on stdout or an event"
	case Exchange:
		return "a reply stream or an HTTP reply to a request"
	}
	return "a reply or a message"
}

// Subject is what a Then is about.
type Subject struct {
	Term
	Has Aspect
	// Variable is the name by which "for each" knows an item, if it can go through these.
	Variable string
	Select   func(*judge.Case, []Arg) (Selection, error)
}

// Predicate is what an item has to be, or to have.
type Predicate struct {
	Term
	Looks Aspect
	Build func([]Arg) (Test, error)
}
