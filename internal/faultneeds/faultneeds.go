// Package faultneeds says what a run needs for a fault of the fake server to show.
// It is only data, so that both the demo and the tests of suites can use it.
package faultneeds

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/ruleglob"
)

// Needs are the settings without which a rule does not apply to the fake.
type Needs struct {
	// Token is set if the run has to hold fakeserver.Token.
	Token bool
	// Remote is set if the fake must not seem to be on loopback; see SeemRemote.
	Remote bool
	// Slash is set if the URL has to end with a slash.
	Slash bool
	// Writers is set if the run has to call the tools that are not read-only.
	Writers bool
	// Contract is set if the run has to have the contract of the fake without its faults, with its resources.
	Contract bool
	// These name the fake's tools and resource for the roles of the same names.
	ChangesList, ChangesResource, ChangedResource string
}

// Of returns what the rules need between them.
func Of(rules ...string) (needs Needs) {
	for _, rule := range rules {
		switch {
		case strings.HasPrefix(rule, "auth-"), rule == "log-hides-credentials", rule == "credentials-not-echoed", rule == "cors-preflight-open", rule == "ext-tasks-token-checked":
			needs.Token = true
		case ruleglob.Matches(rule, ruleglob.Contracts):
			needs.Contract = true
		case rule == "origin-remote-open":
			needs.Remote = true
		case rule == "endpoint-without-slash":
			needs.Slash = true
		case rule == "tool-idempotent-kept":
			needs.Writers = true
		case rule == "list-change-announced":
			needs.ChangesList = "add_prompt"
		case rule == "resource-update-announced":
			needs.ChangesResource, needs.ChangedResource = "edit_readme", "fake://docs/readme"
		}
	}
	return needs
}

// SeemRemote gives a URL on loopback a name that looks public, and a transport that still dials loopback.
func SeemRemote(loopback string) (remote string, transport http.RoundTripper) {
	address, err := url.Parse(loopback)
	if err != nil {
		return loopback, nil
	}
	host := address.Host
	address.Host = "demo.invalid"
	return address.String(), &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, host)
	}}
}
