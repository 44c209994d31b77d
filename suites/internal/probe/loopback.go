package probe

import (
	"net/netip"
	"net/url"
	"strings"
)

// IsLoopback reports whether the server's URL names this machine.
func (s *Server) IsLoopback() bool {
	address, err := url.Parse(s.URL)
	return err == nil && IsLoopbackHost(address.Hostname())
}

// IsLoopbackHost reports whether a host name or address stands for this machine.
func IsLoopbackHost(host string) bool {
	host = strings.ToLower(host)
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && (ip.IsLoopback() || ip.IsUnspecified())
}
