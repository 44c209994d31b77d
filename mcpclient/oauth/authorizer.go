package oauth

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"golang.org/x/oauth2"

	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
)

// authorizer decides how to get the next token. Only canAnswer and canRefresh may be called
// concurrently.
type authorizer struct {
	endpoint *url.URL
	options  Options
	web      web

	// issuer is the only authorization server allowed, if not empty: Options.Issuer, or the
	// one that has accepted Options.ClientID.
	issuer string
	// registered holds the dynamic registrations, by issuer.
	registered map[string]client
}

// grant is a token with all that it takes to renew it.
type grant struct {
	authority
	client client
	scopes []string // as requested
	token  *oauth2.Token
}

// attempts is what has been tried for one request.
type attempts struct {
	unattended bool
	refreshed  bool
	granted    bool
}

func newAuthorizer(endpoint *url.URL, options Options) *authorizer {
	return &authorizer{
		endpoint: endpoint, options: options, issuer: options.Issuer, registered: map[string]client{},
		web: web{base: options.Base, allowLoopback: oauthmeta.IsLoopback(endpoint)},
	}
}

// canAnswer reports whether a token other than old's could satisfy challenge.
func (a *authorizer) canAnswer(challenge oauthmeta.Challenge, old *grant, tried attempts) bool {
	mayAsk := !tried.unattended || a.options.Login == nil
	switch {
	case old == nil:
		return mayAsk
	case challenge.Error == oauthmeta.InsufficientScope:
		return mayAsk && !old.includes(challenge.Scopes)
	case tried.granted:
		return false
	default:
		return mayAsk || a.canRefresh(old) && !tried.refreshed
	}
}

// answer gets a token that should satisfy challenge. It reads the metadata afresh, since
// a refusal is how a client learns that the server has moved to another issuer.
func (a *authorizer) answer(ctx context.Context, challenge oauthmeta.Challenge, old *grant, tried *attempts) (*grant, error) {
	found, err := a.discover(ctx, challenge, old)
	if err != nil {
		return nil, err
	}
	scopes := union(a.options.Scopes, challenge.Scopes)
	if old != nil && old.server.Issuer == found.server.Issuer {
		if old.token.RefreshToken != "" && old.includes(challenge.Scopes) && !tried.refreshed {
			tried.refreshed = true
			return a.refresh(ctx, old)
		}
		scopes = union(old.scopes, scopes)
	}
	if len(scopes) == 0 {
		scopes = found.defaultScopes
	}
	tried.granted = true
	if tried.unattended && a.options.Login != nil {
		return old, nil
	}
	return a.newGrant(ctx, found, scopes)
}

func (a *authorizer) newGrant(ctx context.Context, from authority, scopes []string) (*grant, error) {
	// Checked before registering, so that nothing is left behind at a server that is of no use.
	if a.options.Login != nil {
		if err := a.checkLoginAt(from.server); err != nil {
			return nil, err
		}
	}
	client, err := a.clientAt(ctx, from.server)
	if err != nil {
		return nil, err
	}
	next := &grant{authority: from, client: client, scopes: scopes}
	if a.options.Login != nil {
		next.token, err = a.logIn(ctx, next)
	} else {
		next.token, err = a.clientCredentialsToken(ctx, next)
	}
	if err != nil {
		return nil, fmt.Errorf("getting a token from %.200q: %w", from.server.Issuer, err)
	}
	if a.options.ClientID != "" {
		a.issuer = from.server.Issuer
	}
	return next, nil
}

func (g *grant) includes(scopes []string) bool {
	return !slices.ContainsFunc(scopes, func(scope string) bool { return !slices.Contains(g.scopes, scope) })
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
