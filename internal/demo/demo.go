// Package demo sets a run up so that a fault of the fake server shows.
package demo

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/suites"
)

// Prepare gives a run against the fake what a rule needs in order to apply.
func Prepare(rule string, target *suites.Target, options *suites.Options) {
	switch {
	case strings.HasPrefix(rule, "auth-"):
		target.Token = fakeserver.Token
	case rule == "origin-remote-open":
		seemRemote(target)
	case rule == "list-change-announced":
		options.Roles.ChangesList = "add_prompt"
	case rule == "resource-update-announced":
		options.Roles.ChangesResource, options.Roles.ChangedResource = "edit_readme", "fake://docs/readme"
	}
}

// seemRemote gives a target on loopback a name that looks public.
func seemRemote(target *suites.Target) {
	address, err := url.Parse(target.URL)
	if err != nil || target.RoundTripper != nil {
		return
	}
	loopback := address.Host
	address.Host = "demo.invalid"
	target.URL = address.String()
	target.RoundTripper = &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, loopback)
	}}
}
