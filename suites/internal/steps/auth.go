package steps

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

var strangers = map[string]probe.Credentials{
	"no token":                            probe.NoToken,
	"a made-up token":                     probe.BadToken,
	"a made-up token in the query string": probe.BadTokenInQuery,
}

func (w *World) authSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Isolated, "the server uses OAuth", w.usesOAuth)
	for phrase, as := range strangers {
		v.Add(scenario.Isolated, "the client sends each request that needs credentials with "+phrase, func() error { return w.knockAtGuarded(as) })
		v.Add(scenario.Isolated, "the client sends a request inside an authorized session with "+phrase, func() error { return w.knockInSession(as) })
		v.Add(scenario.Isolated, "the client sends GET and DELETE inside an authorized session with "+phrase, func() error { return w.knockWithVerbs(as) })
	}
	v.Add(scenario.Isolated, "each is turned away with HTTP 401", func() error {
		return w.eachKnock("HTTP 401", isUnauthorized)
	})
	v.Add(scenario.Isolated, "each is turned away with HTTP 401, or as a method that the server lacks", func() error {
		return w.eachKnock("HTTP 401 or 405", func(reply probe.Reply) bool {
			return slices.Contains([]int{http.StatusUnauthorized, http.StatusMethodNotAllowed, http.StatusNotFound, http.StatusBadRequest}, reply.Status)
		})
	})
	v.Add(scenario.Isolated, "each is turned away", func() error {
		return w.eachKnock("a refusal", func(reply probe.Reply) bool { return !served(reply) })
	})
	v.Add(scenario.Isolated, "the challenge does not call that token invalid", w.queryTokenIgnored)
	v.Add(scenario.Isolated, "the run has a bearer token, and the server publishes protected resource metadata", w.claimsProtection)
	v.Add(scenario.Isolated, "the server turns some request away for having no token", w.turnsSomeAway)
	w.challengeSteps(v)
	w.resourceMetadataSteps(v)
	w.issuerSteps(v)
}

func isUnauthorized(reply probe.Reply) bool { return reply.Status == http.StatusUnauthorized }

func (w *World) usesOAuth() error {
	p, err := w.protection()
	switch {
	case err != nil:
		return err
	case p.isOpen():
		return errOpen
	}
	return given(p.oauth, "the server shows no sign of OAuth: no Bearer challenge, and no metadata")
}

func (w *World) knockAtGuarded(as probe.Credentials) (err error) {
	p, err := w.protection()
	if err != nil {
		return err
	}
	if len(p.guarded) == 0 {
		return scenario.Skip("the server serves clients that have no token")
	}
	w.replies, err = w.knockOnce("guarded", p.guarded, as)
	return err
}

// guardsEntrance is a precondition. A server that lets strangers open a session may let them use it,
// and a wrong status at the entrance has its own rule.
func (w *World) guardsEntrance(as probe.Credentials) error {
	if w.LockedOut {
		return scenario.Skip("a session takes a valid token: name one with --token-env")
	}
	bare, err := w.knockOnce("entrance", []door{w.entrance()}, probe.NoToken)
	if err != nil {
		return err
	}
	replies, err := w.knockOnce("entrance", []door{w.entrance()}, as)
	if err != nil {
		return err
	}
	return given(isUnauthorized(bare[0].Reply) && isUnauthorized(replies[0].Reply), "the server does not answer the opening request with 401")
}

func (w *World) knockInSession(as probe.Credentials) (err error) {
	if err := w.guardsEntrance(as); err != nil {
		return err
	}
	request := probe.Request{Method: append(w.declaredLists(), w.sentinelMethod())[0]}
	if w.Server.Transport == features.HTTP {
		if w.Opening.Header.Get(protocol.HeaderSessionID) == "" {
			return scenario.Skip("the server issues no session id")
		}
		// If the request is refused without the session id and served with it, the id is the credential.
		outside, err := w.knock([]door{{request: request}}, as)
		if err != nil {
			return err
		}
		if !isUnauthorized(outside[0].Reply) {
			return scenario.Skip("%s may be open to everyone", request.Method)
		}
	}
	w.replies, err = w.knock([]door{{request: request, inside: true}}, as)
	return err
}

func (w *World) knockWithVerbs(as probe.Credentials) (err error) {
	if err := w.guardsEntrance(as); err != nil {
		return err
	}
	doors := []door{{request: probe.Request{Verb: http.MethodGet}, inside: true}}
	if w.Opening.Header.Get(protocol.HeaderSessionID) != "" {
		doors = append(doors, door{request: probe.Request{Verb: http.MethodDelete}, inside: true})
	}
	w.replies, err = w.knock(doors, as)
	return err
}

// eachKnock cites one reply for each wrong status, however many requests got it.
func (w *World) eachKnock(expected string, ok func(probe.Reply) bool) error {
	var broken scenario.BrokenError
	var unjudged error
	for _, reply := range w.replies {
		w.judgeSubject(reply.name)
		switch {
		case ok(reply.Reply) && reply.Status != 0:
		case isOutage(reply.Reply):
			unjudged = fmt.Errorf("%s got %s", reply.name, reply.Reply)
			w.miss(reply.name)
		default:
			got := fmt.Sprintf("HTTP %d", reply.Status)
			if !slices.ContainsFunc(broken, func(f reports.Finding) bool { return f.Got == got }) {
				w.cite(reply.Reply)
			}
			broken = append(broken, scenario.Finding(statusClassOf(reply.Status).In(reply.name), expected, got))
		}
	}
	if broken != nil {
		return broken
	}
	w.cite(w.replies[0].Reply)
	return unjudged
}

func statusClassOf(status int) flaw.Key { return outcomeOf(probe.Reply{Status: status}) }

func (w *World) queryTokenIgnored() error {
	p, err := w.protection()
	if err != nil {
		return err
	}
	w.keep(w.replies[0].Reply)
	bare, _ := oauthmeta.BearerChallenge(p.refusal.Header)
	queried, _ := oauthmeta.BearerChallenge(w.reply.Header)
	if bare.Error == invalidToken {
		return scenario.Skip("the server calls a missing token invalid too, so its challenge tells nothing")
	}
	if queried.Error == invalidToken {
		return scenario.Found(flaw.Accepted, "the challenge that no token gets", describeChallenge(w.reply))
	}
	return nil
}

func (w *World) claimsProtection() error {
	if !w.Server.HasBearerToken() {
		return cmp.Or(w.usesOAuth(), scenario.Skip("the run has no bearer token"))
	}
	found := w.findResourceMetadata("")
	w.cite(found.reply)
	return given(w.coversEndpoint(found.body), "no well-known metadata says that this server is protected")
}

func (w *World) turnsSomeAway() error {
	p, err := w.protection()
	if err != nil || len(p.guarded) > 0 {
		return err
	}
	for _, reply := range p.answers {
		if isOutage(reply.Reply) {
			return fmt.Errorf("%s got %s", reply.name, reply.Reply)
		}
	}
	w.cite(p.answers[0].Reply)
	var names []string
	for _, reply := range p.answers {
		names = append(names, reply.name)
	}
	return scenario.Found(flaw.Accepted, "HTTP 401", "no token needed for "+strings.Join(names, ", "))
}
