package oauth

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
)

// maxRetries allows a request a refresh, a login and a step-up.
const maxRetries = 3

// Transport is an http.RoundTripper that authorizes the requests to one MCP server's origin,
// and passes all others on untouched. It is safe for concurrent use.
//
// It answers a 401, or a 403 that asks for more scopes, by getting a token and sending the
// request again, within the request's context. When no new token can help, it returns the
// server's response. Tokens and registrations are kept in memory only.
type Transport struct {
	endpoint *url.URL
	base     http.RoundTripper

	// turn is held while authorizer is in use. Unlike a mutex, waiting for it can be cancelled.
	turn       chan struct{}
	authorizer *authorizer
	latest     atomic.Pointer[outcome]
}

// outcome is what the latest attempt to get a token left. It is replaced, never changed, so
// a request can tell that another one has made an attempt since it looked.
type outcome struct {
	grant *grant // nil before the first success
	err   error
}

// NewTransport returns a Transport for the MCP server at serverURL, which must be https or
// on loopback. It sends nothing yet.
func NewTransport(serverURL string, options Options) (*Transport, error) {
	endpoint, err := url.Parse(serverURL)
	if err != nil {
		return nil, fmt.Errorf("oauth: %w", err)
	}
	if !oauthmeta.IsSecure(endpoint) {
		return nil, fmt.Errorf("oauth: %w", untrusted("%q is neither https nor on loopback", endpoint.Redacted()))
	}
	if err := options.validate(); err != nil {
		return nil, fmt.Errorf("oauth: %w", err)
	}
	if options.Base == nil {
		options.Base = http.DefaultTransport
	}
	t := &Transport{endpoint: endpoint, base: options.Base, turn: make(chan struct{}, 1), authorizer: newAuthorizer(endpoint, options)}
	t.latest.Store(&outcome{})
	return t, nil
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !httpwire.SameOrigin(request.URL, t.endpoint) {
		return t.base.RoundTrip(request)
	}
	request, err := repeatable(request)
	if err != nil {
		return nil, err
	}
	ctx := request.Context()
	seen, err := t.unexpired(ctx)
	if err != nil {
		return nil, err
	}
	// A DELETE ends a session, which is not worth a user's attention.
	tried := attempts{unattended: request.Method == http.MethodDelete}
	for retries := 0; ; retries++ {
		response, err := t.send(request, seen.grant)
		if err != nil {
			return nil, err
		}
		challenge, challenged := challengeOf(response)
		if !challenged || retries == maxRetries || !t.authorizer.canAnswer(challenge, seen.grant, tried) {
			return response, nil
		}
		httpwire.Discard(response.Body)
		seen, err = t.renew(ctx, seen, func(old *grant) (*grant, error) {
			return t.authorizer.answer(ctx, challenge, old, &tried)
		})
		if err != nil {
			return nil, err
		}
	}
}

// CloseIdleConnections closes those of Options.Base, if it can.
func (t *Transport) CloseIdleConnections() { (&http.Client{Transport: t.base}).CloseIdleConnections() }

// unexpired returns the latest outcome, after refreshing its token if that is due.
func (t *Transport) unexpired(ctx context.Context) (*outcome, error) {
	seen := t.latest.Load()
	if seen.grant == nil || seen.grant.token.Valid() || !t.authorizer.canRefresh(seen.grant) {
		return seen, nil
	}
	return t.renew(ctx, seen, func(old *grant) (*grant, error) { return t.authorizer.refresh(ctx, old) })
}

// renew replaces seen with what obtain returns. If another request has replaced it first, that
// outcome is shared, a failure too: a user who says no is not asked once for each request.
func (t *Transport) renew(ctx context.Context, seen *outcome, obtain func(old *grant) (*grant, error)) (*outcome, error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return nil, fmt.Errorf("oauth: waiting for a token: %w", context.Cause(ctx))
	}
	if latest := t.latest.Load(); latest != seen {
		return latest, latest.err
	}
	next := &outcome{}
	if next.grant, next.err = obtain(seen.grant); next.err != nil {
		next.grant, next.err = seen.grant, fmt.Errorf("oauth: %w", next.err)
		if ctx.Err() != nil {
			return nil, next.err // only this request gave up, so the next in line tries
		}
	}
	t.latest.Store(next)
	return next, next.err
}

func (t *Transport) send(request *http.Request, with *grant) (*http.Response, error) {
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		var err error
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	if with != nil {
		request.Header.Set("Authorization", "Bearer "+with.token.AccessToken)
	}
	return t.base.RoundTrip(request)
}

// repeatable closes the body of request, and returns a request whose GetBody yields it.
func repeatable(request *http.Request) (*http.Request, error) {
	if request.Body == nil || request.Body == http.NoBody {
		return request, nil
	}
	defer request.Body.Close()
	if request.GetBody != nil {
		return request, nil
	}
	body, err := io.ReadAll(request.Body)
	request = request.Clone(request.Context())
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	return request, err
}

// challengeOf reports whether response asks for another token. A 401 does even without a
// Bearer challenge, which 2025-03-26 did not require.
func challengeOf(response *http.Response) (oauthmeta.Challenge, bool) {
	if response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return oauthmeta.Challenge{}, false
	}
	challenge, _ := oauthmeta.BearerChallenge(response.Header)
	return challenge, response.StatusCode == http.StatusUnauthorized || challenge.Error == oauthmeta.InsufficientScope
}
