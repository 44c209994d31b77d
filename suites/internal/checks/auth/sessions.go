package auth

import (
	"net/http"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// sessionSteps are about requests that name a session, and lack the token that opened it.
func sessionSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: "the server accepts the run's credentials", Help: "As a Given, skips the scenario if the run was refused for them.", Kind: scenario.Precondition,
			Bind: do(func(q inquiry) error {
				return scenario.Given(!q.LockedOut, "a session takes a valid token: name one with --token-env")
			}),
		},
		{
			Phrase: "the opening request with {credentials} gets 401", Kind: scenario.Precondition, Traits: isolatedOnHTTP,
			Help: `As a Given, skips the scenario otherwise. The credentials are "no token" or "a made-up token", without the quotes.`,
			Bind: func(w *scenario.Written) (func(*judge.Case) error, error) {
				credentials := credentialsIn(w, 0)
				if credentials == 0 {
					return nil, scenario.ErrUndefined
				}
				return func(c *judge.Case) error {
					return scenario.Given(isUnauthorized(inquire(c).openWith(credentials).Reply), "the server does not answer the opening request with 401")
				}, nil
			},
		},
		{
			Phrase: "the client sends {requests} inside an authorized session with {credentials}",
			Traits: scenario.Traits{Phase: scenario.Isolated, Needs: isolatedOnHTTP.Needs, Gives: []scenario.Fact{judge.Replies}},
			Help:   `Opens a session with the run's token. The requests are "GET and DELETE", or "a protected request": a list or a ping that gets 401 outside a session.`,
			Bind:   bindInSession,
		},
	}
}

// credentialsIn reads an argument that has the words of a variation. It returns zero for any others.
func credentialsIn(w *scenario.Written, i int) probe.Credentials {
	w.Include("with "+w.Args[i], scenario.Traits{})
	return credentialsNamed[w.Args[i]]
}

var requestsInSession = map[string]func(inquiry, probe.Credentials) ([]attempt, error){
	"a protected request": inquiry.protectedRequest,
	"GET and DELETE":      inquiry.getAndDelete,
}

func bindInSession(w *scenario.Written) (func(*judge.Case) error, error) {
	choose, credentials := requestsInSession[w.Args[0]], credentialsIn(w, 1)
	if choose == nil || credentials == 0 {
		return nil, scenario.ErrUndefined
	}
	return func(c *judge.Case) error {
		q := inquire(c)
		attempts, err := choose(q, credentials)
		if err != nil {
			return err
		}
		replies, err := q.send(attempts, presenting(credentials))
		if err != nil {
			return err
		}
		return q.keep(replies)
	}, nil
}

func (q inquiry) hasSessionID() bool { return q.Opening.Header.Get(protocol.HeaderSessionID) != "" }

func (q inquiry) protectedRequest(credentials probe.Credentials) ([]attempt, error) {
	request := probe.Request{Method: append(q.Inventory().DeclaredLists(), q.SentinelMethod())[0]}
	if q.Server.Transport == features.HTTP {
		if !q.hasSessionID() {
			return nil, scenario.Skip("the server issues no session id")
		}
		// If the request is refused without the session id and served with it, the id is the credential.
		outside, err := q.send([]attempt{{Request: request}}, presenting(credentials))
		if err != nil {
			return nil, err
		}
		if !isUnauthorized(outside[0].Reply) {
			return nil, scenario.Skip("%s may be open to everyone", request.Method)
		}
	}
	return []attempt{{request, true}}, nil
}

func (q inquiry) getAndDelete(probe.Credentials) ([]attempt, error) {
	attempts := []attempt{{probe.Request{Verb: http.MethodGet}, true}}
	if q.hasSessionID() {
		attempts = append(attempts, attempt{probe.Request{Verb: http.MethodDelete}, true})
	}
	return attempts, nil
}
