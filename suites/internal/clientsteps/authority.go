package clientsteps

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/oauth2"

	"github.com/mcpconform/mcp-conform/mcpclient/oauth"
	"github.com/mcpconform/mcp-conform/protocol"
)

// origin stands for the server's origin in the features, since its port differs on every run.
const origin = "ORIGIN"

// authority guards the fake server, and is its authorization server and a user who agrees.
type authority struct {
	world  *World
	client oauth.Options
	issuerSettings

	logins          sync.Map // a code to the query of its login
	access, refresh sync.Map // a token to its scopes
}

// issuerSettings are what a scenario can change.
type issuerSettings struct {
	resourceMetadataPath, issuerMetadataPath string
	namesMetadata                            bool
	metadata                                 object
	scopeNeeded                              map[string]string // by method
	callback                                 url.Values        // replaces parts of the authorization response
}

func newAuthority(w *World) *authority {
	a := &authority{world: w, issuerSettings: plainIssuer()}
	a.client = oauth.Options{Login: a, ClientName: w.clientOptions.Name}
	return a
}

func plainIssuer() issuerSettings {
	const issuer = origin + "/tenant"
	return issuerSettings{
		namesMetadata: true, scopeNeeded: map[string]string{}, callback: url.Values{},
		resourceMetadataPath: "/.well-known/oauth-protected-resource/mcp",
		issuerMetadataPath:   "/.well-known/oauth-authorization-server/tenant",
		metadata: object{
			"issuer": issuer, "code_challenge_methods_supported": []string{"S256"}, "authorization_response_iss_parameter_supported": true,
			"response_types_supported": []string{"code"}, "grant_types_supported": []string{"authorization_code", "refresh_token", "client_credentials"},
			"token_endpoint_auth_methods_supported": []string{"none", "client_secret_basic", "client_secret_post"},
			"authorization_endpoint":                issuer + "/authorize", "token_endpoint": issuer + "/token", "registration_endpoint": issuer + "/register",
		},
	}
}

// transport returns the client's side of it all.
func (a *authority) transport(serverURL string, base http.RoundTripper) (http.RoundTripper, error) {
	a.client.Base = base
	return oauth.NewTransport(serverURL, a.client)
}

func (a *authority) protect(server http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if a.admits(w, r) {
			server.ServeHTTP(w, r)
		}
	})
	mux.HandleFunc("GET "+a.resourceMetadataPath, func(w http.ResponseWriter, r *http.Request) {
		answer(w, r, http.StatusOK, object{"resource": origin + "/mcp", "authorization_servers": []string{origin + "/tenant"}, "scopes_supported": []string{"read"}})
	})
	mux.HandleFunc("GET "+a.issuerMetadataPath, func(w http.ResponseWriter, r *http.Request) { answer(w, r, http.StatusOK, a.metadata) })
	mux.HandleFunc("POST /tenant/register", a.register)
	mux.HandleFunc("GET /tenant/authorize", func(w http.ResponseWriter, r *http.Request) {
		back, err := url.Parse(r.FormValue("redirect_uri"))
		if err != nil {
			http.Error(w, "redirect_uri is no URL", http.StatusBadRequest)
			return
		}
		back.RawQuery = a.agree(r.Host, r.URL.Query()).Encode()
		http.Redirect(w, r, back.String(), http.StatusFound)
	})
	mux.HandleFunc("POST /tenant/token", a.issueToken)
	return mux
}

// register repeats what the client has said of itself, as RFC 7591 wants.
func (a *authority) register(w http.ResponseWriter, r *http.Request) {
	given, registered := peekBody(r), object{}
	if protocol.Unmarshal(given, &registered) != nil || registered == nil {
		answer(w, r, http.StatusBadRequest, object{"error": "invalid_client_metadata"})
		return
	}
	a.world.show(registrationEndpoint, given)
	if registered["client_id"] = "registered-client"; registered["token_endpoint_auth_method"] != "none" {
		registered["client_secret"], registered["client_secret_expires_at"] = rand.Text(), 0
	}
	answer(w, r, http.StatusCreated, registered)
}

func answer(w http.ResponseWriter, r *http.Request, status int, document object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(bytes.ReplaceAll(encode(document), []byte(origin), []byte("http://"+r.Host))) // or the client has gone
}

func peekBody(r *http.Request) jsontext.Value {
	body, _ := io.ReadAll(r.Body) // a part of it is refused further on
	r.Body = io.NopCloser(bytes.NewReader(body))
	return body
}

// admits challenges a request whose token is unknown, or lacks a scope.
func (a *authority) admits(w http.ResponseWriter, r *http.Request) bool {
	message, _ := protocol.Decode(peekBody(r)) // a GET needs no scope
	token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	scopes, known := a.access.Load(token)
	challenge, status := `Bearer realm="mcp"`, http.StatusUnauthorized
	if isBearer && known {
		needed := a.scopeNeeded[message.Method]
		if needed == "" || slices.Contains(strings.Fields(scopes.(string)), needed) {
			return true
		}
		challenge, status = fmt.Sprintf(`Bearer error="insufficient_scope", scope=%q`, needed), http.StatusForbidden
	}
	if a.namesMetadata {
		challenge += fmt.Sprintf(", resource_metadata=%q", "http://"+r.Host+a.resourceMetadataPath)
	}
	w.Header().Set("WWW-Authenticate", challenge)
	w.WriteHeader(status)
	return false
}

func (a *authority) issueToken(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm() // what cannot be read grants nothing
	if id, secret, found := r.BasicAuth(); found {
		r.Form["client_id"], r.Form["client_secret"] = []string{id}, []string{secret}
	}
	a.showForm(tokenEndpoint, r.Host, r.Form)
	scopes, granted := a.grant(r.Form)
	if !granted {
		answer(w, r, http.StatusBadRequest, object{"error": "invalid_grant"})
		return
	}
	access, refresh := rand.Text(), rand.Text()
	a.access.Store(access, scopes)
	a.refresh.Store(refresh, scopes)
	answer(w, r, http.StatusOK, object{"token_type": "Bearer", "access_token": access, "refresh_token": refresh, "expires_in": 3600})
}

func (a *authority) grant(form url.Values) (scopes any, granted bool) {
	switch form.Get("grant_type") {
	case "authorization_code":
		stored, _ := a.logins.LoadAndDelete(form.Get("code"))
		login, _ := stored.(url.Values)
		return login.Get("scope"), login.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(form.Get("code_verifier"))
	case "refresh_token":
		return a.refresh.LoadAndDelete(form.Get("refresh_token"))
	case "client_credentials":
		return form.Get("scope"), form.Has("client_secret")
	}
	return nil, false
}

func (a *authority) showForm(party, host string, form url.Values) {
	fields := object{}
	for name := range form {
		fields[name] = strings.ReplaceAll(form.Get(name), "http://"+host, origin)
	}
	a.world.show(party, fields)
}

// RedirectURL implements oauth.Login. Nothing is ever sent there.
func (a *authority) RedirectURL() string { return "http://127.0.0.1/callback" }

// Authorize implements oauth.Login.
func (a *authority) Authorize(_ context.Context, authorizationURL string) (url.Values, error) {
	page, err := url.Parse(authorizationURL)
	if err != nil {
		return nil, err
	}
	return a.agree(page.Host, page.Query()), nil
}

// agree returns the query with which the user comes back from a login.
func (a *authority) agree(host string, login url.Values) url.Values {
	code := rand.Text()
	a.showForm(loginPage, host, login)
	a.logins.Store(code, login)
	response := url.Values{"code": {code}, "state": login["state"], "iss": {"http://" + host + "/tenant"}}
	maps.Copy(response, a.callback)
	return response
}
