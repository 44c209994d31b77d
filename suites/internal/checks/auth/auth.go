// Package auth judges authorization: how a server treats unauthenticated requests, and the OAuth
// metadata that it publishes.
package auth

import (
	"slices"

	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Topic returns the steps and terms.
func Topic() grammar.Topic {
	return grammar.Topic{
		Steps:      slices.Concat(protectionSteps(), sessionSteps(), challengeSteps(), resourceSteps(), issuerSteps(), discoverySteps(), leakSteps()),
		Requests:   requests(),
		Variations: variations(),
		Subjects:   slices.Concat(challengeSubjects(), resourceSubjects(), issuerSubjects()),
		Predicates: slices.Concat(documentPredicates(), issuerPredicates(), leakPredicates()),
	}
}

var (
	isolated       = scenario.Traits{Phase: scenario.Isolated}
	isolatedOnHTTP = scenario.Traits{Phase: scenario.Isolated, Needs: []scenario.Fact{judge.OnHTTP}}
)

// answers are shared among scenarios, so that the server sees few failed logins.
type answers struct {
	protection conns.Memo[protection]
	opening    conns.Memos[probe.Credentials, []conns.Reply]
	guarded    conns.Memos[probe.Credentials, []conns.Reply]
	documents  conns.Memos[string, lookup]
}

// inquiry asks the server about its protection on behalf of one test case.
type inquiry struct {
	*judge.Case
	known *answers
}

// ofRun is for what does not change: whether the server is protected, and which requests are.
func ofRun(c *judge.Case) inquiry { return inquiry{c, judge.PerRun[answers](c)} }

// inquire is for what is judged. A user's scenario may have changed that, so each of those asks anew.
func inquire(c *judge.Case) inquiry {
	if c.Custom {
		return inquiry{c, judge.PerCase[answers](c)}
	}
	return ofRun(c)
}

// subject returns one whose items come from an inquiry.
func subject(phrase, help string, has grammar.Aspect, pick func(inquiry) (grammar.Selection, error)) grammar.Subject {
	return grammar.Subject{
		Term: grammar.Term{Phrase: phrase, Help: help, Traits: isolatedOnHTTP}, Has: has,
		Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) { return pick(inquire(c)) },
	}
}

// do is the Bind of a step without arguments.
func do(run func(inquiry) error) func(*scenario.Written) (func(*judge.Case) error, error) {
	return scenario.Do(func(c *judge.Case) error { return run(ofRun(c)) })
}
