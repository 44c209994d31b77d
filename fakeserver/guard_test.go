package fakeserver_test

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/mcpclient/oauth"
)

// instantLogin reads the authorization server's redirect, after edit has had its way with the request.
type instantLogin struct{ edit func(query url.Values) }

func (instantLogin) RedirectURL() string { return "http://127.0.0.1/callback" }

func (l instantLogin) Authorize(ctx context.Context, address string) (url.Values, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if query := request.URL.Query(); l.edit != nil {
		l.edit(query)
		request.URL.RawQuery = query.Encode()
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	back, err := response.Location()
	if err != nil {
		return nil, err
	}
	return back.Query(), nil
}

var _ = Describe("Protected mode", func() {
	initializeAs := func(options oauth.Options) (string, error) {
		server := fakeserver.Start(fakeserver.Options{Protected: true})
		DeferCleanup(server.Close)
		transport, err := oauth.NewTransport(server.URL, options)
		Expect(err).NotTo(HaveOccurred())
		response, err := (&http.Client{Transport: transport}).Post(server.URL, "application/json", strings.NewReader(
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"c","version":"1"}}}`))
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}
	setting := func(name, value string) oauth.Options {
		return oauth.Options{Login: instantLogin{func(query url.Values) { query.Set(name, value) }}}
	}

	DescribeTable("lets a client log in", func(options oauth.Options) {
		Expect(initializeAs(options)).To(ContainSubstring(`"serverInfo"`))
	},
		Entry("with registration and an authorization code", oauth.Options{Login: instantLogin{}}),
		Entry("with client credentials", oauth.Options{ClientID: fakeserver.ClientID, ClientSecret: fakeserver.ClientSecret}),
	)

	DescribeTable("refuses a login", func(options oauth.Options, cause string) {
		Expect(initializeAs(options)).Error().To(MatchError(ContainSubstring(cause)))
	},
		Entry("with a wrong secret", oauth.Options{ClientID: fakeserver.ClientID, ClientSecret: "wrong"}, "invalid_client"),
		Entry("with another verifier's challenge", setting("code_challenge", "other"), "invalid_grant"),
		Entry("without S256", setting("code_challenge_method", "plain"), "invalid_request"),
		Entry("with a redirect URI that is not registered", setting("redirect_uri", "http://127.0.0.1/other"), "no Location"),
	)
})
