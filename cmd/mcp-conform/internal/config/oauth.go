package config

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/mcpclient/oauth"
	"github.com/mcpconform/mcp-conform/suites"
)

const (
	clientName = "mcp-conform"
	// These bound the getting of a token, without and with a person.
	grantTimeout = 30 * time.Second
	loginTimeout = 5 * time.Minute
)

// OAuth says how to get a token: by a login in a browser, or else with client credentials.
type OAuth struct {
	Login           bool     `json:"login"`
	ClientID        string   `json:"clientId"`
	ClientSecretEnv string   `json:"clientSecretEnv"`
	Issuer          string   `json:"issuer"`
	Scopes          []string `json:"scopes"`
	// Port is that of the login's redirect URL. Zero picks a free one.
	Port uint16 `json:"port"`
}

func (o OAuth) wanted() bool {
	return o.Login || o.ClientID+o.ClientSecretEnv+o.Issuer != "" || len(o.Scopes) > 0 || o.Port != 0
}

func (o OAuth) check() error {
	if o.ClientSecretEnv != "" && o.ClientID == "" || o.ClientSecretEnv == "" && !o.Login {
		return errors.New("ask for a login, or give both a client id and the variable that holds its secret")
	}
	return nil
}

// authorization gets a token before a run. The run then sends it as it would any other,
// so that its probes without a token meet the server's own refusals.
type authorization struct {
	OAuth
	secret    string
	target    suites.Target
	openLogin func(url string) error
	// granted has had a token. It renews that with its refresh token, and opens no second login.
	granted *oauth.Transport
}

// token returns no token and no error if the server could not be reached, which the run explains better.
func (a *authorization) token(ctx context.Context) (string, error) {
	if a.granted != nil {
		return a.provoke(ctx, a.granted, grantTimeout)
	}
	options := oauth.Options{
		ClientID: a.ClientID, ClientSecret: a.secret, ClientName: clientName,
		Issuer: a.Issuer, Scopes: a.Scopes, Base: a.target.RoundTripper,
	}
	limit := grantTimeout
	if a.Login {
		login, err := oauth.NewBrowserLogin(int(a.Port), a.openLogin)
		if err != nil {
			return "", err
		}
		defer login.Close()
		options.Login, limit = login, loginTimeout
	}
	transport, err := oauth.NewTransport(a.target.URL, options)
	if err != nil {
		return "", err
	}
	return a.provoke(ctx, transport, limit)
}

// provoke connects through transport, so that the server asks it for a token.
func (a *authorization) provoke(ctx context.Context, transport *oauth.Transport, limit time.Duration) (string, error) {
	defer transport.CloseIdleConnections()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	client, err := mcpclient.ConnectURL(ctx, a.target.URL, mcpclient.Options{
		Name: clientName, Header: a.target.Header, HTTPClient: &http.Client{Transport: transport}, Timeout: limit,
	})
	if err == nil {
		defer client.Close()
		// Some servers let anyone connect, and ask for a token later. What they answer is for the run to judge.
		_, _ = client.ListTools(ctx)
	}
	token, refusal := transport.AccessToken()
	switch {
	case token != "":
		a.granted = transport
		return token, nil
	case refusal != nil:
		return "", refusal
	case ctx.Err() != nil:
		return "", fmt.Errorf("none came within %s", limit)
	case err == nil:
		return "", errors.New("the server did not ask for one, so it was judged without")
	}
	return "", nil
}
