package oauth_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/jarcoal/httpmock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.uber.org/goleak"
	"golang.org/x/oauth2"

	"github.com/mcpconform/mcp-conform/mcpclient/oauth"
)

func TestOAuth(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "oauth")
}

var _ = BeforeEach(func() {
	before := goleak.IgnoreCurrent()
	DeferCleanup(func() {
		Expect(goleak.Find(before, goleak.IgnoreAnyFunction("github.com/onsi/ginkgo/v2/internal.(*Suite).runNode.func3"))).To(Succeed())
	})
})

const (
	serverURL   = "https://mcp.test/mcp"
	resourceURL = "https://mcp.test/.well-known/oauth-protected-resource/mcp"
	issuer      = "https://auth.test/tenant"
	issuerURL   = "https://auth.test/.well-known/oauth-authorization-server/tenant"
)

type object = map[string]any

// world is an MCP server, its authorization server and a user who agrees, all in memory.
// A spec changes it through its fields, or by replacing a responder.
type world struct {
	*httpmock.MockTransport
	resource, server, token object
	challenge               string
	// needs is the scope that the MCP server asks of a token.
	needs string
	// user may change the authorization response.
	user func(ctx context.Context, response url.Values) error

	mu            sync.Mutex
	valid         map[string]string // the scopes of each access token
	seen          []string
	logins        []url.Values
	tokenRequests []url.Values // with Basic credentials under "basic"
	registrations []string
}

func newWorld() *world {
	w := &world{
		MockTransport: httpmock.NewMockTransport(),
		resource:      object{"resource": serverURL},
		token:         object{"token_type": "bearer", "refresh_token": "refresh", "expires_in": 3600},
		challenge:     "Bearer",
		valid:         map[string]string{},
		user:          func(context.Context, url.Values) error { return nil },
	}
	w.RegisterNoResponder(httpmock.NewStringResponder(http.StatusNotFound, "not found"))
	w.RegisterResponder(http.MethodPost, serverURL, w.serveMCP)
	w.RegisterResponder(http.MethodDelete, serverURL, w.serveMCP)
	w.publish(resourceURL, w.resource)
	w.useIssuer(issuer)
	w.publish(issuerURL, w.server)
	return w
}

func (w *world) useIssuer(name string) {
	w.resource["authorization_servers"] = []string{name}
	w.server = object{
		"issuer": name, "code_challenge_methods_supported": []string{"S256"},
		"authorization_endpoint": name + "/authorize", "token_endpoint": name + "/token", "registration_endpoint": name + "/register",
	}
	w.RegisterResponder(http.MethodPost, name+"/token", w.serveToken)
	w.RegisterResponder(http.MethodPost, name+"/register", func(r *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(r.Body)
		w.registrations = append(w.registrations, string(body))
		return httpmock.NewJsonResponse(http.StatusCreated, object{"client_id": "id at " + name})
	})
}

func (w *world) publish(at string, document object) {
	w.RegisterResponder(http.MethodGet, at, func(*http.Request) (*http.Response, error) {
		return httpmock.NewJsonResponse(http.StatusOK, document)
	})
}

func (w *world) answer(method, at string, status int, body object) {
	w.RegisterResponder(method, at, httpmock.NewJsonResponderOrPanic(status, body))
}

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.seen = append(w.seen, r.URL.String())
	return w.MockTransport.RoundTrip(r)
}

func challenged(status int, challenge string) *http.Response {
	response := httpmock.NewStringResponse(status, "refused")
	response.Header.Set("WWW-Authenticate", challenge)
	return response
}

func (w *world) serveMCP(r *http.Request) (*http.Response, error) {
	scopes, valid := w.valid[r.Header.Get("Authorization")]
	switch {
	case !valid:
		return challenged(http.StatusUnauthorized, w.challenge), nil
	case !strings.Contains(scopes, w.needs):
		return challenged(http.StatusForbidden, fmt.Sprintf("Bearer error=insufficient_scope, scope=%q", w.needs)), nil
	}
	body, err := io.ReadAll(r.Body)
	return httpmock.NewBytesResponse(http.StatusOK, body), err
}

func (w *world) serveToken(r *http.Request) (*http.Response, error) {
	if err := r.ParseForm(); err != nil {
		return nil, err
	}
	if id, secret, found := r.BasicAuth(); found {
		r.Form.Set("basic", id+":"+secret)
	}
	w.tokenRequests = append(w.tokenRequests, r.Form)
	granted := r.Form
	if len(w.logins) > 0 {
		granted = w.logins[len(w.logins)-1]
	}
	if r.Form.Has("code") && oauth2.S256ChallengeFromVerifier(r.Form.Get("code_verifier")) != granted.Get("code_challenge") {
		return httpmock.NewJsonResponse(http.StatusBadRequest, object{"error": "invalid_grant"})
	}
	access := fmt.Sprint("token", len(w.tokenRequests))
	w.valid["Bearer "+access], w.token["access_token"] = granted.Get("scope"), access
	return httpmock.NewJsonResponse(http.StatusOK, w.token)
}

func (*world) RedirectURL() string { return "http://127.0.0.1:7/callback" }

func (w *world) Authorize(ctx context.Context, authorizationURL string) (url.Values, error) {
	page, err := url.Parse(authorizationURL)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	w.logins = append(w.logins, page.Query())
	w.mu.Unlock()
	response := url.Values{"code": {"code"}, "state": page.Query()["state"]}
	return response, w.user(ctx, response)
}

func (w *world) connect(options oauth.Options) *http.Client {
	options.Base = w
	transport, err := oauth.NewTransport(serverURL, options)
	Expect(err).NotTo(HaveOccurred())
	return &http.Client{Transport: transport}
}

func (w *world) asUser() *http.Client { return w.connect(oauth.Options{Login: w}) }

// send returns the status, having checked that a 200 echoes the body, which has no GetBody.
func send(ctx context.Context, client *http.Client, method string) (int, error) {
	request, err := http.NewRequestWithContext(ctx, method, serverURL, io.NopCloser(strings.NewReader("message")))
	Expect(err).NotTo(HaveOccurred())
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	Expect(request.Header).To(BeEmpty())
	if response.StatusCode == http.StatusOK {
		Expect(io.ReadAll(response.Body)).To(BeEquivalentTo("message"))
	}
	return response.StatusCode, nil
}

func post(client *http.Client) (int, error) {
	return send(context.Background(), client, http.MethodPost)
}

func column(requests []url.Values, name string) []string {
	var values []string
	for _, request := range requests {
		values = append(values, request.Get(name))
	}
	return values
}
