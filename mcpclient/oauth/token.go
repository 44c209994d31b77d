package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
)

const (
	challengeMethod = "S256"
	offlineAccess   = "offline_access"
)

func (a *authorizer) checkLoginAt(server oauthmeta.AuthorizationServer) error {
	if !slices.Contains(server.ChallengeMethods, challengeMethod) {
		return untrusted("%.200q does not list S256 in code_challenge_methods_supported", server.Issuer)
	}
	_, err := a.web.parse("authorization endpoint", server.AuthorizationEndpoint)
	return err
}

// logIn runs the authorization code grant.
func (a *authorizer) logIn(ctx context.Context, g *grant) (*oauth2.Token, error) {
	secret, style := g.client.credentials(g.server)
	config := oauth2.Config{
		ClientID: g.client.ID, ClientSecret: secret, RedirectURL: a.options.Login.RedirectURL(), Scopes: g.scopes,
		Endpoint: oauth2.Endpoint{AuthURL: g.server.AuthorizationEndpoint, TokenURL: g.server.TokenEndpoint, AuthStyle: style},
	}
	// On its own, offline_access would displace the scopes that the server grants by default.
	if len(g.scopes) > 0 && slices.Contains(g.server.Scopes, offlineAccess) {
		config.Scopes = union(g.scopes, []string{offlineAccess})
	}
	state, verifier, resource := rand.Text(), oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", g.resource)
	response, err := a.options.Login.Authorize(ctx, config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), resource))
	if err != nil {
		return nil, err
	}
	if err := checkResponse(response, state, g.server); err != nil {
		return nil, err
	}
	token, err := config.Exchange(a.withClient(ctx), response.Get("code"), oauth2.VerifierOption(verifier), resource)
	return token, a.tokenError(g, token, err)
}

// checkResponse looks at the error last: until the issuer is known, it is anyone's text.
func checkResponse(response url.Values, state string, server oauthmeta.AuthorizationServer) error {
	switch {
	case response.Get("state") != state:
		return untrusted("the authorization response has another login's state")
	case response.Has("iss") && !slices.Equal(response["iss"], []string{server.Issuer}):
		return untrusted("the authorization response comes from the issuer %.200q", response["iss"])
	case !response.Has("iss") && server.SendsIssuer:
		return untrusted("the authorization response lacks the iss that the metadata promises")
	case response.Has("error"):
		return &RefusalError{Code: response.Get("error"), Description: response.Get("error_description")}
	case response.Get("code") == "":
		return errors.New("the authorization response has no code")
	}
	return nil
}

func (a *authorizer) clientCredentialsToken(ctx context.Context, g *grant) (*oauth2.Token, error) {
	return a.requestToken(ctx, g, g.scopes, url.Values{})
}

func (a *authorizer) canRefresh(g *grant) bool {
	return g.token.RefreshToken != "" || a.options.Login == nil
}

// refresh renews a token without the user. If the refresh token is refused it is dropped, and
// the old access token kept, so that the MCP server's next challenge starts a login.
func (a *authorizer) refresh(ctx context.Context, old *grant) (*grant, error) {
	next := *old
	var err error
	if old.token.RefreshToken == "" {
		next.token, err = a.clientCredentialsToken(ctx, old)
	} else {
		next.token, err = a.requestToken(ctx, old, nil, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {old.token.RefreshToken}})
		if _, refused := errors.AsType[*RefusalError](err); refused {
			next.token, err = &oauth2.Token{AccessToken: old.token.AccessToken}, nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("refreshing the token at %.200q: %w", old.server.Issuer, err)
	}
	return &next, nil
}

// requestToken serves refreshes too, as clientcredentials lets params replace the grant type:
// the refresh of oauth2.Config has no way to send the resource indicator.
func (a *authorizer) requestToken(ctx context.Context, g *grant, scopes []string, params url.Values) (*oauth2.Token, error) {
	params.Set("resource", g.resource)
	secret, style := g.client.credentials(g.server)
	config := clientcredentials.Config{
		ClientID: g.client.ID, ClientSecret: secret, AuthStyle: style,
		TokenURL: g.server.TokenEndpoint, Scopes: scopes, EndpointParams: params,
	}
	token, err := config.Token(a.withClient(ctx))
	return token, a.tokenError(g, token, err)
}

func (a *authorizer) withClient(ctx context.Context) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, a.web.client())
}

// tokenError judges a token endpoint's answer. It leaves out the raw body that oauth2 would
// print, and forgets a registration that the server no longer knows.
func (a *authorizer) tokenError(g *grant, token *oauth2.Token, err error) error {
	failure, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil && token.Type() != "Bearer":
		return fmt.Errorf("the token is of type %.100q, not Bearer", token.Type())
	case !answered:
		return err
	case failure.Response.StatusCode >= http.StatusInternalServerError,
		failure.Response.StatusCode == http.StatusTooManyRequests,
		failure.ErrorCode == "" && failure.Response.StatusCode < http.StatusBadRequest:
		return fmt.Errorf("the token endpoint answered HTTP %d", failure.Response.StatusCode)
	case failure.ErrorCode == "":
		return &RefusalError{Code: fmt.Sprintf("HTTP %d", failure.Response.StatusCode)}
	case failure.ErrorCode == "invalid_client":
		delete(a.registered, g.server.Issuer)
	}
	return &RefusalError{Code: failure.ErrorCode, Description: failure.ErrorDescription}
}
