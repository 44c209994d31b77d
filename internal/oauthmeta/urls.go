package oauthmeta

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
)

const (
	wellKnownResource = "/.well-known/oauth-protected-resource"
	wellKnownOAuth    = "/.well-known/oauth-authorization-server"
	wellKnownOpenID   = "/.well-known/openid-configuration"
)

// Origin returns the scheme and host of u, in lower case and without a slash after them.
func Origin(u *url.URL) string { return strings.ToLower(u.Scheme + "://" + u.Host) }

// ResourceURLs returns where an MCP endpoint's metadata may be, in the order to try when its
// challenge names no place. RFC 9728 keeps the endpoint's query and final slash, but few
// servers route on them, so the bare path comes next, and then the root.
func ResourceURLs(endpoint *url.URL) []string {
	root := Origin(endpoint) + wellKnownResource
	exact := root
	if endpoint.Path != "/" {
		exact += endpoint.EscapedPath()
	}
	if endpoint.RawQuery != "" {
		exact += "?" + endpoint.RawQuery
	}
	return slices.Compact([]string{exact, root + barePath(endpoint), root})
}

// IssuerURLs returns where an authorization server's metadata may be, in the order to try.
func IssuerURLs(issuer *url.URL) []string {
	origin, path := Origin(issuer), barePath(issuer)
	return slices.Compact([]string{
		origin + wellKnownOAuth + path,
		origin + wellKnownOpenID + path,
		origin + path + wellKnownOpenID,
	})
}

// Covers reports whether the metadata is about endpoint: its resource is that URL, or one
// above it on the same origin, as metadata served at the root is.
func (r Resource) Covers(endpoint *url.URL) bool {
	resource, err := url.Parse(r.Resource)
	if err != nil || strings.Contains(r.Resource, "#") || !httpwire.SameOrigin(resource, endpoint) {
		return false
	}
	if resource.RawQuery != "" && resource.RawQuery != endpoint.RawQuery {
		return false
	}
	return strings.HasPrefix(barePath(endpoint)+"/", barePath(resource)+"/")
}

func barePath(u *url.URL) string { return strings.TrimSuffix(u.EscapedPath(), "/") }

// IsSecure reports whether u may carry credentials: it is https, or http on loopback.
func IsSecure(u *url.URL) bool {
	return u.Scheme == "https" && u.Hostname() != "" || u.Scheme == "http" && IsLoopback(u)
}

// IsLoopback reports whether the host of u is localhost or a loopback address.
func IsLoopback(u *url.URL) bool {
	address, err := netip.ParseAddr(u.Hostname())
	return err == nil && address.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}
