package fakeserver

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

const (
	resourceMetadataPath = "/.well-known/oauth-protected-resource"
	serverMetadataPath   = "/.well-known/oauth-authorization-server"
	accessScope          = "mcp"
)

// metadata is an OAuth metadata document.
type metadata map[string]any

// guard is the resource server of protected mode. A fault replaces its functions.
type guard struct {
	issuer issuer

	admit     func(r *http.Request) bool
	tokenOf   func(r *http.Request) string
	turnAway  http.HandlerFunc
	challenge func(r *http.Request) map[string]string // the parameters of the Bearer challenge
	// These return nil for a document that is not served.
	resourceMetadata, serverMetadata func(r *http.Request) metadata
}

// protect switches protected mode on.
func (s *Server) protect() *guard {
	if s.guard == nil {
		g := &guard{tokenOf: bearerToken, resourceMetadata: describeResource, serverMetadata: describeIssuer}
		g.admit = func(r *http.Request) bool { return g.issuer.accepts(g.tokenOf(r)) }
		g.turnAway, g.challenge = g.demandToken, g.challengeFor
		s.guard = g
	}
	return s.guard
}

// install puts the guard between the Origin check and the endpoints, and adds the OAuth paths.
func (g *guard) install(s *Server) {
	check := middleware(func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		if g.admit(r) {
			next(w, r)
		} else {
			g.turnAway(w, r)
		}
	})
	s.endpoint, s.sseEndpoints = check.around(anyRequest, s.endpoint), check.around(anyRequest, s.sseEndpoints)

	routes := http.NewServeMux()
	for _, path := range []string{"", endpointPath, ssePath} {
		routes.Handle("GET "+resourceMetadataPath+path, publishing(g.resourceMetadata))
	}
	routes.Handle("GET "+serverMetadataPath, publishing(g.serverMetadata))
	routes.HandleFunc("POST "+registerPath, g.issuer.register)
	routes.HandleFunc("GET "+authorizePath, g.issuer.authorize)
	routes.HandleFunc("POST "+tokenPath, g.issuer.grant)
	routes.Handle("/", s.web)
	s.web = routes.ServeHTTP
}

func bearerToken(r *http.Request) string {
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

func (g *guard) challengeFor(r *http.Request) map[string]string {
	path := endpointPath
	if r.URL.Path != endpointPath {
		path = ssePath
	}
	params := map[string]string{"resource_metadata": originOf(r) + resourceMetadataPath + path, "scope": accessScope}
	if g.tokenOf(r) != "" {
		params["error"] = "invalid_token"
	}
	return params
}

func (g *guard) demandToken(w http.ResponseWriter, r *http.Request) {
	var params []string
	challenge := g.challenge(r)
	for _, name := range slices.Sorted(maps.Keys(challenge)) {
		params = append(params, fmt.Sprintf("%s=%q", name, challenge[name]))
	}
	w.Header().Set("WWW-Authenticate", "Bearer "+strings.Join(params, ", "))
	w.WriteHeader(http.StatusUnauthorized)
}

func describeResource(r *http.Request) metadata {
	return metadata{
		"resource":                 originOf(r) + strings.TrimPrefix(r.URL.Path, resourceMetadataPath),
		"authorization_servers":    []string{originOf(r)},
		"scopes_supported":         []string{accessScope},
		"bearer_methods_supported": []string{"header"},
	}
}

func publishing(describe func(*http.Request) metadata) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if document := describe(r); document != nil {
			document.write(w, http.StatusOK)
		} else {
			http.NotFound(w, r)
		}
	}
}

func (m metadata) write(w http.ResponseWriter, status int) {
	body, err := protocol.Marshal(m)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	writeJSON(w, status, body)
}
