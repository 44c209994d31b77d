package auth

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func protectionSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "the server uses OAuth", Kind: scenario.Check, Traits: isolated, Bind: do(inquiry.usesOAuth),
			Help: "It wants a token, and names OAuth metadata or a scope in its challenge, publishes such metadata, or takes any token.",
		},
		{
			Phrase: "the run has a bearer token, and the metadata at a well-known URL calls this server protected",
			Kind:   scenario.Precondition, Traits: isolated, Bind: do(inquiry.claimsProtection),
		},
		{Phrase: "some request that may need credentials is refused with no token", Traits: isolated, Bind: do(inquiry.refusesSome)},
	}
}

var errOpen = scenario.Skip("the server asks for no credentials")

// protection is how the server treats unauthenticated requests.
type protection struct {
	// withoutToken are the replies to the requests that may need credentials.
	withoutToken []conns.Reply
	// withBadToken are the replies to those that were refused, sent again with a made-up token.
	withBadToken []conns.Reply
	// guarded are those of the requests that were refused.
	guarded []attempt
	// refusal is the first 401: to no token if there is one, or else to a made-up one.
	refusal probe.Reply
	// badRefusal is the first 401 to a made-up token.
	badRefusal probe.Reply
	// oauth tells the specification's authorization, which is optional, from a scheme of the server's own.
	oauth bool
}

func (p protection) isOpen() bool { return len(p.guarded) == 0 && p.refusal.Status == 0 }

func (q inquiry) protection() (protection, error) { return q.known.protection.Get(q.survey) }

func (q inquiry) survey() (p protection, err error) {
	if !q.LockedOut && q.Unusable() != nil {
		return p, scenario.Skip("the server refuses the opening request, and not for its credentials")
	}
	var attempts []attempt
	if q.hasCredentials() {
		attempts, p.withoutToken = []attempt{q.openingRequest()}, []conns.Reply{q.openWith(probe.NoToken)}
	}
	// A server that takes no second connection is judged by its opening request.
	later, _ := q.send(q.laterRequests(), presenting(probe.NoToken))
	attempts, p.withoutToken = append(attempts, q.laterRequests()...), append(p.withoutToken, later...)
	for i, reply := range p.withoutToken {
		// The opening request worked with the user's credentials, so any refusal of it is for lack of them.
		if isUnauthorized(reply.Reply) || reply.Status == http.StatusForbidden && hasBearerChallenge(reply) ||
			!attempts[i].inSession && !q.LockedOut && !reply.IsServed() && !isOutage(reply.Reply) {
			p.guarded = append(p.guarded, attempts[i])
		}
	}

	if len(p.guarded) > 0 {
		p.withBadToken, err = q.sendOnce(&q.known.guarded, p.guarded, probe.BadToken)
	} else if q.Server.HasBearerToken() {
		p.withBadToken = []conns.Reply{q.openWith(probe.BadToken)}
	}
	all := slices.Concat(p.withoutToken, p.withBadToken)
	p.refusal, p.badRefusal = firstUnauthorized(all), firstUnauthorized(p.withBadToken)
	if err == nil && !p.isOpen() {
		takesAnyToken := len(p.guarded) > 0 && isUnauthorized(p.refusal) && p.withBadToken[0].IsServed()
		p.oauth = takesAnyToken || slices.ContainsFunc(all, hasOAuthChallenge) || q.publishesOAuthMetadata(slices.ContainsFunc(all, hasBearerChallenge))
	}
	return p, err
}

// openingRequest is the first of a conversation.
func (q inquiry) openingRequest() attempt {
	switch {
	case q.Server.Transport == features.SSE:
		return attempt{Request: probe.Request{Verb: http.MethodGet}}
	case q.Revision.Modern():
		return attempt{Request: probe.Request{Method: protocol.MethodDiscover}}
	}
	return attempt{Request: probe.Request{Method: protocol.MethodInitialize}}
}

func (q inquiry) openWith(credentials probe.Credentials) conns.Reply {
	replies, _ := q.sendOnce(&q.known.opening, []attempt{q.openingRequest()}, credentials) // only opening a session can fail
	return replies[0]
}

// laterRequests are harmless ones that come after the opening request.
func (q inquiry) laterRequests() (attempts []attempt) {
	if q.LockedOut {
		if q.Server.Transport == features.SSE {
			attempts = append(attempts, attempt{probe.Request{Method: protocol.MethodInitialize}, true})
		}
		return attempts
	}
	for _, method := range q.Inventory().DeclaredLists() {
		attempts = append(attempts, attempt{probe.Request{Method: method}, true})
	}
	if q.Inventory().MayCall != nil && q.Capabilities().Declares("tools") {
		call := probe.Request{Method: protocol.MethodCallTool, Params: tree.Object{"name": "mcp-conform-unknown", "arguments": tree.Object{}}}
		attempts = append(attempts, attempt{call, true})
	}
	return attempts
}

func isUnauthorized(reply probe.Reply) bool { return reply.Status == http.StatusUnauthorized }

func firstUnauthorized(replies []conns.Reply) probe.Reply {
	for _, reply := range replies {
		if isUnauthorized(reply.Reply) {
			return reply.Reply
		}
	}
	return probe.Reply{}
}

// publishesOAuthMetadata does not count a document that may be about a neighbour on the same host,
// unless the server has asked for a bearer token.
func (q inquiry) publishesOAuthMetadata(asksForBearer bool) bool {
	found := q.wellKnownResource()
	if q.coversEndpoint(found.body) || found.body.Has("resource") && found.address != q.rootMetadataURL() || found.body != nil && asksForBearer {
		return true
	}
	return (asksForBearer || q.Revision < protocol.Rev20250618 && q.Server.HasBearerToken()) && q.issuerAtOrigin().body != nil
}

func (q inquiry) usesOAuth() error {
	if q.Server.Transport == features.Stdio {
		return errOpen
	}
	p, err := q.protection()
	switch {
	case err != nil:
		return err
	case p.isOpen():
		return errOpen
	}
	return scenario.Given(p.oauth, "the server shows no sign of OAuth: no metadata, and no challenge that names any or a scope")
}

func (q inquiry) claimsProtection() error {
	if !q.Server.HasBearerToken() {
		return cmp.Or(q.usesOAuth(), scenario.Skip("the run has no bearer token"))
	}
	found := q.wellKnownResource()
	q.Cite(found.reply)
	return scenario.Given(q.coversEndpoint(found.body), "no well-known metadata says that this server is protected")
}

func (q inquiry) refusesSome() error {
	p, err := q.protection()
	if err != nil || len(p.guarded) > 0 {
		return err
	}
	if err := firstOutage(p.withoutToken); err != nil {
		return err
	}
	q.Cite(p.withoutToken[0].Reply)
	var names []string
	for _, reply := range p.withoutToken {
		names = append(names, reply.Sent.Subject)
	}
	return scenario.Found(flaw.Accepted, "HTTP 401", "no token needed for "+strings.Join(names, ", "))
}
