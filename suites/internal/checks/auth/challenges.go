package auth

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const challengeHeader = "WWW-Authenticate"

func challengeSteps() []judge.Step {
	return []judge.Step{{
		Phrase: "each 401 has a Bearer challenge or, without OAuth, any challenge, unless the run got in by a header of the server's own",
		Traits: isolated, Bind: do(inquiry.sendsChallenge),
	}}
}

func challengeSubjects() []grammar.Subject {
	ofSurvey := func(phrase, help, detail string, pick func(protection) probe.Reply) grammar.Subject {
		return subject(phrase, help, grammar.JSON|grammar.HTTP, func(q inquiry) (grammar.Selection, error) {
			p, err := q.protection()
			item := challengeItem(pick(p))
			item.Detail, item.Name = detail, "the "+phrase
			q.Cite(item.Reply)
			return grammar.Only(item), err
		})
	}
	return []grammar.Subject{
		{
			Term: grammar.Term{
				Phrase: "challenge", Traits: scenario.Traits{Needs: []scenario.Fact{judge.OnHTTP, judge.Replies}},
				Help: `The Bearer challenge of each reply, or absent: an object with any of "error", "resource_metadata" and the array "scope".`,
			},
			Has: grammar.JSON | grammar.HTTP, Select: selectChallenges,
		},
		ofSurvey("first challenge", "That of the server's first 401: for no token or, if that gets none, for a made-up one.", "no-token",
			func(p protection) probe.Reply { return p.refusal }),
		ofSurvey("challenge for a made-up token", "That of the first 401 for such a token.", "bad-token",
			func(p protection) probe.Reply { return p.badRefusal }),
		subject("list of scopes", `An array of those in the first challenge, and in "scopes_supported" of the protected resource metadata.`, grammar.JSON, inquiry.selectScopes),
	}
}

func selectChallenges(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
	items := grammar.ItemsOf(c.Replies, func(reply conns.Reply) grammar.Item { return challengeItem(reply.Reply) })
	return grammar.Selection{Items: items, None: "there is no reply to look at"}, nil
}

// challengeItem leaves out a parameter that is empty, since that tells a client nothing.
func challengeItem(reply probe.Reply) grammar.Item {
	item := grammar.Item{Path: "$", Reply: reply, Evidence: evidenceOf(reply)}
	challenge, found := oauthmeta.BearerChallenge(reply.Header)
	if !found {
		item.Absent, item.Beside = true, describeChallenge(reply)
		return item
	}
	parameters := map[string]any{}
	for name, value := range map[string]string{"error": challenge.Error, "resource_metadata": challenge.ResourceMetadata} {
		if value != "" {
			parameters[name] = value
		}
	}
	if scopes := scopesIn(reply); len(scopes) > 0 {
		parameters["scope"] = scopes
	}
	item.Value = parameters
	return item
}

func scopesIn(reply probe.Reply) (scopes []any) {
	challenge, _ := oauthmeta.BearerChallenge(reply.Header)
	for _, scope := range challenge.Scopes {
		scopes = append(scopes, scope)
	}
	return scopes
}

func (q inquiry) selectScopes() (grammar.Selection, error) {
	p, err := q.protection()
	if err != nil {
		return grammar.Selection{}, err
	}
	found := q.resourceMetadata(p)
	q.Cite(p.refusal, found.reply)
	scopes := append([]any{}, found.body.Array("scopes_supported")...)
	for _, scope := range scopesIn(p.refusal) {
		if !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
	}
	return grammar.Only(grammar.Item{Value: scopes, Path: "$", Name: "the list of scopes"}), found.obstacle
}

func hasBearerChallenge(reply conns.Reply) bool {
	_, found := oauthmeta.BearerChallenge(reply.Header)
	return found
}

// hasOAuthChallenge does not count the scheme or an error code, which a server with a fixed key sends too.
func hasOAuthChallenge(reply conns.Reply) bool {
	challenge, _ := oauthmeta.BearerChallenge(reply.Header)
	return challenge.ResourceMetadata != "" || len(challenge.Scopes) > 0
}

func describeChallenge(reply probe.Reply) string {
	if values := reply.Header.Values(challengeHeader); len(values) > 0 {
		return challengeHeader + ": " + strings.Join(values, ", ")
	}
	return "no " + challengeHeader + " header"
}

func (q inquiry) sendsChallenge() error {
	p, err := q.protection()
	switch {
	case err != nil:
		return err
	case p.isOpen():
		return errOpen
	case !p.oauth && len(q.Server.Header) > 0 && !q.Server.HasBearerToken() && !q.LockedOut:
		return scenario.Skip("the server has a scheme of its own")
	case !isUnauthorized(p.refusal):
		return scenario.Skip("the server refuses unauthenticated requests, but not with 401")
	}
	replies := p.withoutToken
	if !p.oauth {
		replies = slices.Concat(replies, p.withBadToken) // with OAuth, a stricter rule judges these
	} else if q.HasGETStream() && !q.LockedOut {
		attempts, _ := q.getAndDelete(probe.NoToken)
		others, _ := q.send(attempts, presenting(probe.NoToken)) // a server that takes no further session is judged by the rest
		replies = slices.Concat(replies, others)
	}
	q.Cite(p.refusal)
	var t judge.Tally
	for _, reply := range replies {
		if !isUnauthorized(reply.Reply) {
			continue
		}
		if t.See(); !hasBearerChallenge(reply) && (p.oauth || reply.Header.Get(challengeHeader) == "") {
			t.Add(evidenceOf(reply.Reply), judge.HeaderFlaw(reply.Header, challengeHeader), challengeHeader+": Bearer …", describeChallenge(reply.Reply)+" for "+reply.Sent.Subject)
		}
	}
	return q.Conclude(t, "the server refuses requests without a token, but not with 401")
}
