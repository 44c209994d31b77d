package steps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

const invalidToken = "invalid_token"

func (w *World) challengeSteps(v *scenario.Vocabulary) {
	v.Add(scenario.Isolated, "the server answers a request that lacks a valid token with 401", w.answersUnauthorized)
	v.Add(scenario.Isolated, "the 401 has a WWW-Authenticate challenge, which for OAuth is Bearer", w.hasChallenge)
	v.Add(scenario.Isolated, "the server answers a made-up token with a Bearer challenge", func() error {
		p, err := w.protection()
		w.keep(p.badRefusal)
		_, found := oauthmeta.BearerChallenge(w.reply.Header)
		return cmp.Or(err, given(found, "a made-up token gets no 401 with a Bearer challenge"))
	})
	v.Add(scenario.Isolated, "the challenge has an error parameter", func() error {
		return w.expectChallenge(`error="invalid_token"`, func(c oauthmeta.Challenge) bool { return c.Error != "" })
	})
	v.Add(scenario.Isolated, "the challenge of each 401 has a resource_metadata parameter", w.challengesNameMetadata)
	v.Add(scenario.Isolated, "the challenge has a scope parameter, if the metadata lists scopes", w.challengeHasScope)
	v.Add(scenario.Isolated, "neither the challenge nor the metadata lists the scope {string}", w.scopeNotListed)
}

func describeChallenge(reply probe.Reply) string {
	if values := reply.Header.Values("WWW-Authenticate"); len(values) > 0 {
		return "WWW-Authenticate: " + strings.Join(values, ", ")
	}
	return "no WWW-Authenticate header"
}

func (w *World) expectChallenge(expected string, ok func(oauthmeta.Challenge) bool) error {
	if challenge, _ := oauthmeta.BearerChallenge(w.reply.Header); !ok(challenge) {
		return scenario.Expected(expected, describeChallenge(w.reply))
	}
	return nil
}

func (w *World) answersUnauthorized() error {
	p, err := w.protection()
	switch {
	case err != nil:
		return err
	case p.isOpen():
		return errOpen
	case !p.oauth && len(w.Server.Header) > 0 && !w.Server.HasBearerToken() && !w.LockedOut:
		return scenario.Skip("the server has a scheme of its own")
	}
	w.keep(p.refusal)
	return given(isUnauthorized(p.refusal), "the server refuses strangers, but not with 401")
}

func (w *World) hasChallenge() error {
	p, err := w.protection()
	_, bearer := oauthmeta.BearerChallenge(w.reply.Header)
	if err != nil || bearer || !p.oauth && w.reply.Header.Get("WWW-Authenticate") != "" {
		return err
	}
	return scenario.Expected("WWW-Authenticate: Bearer …", describeChallenge(w.reply))
}

func (w *World) challengesNameMetadata() error {
	p, err := w.protection()
	if err != nil {
		return err
	}
	for _, reply := range []probe.Reply{p.refusal, p.badRefusal} {
		if !isUnauthorized(reply) {
			continue
		}
		w.keep(reply)
		if err := w.expectChallenge(`resource_metadata="…"`, func(c oauthmeta.Challenge) bool { return c.ResourceMetadata != "" }); err != nil {
			return err
		}
	}
	return given(isUnauthorized(p.refusal), "the server refuses strangers, but not with 401")
}

func (w *World) challengeHasScope() error {
	p, err := w.protection()
	if err != nil {
		return err
	}
	w.keep(p.refusal)
	challenge, found := oauthmeta.BearerChallenge(p.refusal.Header)
	return cmp.Or(
		given(found, "the server sends no Bearer challenge"),
		given(len(challenge.Scopes) > 0 || len(w.resourceMetadata(p).body.Array("scopes_supported")) > 0, "the server names no scopes anywhere"),
		w.expectChallenge(`scope="…"`, func(c oauthmeta.Challenge) bool { return len(c.Scopes) > 0 }),
	)
}

func (w *World) scopeNotListed(scope string) error {
	p, err := w.protection()
	if err != nil {
		return err
	}
	if body := w.resourceMetadata(p).body; slices.Contains(body.Array("scopes_supported"), any(scope)) {
		return scenario.Expected("scopes_supported without "+scope, body.Describe("scopes_supported"))
	}
	w.keep(p.refusal)
	return w.expectChallenge("a scope parameter without "+scope, func(c oauthmeta.Challenge) bool { return !slices.Contains(c.Scopes, scope) })
}
