// Package oauth gets and renews the access tokens of a protected MCP server.
//
// A [Transport] does so underneath an http.Client, which is then given to the MCP client as
// its HTTPClient. It acts for a user, through a [Login], or for itself, with client credentials.
package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
)

// Options configures a Transport. It needs a Login, or else a ClientID and a ClientSecret.
type Options struct {
	// Login asks a user for access. Without one, the client credentials grant is used.
	Login Login

	// ClientID and ClientSecret are those of a client that is already registered.
	// A public client has no secret.
	ClientID, ClientSecret string
	// ClientMetadataURL is the https URL of the client's metadata document. It serves as the
	// client id when there is no ClientID and the authorization server takes such documents.
	ClientMetadataURL string
	// ClientName is the name under which the client registers itself, as a last resort.
	ClientName string

	// Issuer, if set, is the only authorization server that is used. Set it with a ClientSecret:
	// otherwise the secret goes to whichever server the MCP server names first.
	Issuer string
	// Scopes replaces the resource's scopes_supported. What a challenge asks for is added.
	Scopes []string

	// Base sends every request. The default is http.DefaultTransport.
	Base http.RoundTripper
}

// Login takes a user through an authorization server's pages. [BrowserLogin] is one.
type Login interface {
	// RedirectURL is where the user is sent afterwards. It does not change.
	RedirectURL() string
	// Authorize sends the user to authorizationURL, and returns the query with which they
	// arrive at RedirectURL. The Transport checks that query, and makes one call at a time.
	Authorize(ctx context.Context, authorizationURL string) (url.Values, error)
}

func (o Options) validate() error {
	switch {
	case o.ClientSecret != "" && o.ClientID == "":
		return errors.New("a ClientSecret needs its ClientID")
	case o.Login == nil && o.ClientSecret == "":
		return errors.New("set a Login, or a ClientID and a ClientSecret")
	}
	if o.ClientMetadataURL != "" {
		document, err := url.Parse(o.ClientMetadataURL)
		if err != nil || document.Scheme != "https" || strings.Trim(document.Path, "/") == "" {
			return fmt.Errorf("the ClientMetadataURL %q is not an https URL with a path", o.ClientMetadataURL)
		}
	}
	if o.Login != nil {
		redirect, err := url.Parse(o.Login.RedirectURL())
		if err != nil || !oauthmeta.IsSecure(redirect) {
			return fmt.Errorf("the redirect URL %q is neither https nor on loopback", o.Login.RedirectURL())
		}
	}
	return nil
}
