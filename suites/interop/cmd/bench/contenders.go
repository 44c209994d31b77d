//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"os/exec"

	mcpgoclient "github.com/mark3labs/mcp-go/client"
	mcpgo "github.com/mark3labs/mcp-go/mcp"
	gosdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

// canning is a canned server: at url, or else still to be started by command.
type canning struct {
	url      string
	command  []string
	revision protocol.Revision
	tool     string
}

func (c canning) cmd() *exec.Cmd { return exec.Command(c.command[0], c.command[1:]...) }

// caller is a connected client.
type caller struct {
	io.Closer
	// call calls the tool, and returns the text of the result. The floor returns none.
	call func() (string, error)
}

type contender struct {
	name    string
	connect func(context.Context, canning) (caller, error)
}

// contenders all have their default settings, and find the server's revision by themselves.
var contenders = []contender{{"floor", connectFloor}, {"mcpclient", connectOurs}, {"go-sdk", connectGoSDK}, {"mcp-go", connectMCPGo}}

var arguments = map[string]any{"city": "Lisbon"}

func (c canning) expectRevision(got string) error {
	if got != string(c.revision) {
		return fmt.Errorf("it speaks %s, not %s", got, c.revision)
	}
	return nil
}

func connectOurs(ctx context.Context, to canning) (_ caller, err error) {
	var client *mcpclient.Client
	if to.url != "" {
		client, err = mcpclient.ConnectURL(ctx, to.url, mcpclient.Options{})
	} else {
		client, err = mcpclient.ConnectCommand(ctx, to.cmd(), mcpclient.Options{})
	}
	if err != nil {
		return caller{}, err
	}
	return caller{client, func() (string, error) {
		result, err := client.CallTool(ctx, protocol.CallToolParams{Name: to.tool, Arguments: arguments})
		if err != nil {
			return "", err
		}
		return result.Content[0].Text, nil
	}}, to.expectRevision(string(client.Server().Revision))
}

func connectGoSDK(ctx context.Context, to canning) (caller, error) {
	var transport gosdk.Transport = &gosdk.StreamableClientTransport{Endpoint: to.url}
	if to.url == "" {
		transport = &gosdk.CommandTransport{Command: to.cmd()}
	}
	session, err := gosdk.NewClient(&gosdk.Implementation{Name: "bench", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return caller{}, err
	}
	return caller{session, func() (string, error) {
		result, err := session.CallTool(ctx, &gosdk.CallToolParams{Name: to.tool, Arguments: arguments})
		if err != nil {
			return "", err
		}
		return result.Content[0].(*gosdk.TextContent).Text, nil
	}}, to.expectRevision(session.InitializeResult().ProtocolVersion)
}

func connectMCPGo(ctx context.Context, to canning) (_ caller, err error) {
	var client *mcpgoclient.Client
	if to.url != "" {
		client, err = mcpgoclient.NewStreamableHttpClient(to.url)
	} else {
		client, err = mcpgoclient.NewStdioMCPClient(to.command[0], nil, to.command[1:]...)
	}
	if err != nil {
		return caller{}, err
	}
	if err := client.Start(ctx); err != nil {
		return caller{}, err
	}
	server, err := client.Initialize(ctx, mcpgo.InitializeRequest{Params: mcpgo.InitializeParams{ClientInfo: mcpgo.Implementation{Name: "bench", Version: "1"}}})
	if err != nil {
		return caller{}, err
	}
	return caller{client, func() (string, error) {
		result, err := client.CallTool(ctx, mcpgo.CallToolRequest{Params: mcpgo.CallToolParams{Name: to.tool, Arguments: arguments}})
		if err != nil {
			return "", err
		}
		return result.Content[0].(mcpgo.TextContent).Text, nil
	}}, to.expectRevision(server.ProtocolVersion)
}
