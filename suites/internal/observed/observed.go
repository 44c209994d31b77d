// Package observed picks from a revision's finished traffic what several passive rules look at.
package observed

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// Traffic is the finished traffic of one revision.
type Traffic struct {
	*traffic.View
	revision protocol.Revision
	// Results returns every result of ordinary traffic, checked once for all the rules that ask.
	Results func() []Shaped
	// Initiatives does the same for the requests and notifications that the revision defines.
	Initiatives  func() []Shaped
	discovered   func() tree.Object
	tokenHolders func() map[token][]*traffic.Call
}

// New returns the traffic in view.
func New(view *traffic.View, revision protocol.Revision) *Traffic {
	t := &Traffic{View: view, revision: revision}
	t.Results, t.Initiatives = sync.OnceValue(t.shapedResults), sync.OnceValue(t.shapedInitiatives)
	t.tokenHolders = sync.OnceValue(t.findTokenHolders)
	t.discovered = sync.OnceValue(func() tree.Object {
		for _, exchange := range t.Exchanges {
			if exchange.Session.Capabilities != nil {
				return exchange.Session.Capabilities
			}
		}
		return nil
	})
	return t
}

// Ordinary returns the messages that no negative probe has provoked, and the refusals.
func (t *Traffic) Ordinary() (messages []*traffic.Message) {
	for _, m := range t.Messages {
		// What answers a notification is wrong as a whole, and one rule says so.
		if !m.Excused() && (m.Answers == nil || m.Answers.IsRequest()) || IsRefusal(m) {
			messages = append(messages, m)
		}
	}
	return messages
}

// Initiated returns the server's requests and notifications, or those with one of the methods.
// Whatever the client was doing when they came, they are the server's own idea.
func (t *Traffic) Initiated(methods ...string) (messages []*traffic.Message) {
	for _, m := range t.Messages {
		replayed := m.Frame.Exchange != nil && m.Frame.Exchange.Resumes != nil && m.Frame.Exchange.Negative()
		if _, named := m.Body.LookupText("method"); named && !m.IsResponse() && !replayed && (methods == nil || slices.Contains(methods, m.Method)) {
			messages = append(messages, m)
		}
	}
	return messages
}

// Errors returns the errors of ordinary traffic. Those may come with an HTTP error
// status too, and the error for a version of 2026-07-28 is judged wherever it occurs.
func (t *Traffic) Errors() (errs []*traffic.Message) {
	for _, m := range t.Messages {
		if !m.IsError() || m.Answers == nil || !m.Answers.IsRequest() {
			continue
		}
		status := m.Answers.Exchange.Status
		refused := (status == http.StatusBadRequest || status == http.StatusNotFound) && !m.Answers.Exchange.Negative() && IsRefusal(m)
		if !m.Excused() || refused || t.revision.Modern() && m.ErrorCode() == protocol.CodeUnsupportedVersion {
			errs = append(errs, m)
		}
	}
	return errs
}

// Successes returns the final results of a method that do not say isError.
func (t *Traffic) Successes(method string) (messages []*traffic.Message) {
	for _, result := range t.Results() {
		if result.Answers.Method == method && (probe.Reply{Response: result.Message}).IsSuccess() && !IsTaskHandle(result.Message) {
			messages = append(messages, result.Message)
		}
	}
	return messages
}

// DeclaredIn returns the server's capabilities as a session knows them. A stateless
// client need not have asked, so there any discovery counts.
func (t *Traffic) DeclaredIn(session *traffic.Session) tree.Object {
	if session.Capabilities != nil || !t.revision.Modern() {
		return session.Capabilities
	}
	return t.discovered()
}

// DeclaredBy returns the client's capabilities, from the handshake or from the request.
func (t *Traffic) DeclaredBy(call *traffic.Call) tree.Object {
	if t.revision.Modern() {
		return call.Params().Object("_meta", protocol.MetaClientCapabilities)
	}
	return call.Exchange.Session.ClientCapabilities
}

// MethodOf returns the method of a message, or of the request that it answers.
func MethodOf(m *traffic.Message) string {
	if m.Answers != nil {
		return m.Answers.Method
	}
	return m.Method
}

// CrossStreamSkew is how much later than another a message may arrive, on a different
// HTTP stream, and still have been sent first.
const CrossStreamSkew = 250 * time.Millisecond

// SentAfter reports whether the server has sent m later than earlier, and m has not merely been read later.
func SentAfter(m, earlier *traffic.Message) bool {
	a, b := earlier.Frame, m.Frame
	return a.Seq < b.Seq && (a.Exchange == b.Exchange || b.At-a.At > CrossStreamSkew)
}
