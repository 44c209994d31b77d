package fakeserver

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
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

// CheckReactionsUsed returns nil if every reaction has run, and else an error that names the others.
func (s *Server) CheckReactionsUsed() error {
	var unused []error
	for i := range s.script.reactions {
		if r := &s.script.reactions[i]; !r.used.Load() {
			unused = append(unused, fmt.Errorf("fakeserver: reactions[%d] never ran: %s", i, wire.Encode(r.When)))
		}
	}
	return errors.Join(unused...)
}

// reactionTo picks among the reactions to answers if there are any answers, and else among the
// others. Each one that matches counts the call, even if an earlier one is picked.
func (p *interpreter) reactionTo(c server.Call, answers members) int {
	picked := noReaction
	for i := range p.reactions {
		r := &p.reactions[i]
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

func (m Match) holds(c server.Call, answers members) bool {
	return m.Method == c.Method && (len(m.Answers) > 0) == (len(answers) > 0) &&
		(m.Name == "" || m.Name == c.Subject()) &&
		matches(m.Params, c.Params) && matches(m.Arguments, jsonmatch.Lookup(c.Params, "arguments")) &&
		matches(m.Capabilities, c.ClientCapabilities()) && matches(m.Answers, wire.Encode(answers))
}

func matches(pattern, value jsontext.Value) bool {
	if len(pattern) == 0 {
		return true
	}
	// Numbers are read as floats, so that 0.1 matches a client that writes it with 17 digits.
	var want, got object
	_ = protocol.Unmarshal(pattern, &want) // New has checked it
	_ = protocol.Unmarshal(value, &got)    // what is not an object has no members
	return jsonmatch.Matches(got, want)
}
