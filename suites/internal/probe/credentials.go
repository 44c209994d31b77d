package probe

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Credentials are what an unauthenticated request presents in the place of the user's.
type Credentials int

// None of these can carry a real token, so none can put one in a URL.
const (
	NoToken Credentials = iota + 1
	BadToken
	BadTokenInQuery
)

const madeUpToken = "mcp-conform-made-up-token"

type credentialsKey struct{}

// HasBearerToken reports whether the user's credentials include a bearer token.
func (s *Server) HasBearerToken() bool {
	return strings.HasPrefix(strings.ToLower(s.Header.Get("Authorization")), "bearer ")
}

// doUnauthenticated leaves no stream open that the server should not have opened.
func (c *Client) doUnauthenticated(ctx context.Context, request Request) Reply {
	p := c.Send(ctx, request)
	reply := p.WaitAtMost(ctx, c.server.Timeout)
	if request.Method == protocol.MethodInitialize {
		c.adopt(reply) // so that Close ends the session
	}
	if request.Verb == http.MethodGet || reply.Err != nil {
		p.hangUp()
	}
	return reply
}

// withCredentials returns request with these in the place of the user's. Beside a bearer token, the user's
// other headers are taken to be for a gateway, and stay.
func (s *Server) withCredentials(request *http.Request, credentials Credentials) *http.Request {
	request = request.Clone(request.Context())
	for name := range s.Header {
		if name == "Authorization" || name == "Cookie" || !s.HasBearerToken() {
			request.Header.Del(name)
		}
	}
	switch credentials {
	case BadToken:
		request.Header.Set("Authorization", "Bearer "+madeUpToken)
	case BadTokenInQuery:
		request.URL.RawQuery = strings.TrimPrefix(request.URL.RawQuery+"&access_token="+madeUpToken, "&")
	case NoToken:
	}
	return request
}

// wire keeps cookies and follows redirects on top of base. An unauthenticated request follows only those
// that lead where the user's own requests have been: any other, such as to a login page, is the server's answer.
func (s *Server) wire(base http.RoundTripper, jar http.CookieJar) http.RoundTripper {
	place := func(u *url.URL) string { return u.Scheme + "://" + u.Host + u.Path }
	forUser := httpwire.FollowRedirects(httpwire.KeepCookies(roundTripFunc(func(request *http.Request) (*http.Response, error) {
		s.visited.Store(place(request.URL), true)
		return base.RoundTrip(request)
	}), jar))
	unauthenticated := followOnly(httpwire.KeepCookies(base, unauthenticatedJar{jar, s}), func(to *url.URL) bool {
		_, visited := s.visited.Load(place(to))
		return visited
	})
	return roundTripFunc(func(request *http.Request) (*http.Response, error) {
		if credentials, _ := request.Context().Value(credentialsKey{}).(Credentials); credentials != 0 {
			return unauthenticated.RoundTrip(s.withCredentials(request, credentials))
		}
		return forUser.RoundTrip(request)
	})
}

// followOnly follows the redirects that allowed accepts, and returns any other as the response.
func followOnly(base http.RoundTripper, allowed func(*url.URL) bool) http.RoundTripper {
	return httpwire.FollowRedirects(roundTripFunc(func(request *http.Request) (*http.Response, error) {
		response, err := base.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		if to, err := request.URL.Parse(response.Header.Get("Location")); err != nil || !allowed(to) {
			response.Header.Del("Location") // the transcript has its own copy
		}
		return response, nil
	}))
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
