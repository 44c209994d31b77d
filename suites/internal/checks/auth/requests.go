package auth

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

var credentialsNamed = map[string]probe.Credentials{
	"no token":                            probe.NoToken,
	"a made-up token":                     probe.BadToken,
	"a made-up token in the query string": probe.BadTokenInQuery,
}

func variations() []grammar.Variation {
	variation := func(name, help string) grammar.Variation {
		return grammar.Variation{
			Term:  grammar.Term{Phrase: "with " + name, Help: help, Traits: scenario.Traits{Needs: []scenario.Fact{judge.OnHTTP}}},
			Build: func([]grammar.Arg) (func(*probe.Request), error) { return presenting(credentialsNamed[name]), nil },
		}
	}
	return []grammar.Variation{
		variation("no token", "Leaves out the run's credentials, and the cookies that they have earned."),
		variation("a made-up token", "The same, with a bearer token that no server has issued."),
		variation("a made-up token in the query string", "The same, with that token as access_token in the URL."),
	}
}

func presenting(credentials probe.Credentials) func(*probe.Request) {
	return func(r *probe.Request) { r.Credentials = credentials }
}

func requests() []grammar.Request {
	return []grammar.Request{{
		Term: grammar.Term{
			Phrase: "each request that needs credentials", Traits: isolatedOnHTTP,
			Help: "Those that are refused with no token, among the opening request, each declared list, and a call of a tool that does not exist.",
		},
		Send: sendGuarded,
	}}
}

// attempt is a request that a server may want credentials for.
type attempt struct {
	probe.Request
	// inSession sends it on a connection that the user's credentials have opened.
	inSession bool
}

func sendGuarded(c *judge.Case, s grammar.Sending) error {
	q := ofRun(c)
	p, err := q.protection()
	if err != nil {
		return err
	}
	if len(p.guarded) == 0 {
		return scenario.Skip("the server serves clients that have no token")
	}
	var replies []conns.Reply
	var varied probe.Request
	if s.Vary(&varied); !c.Custom && reflect.DeepEqual(varied, probe.Request{Credentials: varied.Credentials, Negative: true}) {
		replies, err = q.sendOnce(&q.known.guarded, p.guarded, varied.Credentials)
	} else {
		replies, err = q.send(p.guarded, s.Vary)
	}
	if err != nil {
		return err
	}
	return q.keep(replies)
}

// keep gives the steps that follow those replies that say what the server does.
func (q inquiry) keep(replies []conns.Reply) error {
	q.KeepAll(slices.DeleteFunc(slices.Clone(replies), func(reply conns.Reply) bool { return isOutage(reply.Reply) }))
	for _, reply := range replies {
		if isOutage(reply.Reply) {
			q.Miss(reply.Sent.Subject)
		}
	}
	return q.Postpone(firstOutage(replies))
}

// isOutage reports whether a reply says nothing about what the server would do.
func isOutage(reply probe.Reply) bool {
	return reply.IsOutage() || reply.Status == 0 || reply.Status == http.StatusTooManyRequests
}

func firstOutage(replies []conns.Reply) error {
	for _, reply := range replies {
		if isOutage(reply.Reply) {
			return fmt.Errorf("%s got %s", reply.Sent.Subject, reply.Reply)
		}
	}
	return nil
}

func (q inquiry) sendOnce(known *conns.Memos[probe.Credentials, []conns.Reply], attempts []attempt, credentials probe.Credentials) ([]conns.Reply, error) {
	return known.Get(credentials, func() ([]conns.Reply, error) { return q.send(attempts, presenting(credentials)) })
}

// send sends each attempt as a negative probe. With an error, it returns the replies to those before it.
func (q inquiry) send(attempts []attempt, vary func(*probe.Request)) (replies []conns.Reply, err error) {
	outside := q.Server.NewClient(q.Ctx, q.Revision)
	defer outside.Close()
	var inside *probe.Client
	if !q.hasCredentials() && !slices.ContainsFunc(attempts, func(a attempt) bool { return a.Verb != "" }) {
		inside, _ = q.Shared(q.Ctx) // it is unauthenticated already, which saves a handshake
	}
	var sending sync.WaitGroup
	replies = make([]conns.Reply, len(attempts))
	for i, a := range attempts {
		client, request := outside, a.Request
		if a.inSession {
			if inside == nil {
				if inside, err = q.openSession(); err != nil {
					sending.Wait()
					return replies[:i], err
				}
				defer inside.Close()
			}
			client = inside
		}
		if request.Method == protocol.MethodInitialize {
			request = client.Initialize()
		}
		request.Negative = true
		vary(&request)
		sending.Go(func() {
			replies[i] = conns.Reply{Reply: client.Do(q.Ctx, request), Sent: conns.Request{Subject: request.Verb + request.Method, Request: request}}
		})
		if request.Verb != "" {
			sending.Wait() // a DELETE may end the session for those that follow
		}
	}
	sending.Wait()
	return replies, nil
}

// hasCredentials is false where the run itself was let in without any.
func (q inquiry) hasCredentials() bool { return len(q.Server.Header) > 0 || q.LockedOut }

func (q inquiry) openSession() (*probe.Client, error) {
	if q.LockedOut {
		return q.Server.Dial(q.Ctx, q.Revision) // an event stream may be open to everyone
	}
	return q.Connect(q.Ctx, tree.Object{})
}
