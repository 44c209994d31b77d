package secrets

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Set is the secrets known so far. It is not safe for concurrent use.
type Set struct {
	given    []string
	learned  []string
	headers  []string
	redactor *transcript.Redactor // nil after a change
}

// NewSet returns the set of what was found, and of every name and value in header.
func NewSet(header http.Header, found ...[]Secret) *Set {
	s := &Set{headers: slices.Collect(maps.Keys(header))}
	for _, values := range header {
		for _, value := range values {
			s.given = append(s.given, credentialsIn(value)...)
		}
	}
	for _, secret := range slices.Concat(found...) {
		s.given = append(s.given, secret.Value)
	}
	return s
}

// Redactor returns one for all that s knows by now.
func (s *Set) Redactor() *transcript.Redactor {
	if s.redactor == nil {
		s.redactor = transcript.NewRedactor(slices.Concat(s.given, s.learned), s.headers)
	}
	return s.redactor
}

// credentialsIn returns a header's value, and the parts of it that a server may echo alone.
func credentialsIn(value string) []string {
	_, afterScheme, _ := strings.Cut(value, " ")
	_, password, _ := (&http.Request{Header: http.Header{"Authorization": {value}}}).BasicAuth()
	return []string{value, afterScheme, password}
}
