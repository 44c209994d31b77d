// Package httpwire holds the HTTP client code that the transports of both eras share.
package httpwire

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

const maxRedirects = 5

// ErrTooManyRedirects means that a request was still being redirected after five hops.
var ErrTooManyRedirects = errors.New("too many redirects")

// FollowRedirects returns base with up to five redirects of status 301, 302, 307 or 308
// followed. The method and the body are kept. From the first hop to another origin on, only
// the MCP protocol headers, Accept and Content-Type are sent. A redirect without a Location,
// or of a request with a body and no GetBody, is returned as it is.
//
// An http.Client on top must set CheckRedirect to return http.ErrUseLastResponse, or it
// follows what is left by its own rules.
func FollowRedirects(base http.RoundTripper) http.RoundTripper { return follower{base} }

type follower struct{ base http.RoundTripper }

func (f follower) RoundTrip(request *http.Request) (*http.Response, error) {
	for hops := 0; ; hops++ {
		response, err := f.base.RoundTrip(request)
		if err != nil || !canFollow(request, response) {
			return response, err
		}
		Discard(response.Body)
		if hops == maxRedirects {
			return nil, fmt.Errorf("%w: more than %d", ErrTooManyRedirects, maxRedirects)
		}
		if request, err = redirected(request, response.Header.Get("Location")); err != nil {
			return nil, err
		}
	}
}

func canFollow(request *http.Request, response *http.Response) bool {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		repeatable := request.GetBody != nil || request.Body == nil || request.Body == http.NoBody
		return repeatable && response.Header.Get("Location") != ""
	}
	return false
}

func redirected(request *http.Request, location string) (*http.Request, error) {
	target, err := request.URL.Parse(location)
	if err != nil {
		return nil, fmt.Errorf("redirect: %w", err)
	}
	next := request.Clone(request.Context())
	next.URL = target
	if !SameOrigin(request.URL, target) {
		next.Host = ""
		for name := range next.Header {
			if !crossesOrigins(http.CanonicalHeaderKey(name)) {
				delete(next.Header, name)
			}
		}
	}
	if request.GetBody != nil {
		next.Body, err = request.GetBody()
	}
	return next, err
}

// crossesOrigins includes the session id, which the origin that is redirected to has issued.
func crossesOrigins(header string) bool {
	switch header {
	case "Accept", "Content-Type", protocol.HeaderSessionID, protocol.HeaderProtocolVersion,
		protocol.HeaderMethod, protocol.HeaderName, protocol.HeaderLastEventID:
		return true
	}
	return strings.HasPrefix(header, protocol.HeaderParamPrefix)
}

// SameOrigin reports whether a and b agree in scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}
