package fakeserver

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// reaction is a Reaction, and what has become of it.
type reaction struct {
	Reaction
	matched atomic.Int64
	used    atomic.Bool
}

// noReaction stands for the steps of the tool or prompt itself, where a reaction's index goes.
const noReaction = -1

// UnusedReactions returns the reactions of the script that have never run.
func (s *Server) UnusedReactions() []Reaction {
	var unused []Reaction
	for i := range s.reactions {
		if r := &s.reactions[i]; !r.used.Load() {
			unused = append(unused, r.Reaction)
		}
	}
	return unused
}

// CheckReactionsUsed returns nil if every reaction has run, and else an error that names the others.
func (s *Server) CheckReactionsUsed() error {
	var unused []error
	for i := range s.reactions {
		if r := &s.reactions[i]; !r.used.Load() {
			unused = append(unused, fmt.Errorf("fakeserver: reactions[%d] never ran: %s", i, encode(r.When)))
		}
	}
	return errors.Join(unused...)
}

// reactionTo picks among the reactions to answers if there are any answers, and else among the
// others. Each one that matches counts the call, even if an earlier one is picked.
func (s *Server) reactionTo(c call, answers members) int {
	picked := noReaction
	for i := range s.reactions {
		r := &s.reactions[i]
		if !r.When.holds(c, answers) {
			continue
		}
		if n := r.matched.Add(1); picked == noReaction && (r.When.Nth == 0 || int64(r.When.Nth) == n) {
			picked = i
			r.used.Store(true)
		}
	}
	return picked
}

func (m Match) holds(c call, answers members) bool {
	return m.Method == c.Method && (len(m.Answers) > 0) == (len(answers) > 0) &&
		(m.Name == "" || m.Name == c.subject()) &&
		matches(m.Params, c.Params) && matches(m.Arguments, member(c.Params, "arguments")) &&
		matches(m.Capabilities, c.clientCapabilities()) && matches(m.Answers, encode(answers))
}

// subject is the name or URI that a request is about.
func (c call) subject() string {
	about := c.Params
	if c.Method == protocol.MethodComplete {
		about = member(about, "ref")
	}
	name, uri := asText(member(about, "name")), asText(member(about, "uri"))
	if c.Method == protocol.MethodReadResource {
		return uri
	}
	return cmp.Or(name, uri)
}

func matches(pattern, object jsontext.Value) bool {
	if len(pattern) == 0 {
		return true
	}
	var want, got map[string]any
	_ = protocol.Unmarshal(pattern, &want) // New has checked it
	_ = protocol.Unmarshal(object, &got)   // what is not an object has no members
	return covers(got, want)
}

func covers(got, want any) bool {
	switch want := want.(type) {
	case object:
		got, ok := got.(object)
		for name, value := range want {
			ok = ok && covers(got[name], value)
		}
		return ok
	case []any:
		got, ok := got.([]any)
		return ok && slices.EqualFunc(got, want, covers)
	default:
		return got == want
	}
}
