package program

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/mcpclient/oauth"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// BuiltIn is mcpclient, in this process. It can log in, and declines each form.
func BuiltIn(ctx context.Context, server Server) End {
	if err := routine(ctx, server); err != nil {
		return End{Failure: "has failed", Reason: err.Error()}
	}
	return End{}
}

func routine(ctx context.Context, server Server) error {
	options := mcpclient.Options{Name: "mcpclient", Version: "1.0", OnProgress: func(protocol.Progress) {}, OnLog: func(protocol.LogMessage) {}}
	options.Elicitation.Form = func(context.Context, *mcpclient.ElicitationRequest) (protocol.ElicitResult, error) {
		return protocol.ElicitResult{Action: protocol.ElicitDecline}, nil
	}
	pool := new(http.Transport)
	defer pool.CloseIdleConnections()
	client, err := connect(ctx, server, pool, options)
	if err != nil {
		return err
	}
	tools, err := client.ListTools(ctx)
	for _, tool := range tools.Items {
		_, failure := client.CallTool(ctx, protocol.CallToolParams{Name: tool.Name})
		err = errors.Join(err, failure)
	}
	return errors.Join(err, client.Close())
}

func connect(ctx context.Context, server Server, pool http.RoundTripper, options mcpclient.Options) (*mcpclient.Client, error) {
	if server.Transport == features.Stdio {
		socket, err := new(net.Dialer).DialContext(ctx, "tcp", server.Address)
		if err != nil {
			return nil, err
		}
		client := mcpclient.New(transport.NewStream(socket, socket, transport.StreamOptions{}), options)
		_, err = client.Initialize(ctx)
		return client, err
	}
	authorized, err := oauth.NewTransport(server.Address, oauth.Options{Login: agreeingUser{pool}, ClientName: options.Name, Base: pool})
	if err != nil {
		return nil, err
	}
	options.HTTPClient = &http.Client{Transport: authorized}
	return mcpclient.ConnectURL(ctx, server.Address, options)
}

// agreeingUser stands in for a browser at a login page that redirects at once.
type agreeingUser struct{ web http.RoundTripper }

// RedirectURL implements oauth.Login. Nothing is ever sent there.
func (agreeingUser) RedirectURL() string { return "http://127.0.0.1/callback" }

// Authorize implements oauth.Login.
func (u agreeingUser) Authorize(ctx context.Context, page string) (url.Values, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page, nil)
	if err != nil {
		return nil, err
	}
	response, err := u.web.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	callback, err := response.Location()
	if err != nil {
		return nil, err
	}
	return callback.Query(), nil
}
