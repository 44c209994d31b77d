package clientsteps

import (
	"net/http"
	"net/url"

	"github.com/mcpconform/mcp-conform/protocol"
)

// The parts of an authorization server.
const (
	registrationEndpoint = "the registration endpoint"
	loginPage            = "the login page"
	tokenEndpoint        = "the token endpoint"
)

func (w *World) authorizationSteps() phrases {
	return phrases{
		"the server takes only tokens of the issuer \"ORIGIN/tenant\"": func() { w.authority = newAuthority(w) },
		"the server's challenge names its metadata, at {string}": func(path string) {
			w.authority.resourceMetadataPath, w.authority.namesMetadata = path, true
		},
		"{string} needs the scope {string}":             func(method, scope string) { w.authority.scopeNeeded[method] = scope },
		"the issuer's metadata is only at {string}":     func(path string) { w.authority.issuerMetadataPath = path },
		"the issuer's metadata has {json}":              func(changes string) error { return protocol.Unmarshal([]byte(changes), &w.authority.metadata) },
		"the login comes back with {string} = {string}": func(name, value string) { w.authority.callback.Set(name, value) },
		"the client has the client id {string} and the secret {string}": func(id, secret string) {
			w.authority.client.ClientID, w.authority.client.ClientSecret = id, secret
		},
		"the client has a metadata document at {string}": func(address string) { w.authority.client.ClientMetadataURL = address },
		"the client has no user":                         func() { w.authority.client.Login = nil },
		"the issuer revokes its access tokens":           func() { w.authority.access.Clear() },

		"the client has fetched exactly: {text}":      w.expectFetched,
		"the registration endpoint was given {json}":  w.wasGiven(registrationEndpoint),
		"the login page was given {json}":             w.wasGiven(loginPage),
		"the token endpoint was given {json}":         w.wasGiven(tokenEndpoint),
		"the registration endpoint was given nothing": w.wasGivenNothing(registrationEndpoint),
		"the login page was given nothing":            w.wasGivenNothing(loginPage),
		"the token endpoint was given nothing":        w.wasGivenNothing(tokenEndpoint),
	}
}

func (w *World) expectFetched(want string) error {
	var paths []string
	for _, r := range w.requestsNamed(http.MethodGet) {
		address, err := url.Parse(r.URL)
		if err != nil {
			return err
		}
		paths = append(paths, address.Path)
	}
	return expectList(paths, want)
}
