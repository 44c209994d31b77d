package faultyclient

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"github.com/mcpconform/mcp-conform/internal/tree"
)

// fetch sends a request that is not MCP. It returns the JSON of a success, and the query of a redirect.
func (c *client) fetch(method, address, contentType, body string) (document tree.Object, back url.Values) {
	request, err := http.NewRequestWithContext(c.ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, nil
	}
	request.Header.Set("Content-Type", contentType)
	response, err := c.web.RoundTrip(request)
	if err != nil {
		return nil, nil
	}
	defer response.Body.Close()
	if location, err := response.Location(); err == nil {
		return nil, location.Query()
	}
	text, _ := io.ReadAll(response.Body) // a part of it is no JSON
	value, _ := tree.Parse(text)
	return tree.AsObject(value), nil
}

func (c *client) firstOf(addresses ...string) tree.Object {
	for _, address := range addresses {
		if document, _ := c.fetch(http.MethodGet, address, "", ""); document != nil {
			return document
		}
	}
	return nil
}

func parameter(challenge, name string) string {
	if found := regexp.MustCompile(`\b` + name + `="([^"]*)"`).FindStringSubmatch(challenge); found != nil {
		return found[1]
	}
	return ""
}

// discover returns the metadata of the server and of its issuer.
func (c *client) discover(challenge string) (resource, issuer tree.Object, _ error) {
	origin := strings.TrimSuffix(c.url, "/mcp")
	places := []string{cmp.Or(parameter(challenge, "resource_metadata"), origin+"/.well-known/oauth-protected-resource/mcp"), origin + "/.well-known/oauth-protected-resource"}
	if c.has("skips-root-metadata") {
		places = places[:1]
	}
	if resource = c.firstOf(places...); resource == nil {
		return nil, nil, errors.New("no metadata")
	}
	name, _ := resource.Array("authorization_servers")[0].(string)
	path := strings.TrimPrefix(name, origin)
	places = []string{origin + "/.well-known/oauth-authorization-server" + path, origin + "/.well-known/openid-configuration" + path, name + "/.well-known/openid-configuration"}
	if c.has("knows-no-openid") {
		places = places[:1]
	}
	switch issuer = c.firstOf(places...); {
	case issuer.Text("issuer") != name && !c.has("ignores-issuer"):
		return nil, nil, errors.New("another issuer")
	case !slices.Contains(issuer.Array("code_challenge_methods_supported"), any("S256")) && !c.has("assumes-pkce"):
		return nil, nil, errors.New("no PKCE")
	}
	return resource, issuer.With("issuer", name), nil
}

func (c *client) logIn(challenge string) error {
	resource, issuer, err := c.discover(challenge)
	if err != nil {
		return err
	}
	redirect := "http://127.0.0.1/callback"
	if c.has("redirects-to-plain-http") {
		redirect = "http://client.invalid/callback"
	}
	registration := object{"redirect_uris": []string{redirect}, "token_endpoint_auth_method": "none", "application_type": "native"}
	if c.has("no-application-type") {
		delete(registration, "application_type")
	}
	registered, _ := c.fetch(http.MethodPost, issuer.Text("registration_endpoint"), "application/json", tree.Show(registration))

	verifier, state := oauth2.GenerateVerifier(), oauth2.GenerateVerifier()
	form := url.Values{"client_id": {registered.Text("client_id")}, "redirect_uri": {redirect}, "resource": {resource.Text("resource")}}
	if c.has("no-resource") {
		form.Del("resource")
	}
	login := url.Values{"response_type": {"code"}, "state": {state}, "code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"}}
	if scope := parameter(challenge, "scope"); scope != "" || !c.has("no-scope") {
		login.Set("scope", strings.TrimSpace("read "+scope))
	}
	_, back := c.fetch(http.MethodGet, issuer.Text("authorization_endpoint")+"?"+form.Encode()+"&"+login.Encode(), "", "")
	if back.Get("state") != state && !c.has("ignores-state") || back.Get("iss") != issuer.Text("issuer") && !c.has("ignores-iss") {
		return errors.New("the response is not to this login")
	}
	grant := url.Values{"grant_type": {"authorization_code"}, "code": back["code"], "code_verifier": {verifier}}
	if c.has("no-verifier") {
		grant.Del("code_verifier")
	}
	tokens, _ := c.fetch(http.MethodPost, issuer.Text("token_endpoint"), "application/x-www-form-urlencoded", form.Encode()+"&"+grant.Encode())
	c.token = tokens.Text("access_token")
	return nil
}
