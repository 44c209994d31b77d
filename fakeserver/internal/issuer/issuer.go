// Package issuer is the OAuth side of a protected fake server: an authorization server, and the
// guard that demands its tokens.
package issuer

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/protocol"
)

const (
	registerPath  = "/register"
	authorizePath = "/authorize"
	tokenPath     = "/token"
)

// Credentials are what the authorization server knows from the start.
type Credentials struct {
	// Token is a bearer token that is always good.
	Token string
	// ClientID and ClientSecret are for the client credentials grant.
	ClientID, ClientSecret string
}

// issuer is the authorization server of protected mode. It asks no user: every login succeeds.
type issuer struct {
	known   Credentials
	clients sync.Map // client id → []string of redirect URIs
	codes   sync.Map // authorization code → login
	tokens  sync.Map // access token → true
}

// login is what an authorization code is bound to.
type login struct{ client, redirect, challenge string }

func describeIssuer(r *http.Request) Metadata {
	origin := originOf(r)
	return Metadata{
		"issuer":                                         origin,
		"authorization_endpoint":                         origin + authorizePath,
		"token_endpoint":                                 origin + tokenPath,
		"registration_endpoint":                          origin + registerPath,
		"response_types_supported":                       []string{"code"},
		"grant_types_supported":                          []string{"authorization_code", "client_credentials"},
		"token_endpoint_auth_methods_supported":          []string{"none", "client_secret_basic", "client_secret_post"},
		"code_challenge_methods_supported":               []string{"S256"},
		"authorization_response_iss_parameter_supported": true,
	}
}

func (i *issuer) accepts(token string) bool {
	_, issued := i.tokens.Load(token)
	return issued || token == i.known.Token
}

func oauthError(w http.ResponseWriter, status int, code, why string) {
	Metadata{"error": code, "error_description": why}.write(w, status)
}

// register makes a public client (RFC 7591).
func (i *issuer) register(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Redirects []string `json:"redirect_uris"`
	}
	if err := protocol.Unmarshal(wire.PeekBody(r), &request); err != nil {
		oauthError(w, http.StatusBadRequest, "invalid_client_metadata", "The body is not client metadata")
		return
	}
	if len(request.Redirects) == 0 || slices.ContainsFunc(request.Redirects, func(uri string) bool {
		address, err := url.Parse(uri)
		return err != nil || !oauthmeta.IsSecure(address)
	}) {
		oauthError(w, http.StatusBadRequest, "invalid_redirect_uri", "Give redirect URIs that are https or on loopback")
		return
	}
	id := rand.Text()
	i.clients.Store(id, request.Redirects)
	Metadata{
		"client_id": id, "redirect_uris": request.Redirects,
		"grant_types": []string{"authorization_code"}, "token_endpoint_auth_method": "none",
	}.write(w, http.StatusCreated)
}

func (i *issuer) authorize(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	asked := login{query.Get("client_id"), query.Get("redirect_uri"), query.Get("code_challenge")}
	stored, _ := i.clients.Load(asked.client)
	registered, _ := stored.([]string)
	back, err := url.Parse(asked.redirect)
	if err != nil || !slices.Contains(registered, asked.redirect) {
		oauthError(w, http.StatusBadRequest, "invalid_request", "No such client has registered this redirect URI")
		return
	}
	answer := back.Query()
	answer.Set("iss", originOf(r))
	if query.Has("state") {
		answer.Set("state", query.Get("state"))
	}
	switch {
	case query.Get("response_type") != "code":
		answer.Set("error", "unsupported_response_type")
	case asked.challenge == "" || query.Get("code_challenge_method") != "S256":
		answer.Set("error", "invalid_request")
	default:
		answer.Set("code", rand.Text())
		i.codes.Store(answer.Get("code"), asked)
	}
	back.RawQuery = answer.Encode()
	http.Redirect(w, r, back.String(), http.StatusFound)
}

// grant is the token endpoint.
func (i *issuer) grant(w http.ResponseWriter, r *http.Request) {
	id, secret, _ := r.BasicAuth()
	id, secret = cmp.Or(id, r.PostFormValue("client_id")), cmp.Or(secret, r.PostFormValue("client_secret"))
	switch kind, resource := r.PostFormValue("grant_type"), r.PostFormValue("resource"); {
	case kind != "authorization_code" && kind != "client_credentials":
		oauthError(w, http.StatusBadRequest, "unsupported_grant_type", "Use authorization_code or client_credentials")
	case resource != "" && !strings.HasPrefix(resource+"/", originOf(r)+"/"):
		oauthError(w, http.StatusBadRequest, "invalid_target", "The resource is another server")
	case kind == "client_credentials" && (id != i.known.ClientID || secret != i.known.ClientSecret):
		w.Header().Set("WWW-Authenticate", `Basic realm="fake"`)
		oauthError(w, http.StatusUnauthorized, "invalid_client", "The client id or secret is wrong")
	case kind == "authorization_code" && !i.redeem(id, r):
		oauthError(w, http.StatusBadRequest, "invalid_grant", "The code is spent, or belongs to another client, redirect URI or verifier")
	default:
		token := rand.Text()
		i.tokens.Store(token, true)
		Metadata{"access_token": token, "token_type": "Bearer", "scope": AccessScope}.write(w, http.StatusOK)
	}
}

// redeem spends the request's code, and reports whether the code was good.
func (i *issuer) redeem(client string, r *http.Request) bool {
	stored, _ := i.codes.LoadAndDelete(r.PostFormValue("code"))
	asked, found := stored.(login)
	digest := sha256.Sum256([]byte(r.PostFormValue("code_verifier")))
	// OAuth 2.1 lets a client leave the redirect URI out here.
	redirect := cmp.Or(r.PostFormValue("redirect_uri"), asked.redirect)
	return found && asked == login{client, redirect, base64.RawURLEncoding.EncodeToString(digest[:])}
}
