package conns

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// DisturbedError wraps the error of a scenario that another one may have caused, by ending the
// process or the session that they shared. The scenario deserves a second run, alone.
type DisturbedError struct{ Err error }

func (d DisturbedError) Error() string { return d.Err.Error() }

// Unwrap returns the error as it stands if the second run fares no better.
func (d DisturbedError) Unwrap() error { return d.Err }

// IsDisturbed reports whether err calls for a second run.
func IsDisturbed(err error) bool { return errors.As(err, new(DisturbedError)) }

// FurtherConnectionFailed is a DisturbedError, because some servers cannot run twice at a time.
func FurtherConnectionFailed(reply probe.Reply) error {
	return DisturbedError{scenario.BlockedError{By: "clients-concurrent", Reason: fmt.Sprintf("a further connection to the server got %s", reply)}}
}

// BlameForRefusal returns an error if an unusual initialize was refused and an ordinary one is too,
// as by a server that takes one client only.
func (p *Pool) BlameForRefusal(ctx context.Context, reply probe.Reply) error {
	if reply.Result() != nil || p.Server.Transport == features.Stdio {
		return nil
	}
	client, err := p.Connect(ctx, tree.Object{})
	if err == nil {
		client.Close()
	}
	return err
}

// IsSilence reports whether a request was waited for in vain.
func IsSilence(reply probe.Reply) bool {
	return errors.Is(reply.Err, probe.ErrTimeout) || errors.Is(reply.Err, probe.ErrLost)
}

func unanswered(request probe.Request, reply probe.Reply) error {
	return scenario.BlockedError{By: "request-answered", Reason: fmt.Sprintf("%q got %s", request.Method, reply)}
}

// Obstacle returns why reply says nothing about the rule at hand, or nil if it can be judged.
func (c *Conn) Obstacle(client *probe.Client, request probe.Request, reply probe.Reply) error {
	negative, shared, server := reply.Negative, c.client == nil, c.pool.Server
	switch {
	case errors.Is(reply.Err, probe.ErrLost) && client.IsClosed() && c.pool.Limits.OneProcess:
		return c.pool.UnlessAlone(errNeedsTwo)
	case errors.Is(reply.Err, probe.ErrWrongID):
		if request.ID.IsZero() && !negative {
			return scenario.BlockedError{By: "response-id", Reason: "the response could not be told by its id"}
		}
	case errors.Is(reply.Err, probe.ErrLost) && client.Lost() && shared && !c.pool.Alone():
		return DisturbedError{unanswered(request, reply)}
	case IsSilence(reply) && negative && shared && !client.Lost():
		return c.stillAnswers(client)
	case IsSilence(reply):
		if !negative && request.Verb == "" && !request.Notification && !request.MayBeSlow {
			return unanswered(request, reply)
		}
	case reply.IsOutage() && reply.Err == nil:
		return c.pool.UnlessAlone(fmt.Errorf("the server was unavailable (HTTP %d)", reply.Status))
	case reply.Err != nil:
		return reply.Err
	case !negative && c.isCrossed(reply):
		return DisturbedError{scenario.BlockedError{By: "response-on-own-stream", Reason: "the responses to concurrent requests changed places"}}
	case server.Transport == features.HTTP && lacksResponse(request, reply):
		return unanswered(request, reply)
	case reply.Status == http.StatusNotFound && (!negative || shared) && request.Verb == "" && c.sessionHasEnded(client):
		return DisturbedError{scenario.BlockedError{By: "session-id-reusable", Reason: "the server ended the session"}}
	case refusesCredentials(request, reply):
		return fmt.Errorf("the server refused the credentials with HTTP %d", reply.Status)
	case reply.Status == http.StatusUnauthorized && !negative && len(server.Header) == 0:
		return errors.New("the server wants credentials for " + request.Verb)
	case !negative && c.isBareRefusal(reply):
		return c.pool.UnlessAlone(unanswered(request, reply))
	}
	return nil
}

// isBareRefusal holds for a valid request that got an HTTP error, and no JSON-RPC response with it.
func (c *Conn) isBareRefusal(reply probe.Reply) (bare bool) {
	c.pool.Server.Log.Inspect(func() {
		bare = reply.Exchange != nil && len(reply.Exchange.Requests()) == 1 &&
			observed.StatusIsNoAnswer(reply.Exchange.Requests()[0], reply.Status, c.pool.Capabilities()) && !observed.ClaimsJSONRPC(reply.Response)
	})
	return bare
}

// lacksResponse holds for a request that had to be answered, and that was accepted like a notification.
func lacksResponse(request probe.Request, reply probe.Reply) bool {
	owed := !reply.Negative || request.Method == protocol.MethodCallTool
	return owed && request.Verb == "" && !request.Notification && request.Method != protocol.MethodListen && reply.Status == http.StatusAccepted && reply.Response == nil
}

func refusesCredentials(request probe.Request, reply probe.Reply) bool {
	return (reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden) && !reply.Negative && request.Verb == ""
}

// stillAnswers tells silence about one negative probe from a server that has stopped altogether.
func (c *Conn) stillAnswers(client *probe.Client) error {
	sentinel := probe.Request{Method: c.pool.SentinelMethod()}
	return c.Obstacle(client, sentinel, client.Do(c.ctx, sentinel))
}

// isCrossed reports whether a response went to the POST of another request, or came from there.
func (c *Conn) isCrossed(reply probe.Reply) (crossed bool) {
	if c.pool.Server.Transport != features.HTTP || reply.Exchange == nil {
		return false
	}
	if reply.Response != nil {
		carrier := reply.Response.Frame.Exchange.Origin()
		return carrier != reply.Exchange && carrier.Request.Method == http.MethodPost
	}
	c.pool.Server.Log.Inspect(func() {
		for _, frame := range reply.Exchange.Frames {
			crossed = crossed || slices.ContainsFunc(frame.Messages, func(m *traffic.Message) bool {
				return m.Answers != nil && m.Answers.Exchange != reply.Exchange.Origin()
			})
		}
	})
	return crossed
}

// SharedHasEnded reports whether the scenario used a shared process or session that has ended
// since. A server may end either at any time, so what the scenario saw proves nothing yet.
func (c *Conn) SharedHasEnded(latest probe.Reply) bool {
	client := c.borrowed.Load()
	if client == nil || c.pool.Alone() || c.pool.Limits.InTurn { // there, Run sees to a second try
		return false
	}
	// A 404 says that the session has ended, even from a server that serves it again afterwards.
	return client.Lost() || client.SessionID() != "" && latest.Status == http.StatusNotFound || latest.Status/100 != 2 && c.sessionHasEnded(client)
}

func (c *Conn) sessionHasEnded(client *probe.Client) bool {
	return client.SessionID() != "" && client.Do(c.ctx, probe.Request{Method: protocol.MethodPing, Negative: true, Once: true}).Status == http.StatusNotFound
}
