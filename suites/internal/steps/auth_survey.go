package steps

import (
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

var errOpen = scenario.Skip("the server asks for no credentials")

// door is a request that a server may want credentials for.
type door struct {
	request probe.Request
	// inside sends it on a connection that the user's credentials have opened.
	inside bool
}

// protection is how the server treats strangers.
type protection struct {
	// answers are the replies to requests with no token.
	answers []namedReply
	// guarded are those of the requests that were refused.
	guarded []door
	// refusal is the first 401: to no token if there is one, or else to a made-up one.
	refusal probe.Reply
	// badRefusal is the first 401 to a made-up token.
	badRefusal probe.Reply
	// oauth tells the specification's authorization, which is optional, from a scheme of the server's own.
	oauth bool
}

func (p protection) isOpen() bool { return len(p.guarded) == 0 && p.refusal.Status == 0 }

// entrance is the first request of a conversation.
func (w *World) entrance() door {
	switch {
	case w.Server.Transport == features.SSE:
		return door{request: probe.Request{Verb: http.MethodGet}}
	case w.Revision.Modern():
		return door{request: probe.Request{Method: protocol.MethodDiscover}}
	}
	return door{request: probe.Request{Method: protocol.MethodInitialize}}
}

// innerDoors are harmless requests that come after the entrance.
func (w *World) innerDoors() (doors []door) {
	if w.LockedOut {
		if w.Server.Transport == features.SSE {
			doors = append(doors, door{probe.Request{Method: protocol.MethodInitialize}, true})
		}
		return doors
	}
	for _, method := range w.declaredLists() {
		doors = append(doors, door{probe.Request{Method: method}, true})
	}
	if w.MayCall != nil && w.capabilities().Declares("tools") {
		call := probe.Request{Method: protocol.MethodCallTool, Params: tree.Object{"name": "mcp-conform-unknown", "arguments": tree.Object{}}}
		doors = append(doors, door{call, true})
	}
	return doors
}

// knock sends each request as a stranger. With an error, it returns the replies to those before it.
func (w *World) knock(doors []door, as probe.Credentials) (replies []namedReply, err error) {
	outside := w.Server.NewClient(w.ctx, w.Revision)
	defer outside.Close()
	var inside *probe.Client
	if !w.hasKeys() && !slices.ContainsFunc(doors, func(d door) bool { return d.request.Verb != "" }) {
		inside, _ = w.sharedClient(w.ctx) // it is a stranger's already, which saves a handshake
	}
	var knocking sync.WaitGroup
	replies = make([]namedReply, len(doors))
	for i, d := range doors {
		client := outside
		if d.inside {
			if inside == nil {
				if inside, err = w.getInside(); err != nil {
					knocking.Wait()
					return replies[:i], err
				}
				defer inside.Close()
			}
			client = inside
		}
		if d.request.Method == protocol.MethodInitialize {
			d.request = client.Initialize()
		}
		knocking.Go(func() {
			replies[i] = namedReply{name: d.request.Verb + d.request.Method, Reply: client.DoWith(w.ctx, d.request, as)}
		})
		if d.request.Verb != "" {
			knocking.Wait() // a DELETE may end the session for those that follow
		}
	}
	knocking.Wait()
	return replies, nil
}

// hasKeys is false where the run itself came in as a stranger.
func (w *World) hasKeys() bool { return len(w.Server.Header) > 0 || w.LockedOut }

func (w *World) getInside() (*probe.Client, error) {
	if w.LockedOut {
		return w.Server.Dial(w.ctx, w.Revision) // an event stream may be open to everyone
	}
	return w.connect(w.ctx, tree.Object{})
}

// knockOnce shares the replies among scenarios, so that the server sees few failed logins.
func (w *World) knockOnce(name string, doors []door, as probe.Credentials) ([]namedReply, error) {
	return once(w.Exam, fmt.Sprint("knock ", name, as), func() ([]namedReply, error) { return w.knock(doors, as) })
}

func (w *World) protection() (protection, error) { return once(w.Exam, "protection", w.survey) }

func (w *World) survey() (p protection, err error) {
	if !w.LockedOut && w.unusable() != nil {
		return p, scenario.Skip("the server refuses the opening request, and not for its credentials")
	}
	var doors []door
	if w.hasKeys() {
		doors = []door{w.entrance()}
		p.answers, _ = w.knockOnce("entrance", doors, probe.NoToken) // only getting inside can fail
	}
	// A server that takes no second connection is judged by its entrance.
	inner, _ := w.knock(w.innerDoors(), probe.NoToken)
	doors, p.answers = append(doors, w.innerDoors()...), append(p.answers, inner...)
	for i, reply := range p.answers {
		// The user's credentials got through the entrance, so there any refusal is for lack of them.
		if isUnauthorized(reply.Reply) || reply.Status == http.StatusForbidden && hasBearerChallenge(reply) ||
			!doors[i].inside && !w.LockedOut && !served(reply.Reply) && !isOutage(reply.Reply) {
			p.guarded = append(p.guarded, doors[i])
		}
	}

	var bad []namedReply
	if len(p.guarded) > 0 {
		bad, err = w.knockOnce("guarded", p.guarded, probe.BadToken)
	} else if w.Server.HasBearerToken() {
		bad, err = w.knockOnce("entrance", []door{w.entrance()}, probe.BadToken)
	}
	all := slices.Concat(p.answers, bad)
	p.refusal, p.badRefusal = firstUnauthorized(all), firstUnauthorized(bad)
	if err == nil && !p.isOpen() {
		takesAnyToken := len(p.guarded) > 0 && isUnauthorized(p.refusal) && served(bad[0].Reply)
		p.oauth = takesAnyToken || slices.ContainsFunc(all, hasBearerChallenge) || w.publishesOAuthMetadata()
	}
	return p, err
}

func firstUnauthorized(replies []namedReply) probe.Reply {
	for _, reply := range replies {
		if isUnauthorized(reply.Reply) {
			return reply.Reply
		}
	}
	return probe.Reply{}
}

func hasBearerChallenge(reply namedReply) bool {
	_, found := oauthmeta.BearerChallenge(reply.Header)
	return found
}

// isOutage reports whether a reply says nothing about what the server would do.
func isOutage(reply probe.Reply) bool {
	return reply.Status == 0 || reply.Status == http.StatusTooManyRequests ||
		reply.Status >= http.StatusBadGateway && reply.Status <= http.StatusGatewayTimeout
}

// publishesOAuthMetadata does not count a document that may be about a neighbour on the same host.
func (w *World) publishesOAuthMetadata() bool {
	if w.Revision < protocol.Rev20250618 && w.Server.HasBearerToken() && w.issuerAtOrigin().body != nil {
		return true
	}
	found := w.findResourceMetadata("")
	return w.coversEndpoint(found.body) || found.body.Has("resource") && found.address != w.rootMetadataURL()
}
