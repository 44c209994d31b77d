package issuer

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

const (
	resourceMetadataPath = "/.well-known/oauth-protected-resource"
	serverMetadataPath   = "/.well-known/oauth-authorization-server"
)

// AccessScope is the one scope that the server uses.
const AccessScope = "mcp"

// Metadata is an OAuth metadata document.
type Metadata map[string]any

// Guard is the resource server of protected mode. A fault replaces its functions.
type Guard struct {
	issuer issuer

	Admit     func(r *http.Request) bool
	TokenOf   func(r *http.Request) string
	TurnAway  http.HandlerFunc
	Challenge func(r *http.Request) map[string]string // the parameters of the Bearer challenge
	// These return nil for a document that is not served.
	ResourceMetadata, ServerMetadata func(r *http.Request) Metadata
}

// NewGuard returns a guard that is correct until a fault replaces its functions.
func NewGuard(known Credentials) *Guard {
	g := &Guard{issuer: issuer{known: known}, TokenOf: BearerToken, ResourceMetadata: describeResource, ServerMetadata: describeIssuer}
	g.Admit = func(r *http.Request) bool { return g.issuer.accepts(g.TokenOf(r)) }
	g.TurnAway, g.Challenge = g.demandToken, g.challengeFor
	return g
}

// Check lets only the requests that the guard admits through to next.
func (g *Guard) Check(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if g.Admit(r) {
			next(w, r)
		} else {
			g.TurnAway(w, r)
		}
	}
}

// Routes serves the OAuth paths, and leaves all others to next.
func (g *Guard) Routes(next http.HandlerFunc) http.HandlerFunc {
	routes := http.NewServeMux()
	for _, path := range []string{"", wire.EndpointPath, wire.SSEPath} {
		routes.Handle("GET "+resourceMetadataPath+path, publishing(g.ResourceMetadata))
	}
	routes.Handle("GET "+serverMetadataPath, publishing(g.ServerMetadata))
	routes.HandleFunc("POST "+registerPath, g.issuer.register)
	routes.HandleFunc("GET "+authorizePath, g.issuer.authorize)
	routes.HandleFunc("POST "+tokenPath, g.issuer.grant)
	routes.Handle("/", next)
	return routes.ServeHTTP
}

// BearerToken returns the token in the Authorization header, or "".
func BearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

func originOf(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func (g *Guard) challengeFor(r *http.Request) map[string]string {
	path := wire.EndpointPath
	if r.URL.Path != wire.EndpointPath {
		path = wire.SSEPath
	}
	params := map[string]string{"resource_metadata": originOf(r) + resourceMetadataPath + path, "scope": AccessScope}
	if g.TokenOf(r) != "" {
		params["error"] = "invalid_token"
	}
	return params
}

func (g *Guard) demandToken(w http.ResponseWriter, r *http.Request) {
	var params []string
	challenge := g.Challenge(r)
	for _, name := range slices.Sorted(maps.Keys(challenge)) {
		params = append(params, fmt.Sprintf("%s=%q", name, challenge[name]))
	}
	w.Header().Set("WWW-Authenticate", "Bearer "+strings.Join(params, ", "))
	w.WriteHeader(http.StatusUnauthorized)
}

func describeResource(r *http.Request) Metadata {
	return Metadata{
		"resource":                 originOf(r) + strings.TrimPrefix(r.URL.Path, resourceMetadataPath),
		"authorization_servers":    []string{originOf(r)},
		"scopes_supported":         []string{AccessScope},
		"bearer_methods_supported": []string{"header"},
	}
}

func publishing(describe func(*http.Request) Metadata) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if document := describe(r); document != nil {
			document.write(w, http.StatusOK)
		} else {
			http.NotFound(w, r)
		}
	}
}

func (m Metadata) write(w http.ResponseWriter, status int) {
	body, err := protocol.Marshal(m)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	wire.WriteJSON(w, status, body)
}
