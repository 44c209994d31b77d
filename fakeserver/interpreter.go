package fakeserver

import (
	"slices"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
)

// interpreter follows a script that has been checked, for one server.
type interpreter struct {
	offered   *server.Content
	reactions []reaction
	changes   map[*Change]*server.Content // what each Change step adds
	states    stateKeeper
}

// furnish gives s the script's content, and the capabilities for all that the script may add or reacts to.
func (p *interpreter) furnish(s *server.Server) {
	s.Offer(p.offered)
	for _, added := range p.changes {
		s.Declare(added)
	}
	for i := range p.reactions {
		s.DeclareMethod(p.reactions[i].When.Method)
	}
}

// Respond deals with a call by the script, and by unscripted where that gives no answer.
func (p *interpreter) Respond(s *server.Server, c server.Call, unscripted server.Method) {
	r := &run{Call: c, server: s, script: p, unscripted: unscripted}
	resumed, err := r.restore()
	if err != nil {
		c.Fail(err)
		return
	}
	if !resumed {
		r.Reaction = noReaction
		if len(r.Given) > 0 {
			r.Reaction = p.reactionTo(c, r.Given)
		}
		if r.Reaction != noReaction {
			r.Answers, r.Given = r.Given, nil
		} else {
			r.Reaction = p.reactionTo(c, nil)
		}
	}
	if r.Reaction == noReaction {
		r.proceed()
		r.conclude()
		return
	}
	steps := p.reactions[r.Reaction].Steps
	follow := func() {
		r.perform(steps)
		r.conclude()
	}
	// A notification is dealt with before the next message is read, which may be what these await.
	if c.IsClientNotification() && slices.ContainsFunc(steps, Step.awaitsClient) {
		go follow()
	} else {
		follow()
	}
}

// RunTask follows the steps of a tool that runs as a task.
func (p *interpreter) RunTask(s *server.Server, c server.Call, work server.Method) {
	r := &run{Call: c, server: s, script: p, unscripted: work}
	r.conclude()
}

// HandshakeWaits reports whether a reaction to initialize waits on the client.
func (p *interpreter) HandshakeWaits() bool {
	for i := range p.reactions {
		if r := &p.reactions[i]; r.When.Method == protocol.MethodInitialize && slices.ContainsFunc(r.Steps, Step.awaitsClient) {
			return true
		}
	}
	return false
}
