package exercise

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// Offers reports whether a client's capabilities hold one such as "sampling.tools". Elicitation without a mode means forms.
func Offers(capabilities tree.Object, name string) bool {
	if name == "elicitation.form" && !capabilities.Declares("elicitation.url") {
		name = "elicitation"
	}
	return capabilities.Declares(name)
}

// capabilityFor returns what a client has to offer in order to get a request, or "".
func capabilityFor(request tree.Object) string {
	switch method, params := request.Text("method"), request.Object("params"); {
	case method == protocol.MethodListRoots:
		return "roots"
	case method == protocol.MethodCreateMessage && (params.Has("tools") || params.Has("toolChoice")):
		return "sampling.tools"
	case method == protocol.MethodCreateMessage:
		return "sampling"
	case method == protocol.MethodElicit && params.Text("mode") == "url":
		return "elicitation.url"
	case method == protocol.MethodElicit:
		return "elicitation.form"
	}
	return ""
}

// askingCall is a call that made the server ask for input, with the capabilities that the asking needed.
type askingCall struct {
	conns.Request
	needs []string
}

// needsOf returns the capabilities that a call has made use of. From 2026-07-28, it answers the call's rounds to find out.
func (e *Exercise) needsOf(conn *conns.Conn, call Call) (needs []string) {
	var requests []tree.Object
	if e.pool.Revision.Modern() {
		requests = answerRounds(conn, call.Sent.Request, call.Reply.Reply)
	} else {
		requests = e.requestsDuring(call.Reply.Reply)
	}
	for _, request := range requests {
		if capability := capabilityFor(request); capability != "" {
			needs = append(needs, capability)
		}
	}
	return needs
}

// answerRounds retries a request for as long as it asks for input, within a limit, and returns all that it asked for.
func answerRounds(conn *conns.Conn, request probe.Request, reply probe.Reply) (asked []tree.Object) {
	const maxRounds = 3
	for round := 0; round < maxRounds && reply.AsksForInput(); round++ {
		for _, input := range reply.Result().Object("inputRequests") {
			asked = append(asked, tree.AsObject(input))
		}
		reply, _ = conn.Ask(conn.Current().Retry(request, reply.Result())) // the passive rules judge it
	}
	if reply.Task != nil {
		for _, input := range reply.Task.Asked {
			asked = append(asked, tree.AsObject(input))
		}
	}
	return asked
}

// requestsDuring returns the server's requests that a call may have caused. Only one that comes in an HTTP reply says
// which call it belongs to: any other counts for each call that was still waiting when the client answered.
func (e *Exercise) requestsDuring(reply probe.Reply) (requests []tree.Object) {
	if reply.Response == nil {
		return nil
	}
	messages := e.pool.MessagesBeside(reply)
	e.pool.Server.Log.Inspect(func() {
		for _, m := range messages {
			if m.IsRequest() && mayBelongTo(m, reply) {
				requests = append(requests, m.Body)
			}
		}
	})
	return requests
}

func mayBelongTo(request *traffic.Message, reply probe.Reply) bool {
	if stream := request.Frame.Exchange; stream != nil && stream.Origin().Calls != nil {
		return stream.Origin() == reply.Exchange
	}
	return request.Reply != nil && reply.Exchange.Seq < request.Frame.Seq && request.Reply.Exchange.Seq < reply.Response.Frame.Seq
}

// narrowClients each offer a part of sampling or elicitation, and between them lack every part.
func narrowClients(revision protocol.Revision) []tree.Object {
	none := tree.Object{}
	clients := []tree.Object{{"sampling": none, "elicitation": tree.Object{"form": none}}, {"elicitation": tree.Object{"url": none}}}
	if revision.Modern() { // where another client costs no session
		clients = append(clients, tree.Object{"roots": none, "elicitation": none})
	}
	return clients
}

// callNarrowly calls each tool again from the clients that lack something which it asked for. The passive rules
// then see a server that checks a capability and not its parts.
func (e *Exercise) callNarrowly(ctx context.Context, asking []askingCall) {
	if e.pool.Revision < protocol.Rev20251125 {
		return // capabilities have no parts yet
	}
	for _, capabilities := range narrowClients(e.pool.Revision) {
		var requests []conns.Request
		lacksPart := false
		for _, call := range asking {
			lacking := slices.DeleteFunc(slices.Clone(call.needs), func(need string) bool { return Offers(capabilities, need) })
			for _, need := range lacking {
				whole, _, _ := strings.Cut(need, ".")
				lacksPart = lacksPart || capabilities.Declares(whole)
			}
			if len(lacking) > 0 {
				requests = append(requests, call.Request)
			}
		}
		switch {
		case requests == nil:
		case e.pool.Revision.Modern():
			e.callDeclaring(ctx, capabilities, requests)
		case lacksPart && !e.pool.OneSessionForAll():
			e.callInNewSession(ctx, capabilities, requests)
		}
	}
}

// callDeclaring sends the requests with capabilities in their _meta.
func (e *Exercise) callDeclaring(ctx context.Context, capabilities tree.Object, requests []conns.Request) {
	client, err := e.CapableClient(ctx) // it can answer any round
	if err != nil {
		return
	}
	conn := e.pool.Conn(ctx)
	conn.Use(client)
	capabilities = capabilities.With("extensions", client.Capabilities.Get("extensions")) // or a tool might not run as its task
	for i := range requests {
		requests[i].Params = requests[i].Params.With("_meta", tree.Object{protocol.MetaClientCapabilities: capabilities})
	}
	replies, _ := conn.AskEach(requests) // the passive rules judge them
	for _, reply := range replies {
		answerRounds(conn, reply.Sent.Request, reply.Reply)
	}
}

// callInNewSession does nothing if the server takes no further session.
func (e *Exercise) callInNewSession(ctx context.Context, capabilities tree.Object, requests []conns.Request) {
	conn := e.pool.Conn(ctx)
	defer conn.Close()
	if conn.UseNew(capabilities) != nil {
		return
	}
	conn.Listen()
	_, _ = conn.AskEach(requests) // the passive rules judge them
}
