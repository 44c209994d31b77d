// Package sessions judges the sessions of Streamable HTTP, and the check of a request's Origin.
package sessions

import (
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Topic returns the steps and terms.
func Topic() grammar.Topic {
	onHTTP := []scenario.Fact{judge.OnHTTP}
	return grammar.Topic{
		Steps: []judge.Step{
			{
				Phrase: "the server issues session ids", Help: `Its "initialize" gets an Mcp-Session-Id that is not empty.`,
				Kind: scenario.Check, Bind: scenario.Do(issuesIDs),
			},
			{
				Phrase: "two new sessions have ids that differ in at least {int} places", Traits: scenario.Traits{Phase: scenario.Isolated},
				Bind: scenario.With(func(c *judge.Case, w *scenario.Written) error { return idsDiffer(c, w.Int(0)) }),
			},
			{
				Phrase: "none of {int} pings in a row gets the status 400 or 404, in this session or in a second try",
				Bind:   scenario.With(func(c *judge.Case, w *scenario.Written) error { return goesOn(c, w.Int(0)) }),
			},
			{
				Phrase: "no ping in a new session is served after one has got the status 400 or 404",
				Help:   "Each goes over a new HTTP connection, so that a load balancer may choose another replica.",
				Traits: scenario.Traits{Phase: scenario.Isolated, Needs: onHTTP}, Bind: scenario.Do(staysEnded),
			},
			judge.PassiveStep(`no 2xx response, but that to "initialize", has a session id other than that of its request`, idIsConstant),
			judge.PassiveStep("no 2xx response has more than one Mcp-Session-Id header", idIsSingle),
		},
		Requests: []grammar.Request{{
			Term: grammar.Term{
				Phrase: "each kind of HTTP request", Traits: scenario.Traits{Phase: scenario.Isolated, Needs: onHTTP},
				Help: `A harmless POST and, where the revision has them, "initialize", GET and DELETE, on a connection of their own.`,
			},
			Send: sendEachKind,
		}},
		Subjects: []grammar.Subject{{
			Term: grammar.Term{Phrase: "session id", Help: "The Mcp-Session-Id that the connection was given, as a string.", Traits: scenario.Traits{Needs: onHTTP}},
			Has:  grammar.JSON, Select: selectID,
		}},
		Predicates: []grammar.Predicate{grammar.Fixed("is a refusal", "A status outside 2xx, a protocol error, or a dropped connection. Silence is an error of the run.", grammar.HTTP, isRefusal())},
	}
}
