// Command official-client drives mcpclient for the client mode of
// @modelcontextprotocol/conformance, which passes a server's URL as the last argument and
// describes the scenario in the environment.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/mcpclient/oauth"
	"github.com/mcpconform/mcp-conform/protocol"
)

const name = "mcp-conform-official-client"

// scenario is what the suite says about a run.
type scenario struct {
	Name         string                    `json:"name"`
	ClientID     string                    `json:"client_id"`
	ClientSecret string                    `json:"client_secret"`
	Issuer       string                    `json:"issuer"`
	ToolCalls    []protocol.CallToolParams `json:"toolCalls"`
}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 1 {
		return errors.New("usage: official-client URL")
	}
	s := scenario{Name: os.Getenv("MCP_CONFORMANCE_SCENARIO")}
	if details := os.Getenv("MCP_CONFORMANCE_CONTEXT"); details != "" {
		if err := protocol.Unmarshal([]byte(details), &s); err != nil {
			return fmt.Errorf("MCP_CONFORMANCE_CONTEXT: %w", err)
		}
	}
	login, err := oauth.NewBrowserLogin(0, browse)
	if err != nil {
		return err
	}
	defer login.Close()
	httpClient, err := authorizingClient(args[0], s, login)
	if err != nil {
		return err
	}
	client, err := mcpclient.ConnectURL(ctx, args[0], mcpclient.Options{
		Name:        name,
		Version:     "1",
		Revision:    protocol.Revision(os.Getenv("MCP_CONFORMANCE_PROTOCOL_VERSION")),
		HTTPClient:  httpClient,
		Elicitation: mcpclient.Elicitation{Form: acceptDefaults},
		OnWarning:   func(err error) { fmt.Fprintln(os.Stderr, "warning:", err) },
	})
	if err != nil {
		return err
	}
	defer client.Close()
	return exercise(ctx, client, s)
}

func acceptDefaults(context.Context, *mcpclient.ElicitationRequest) (protocol.ElicitResult, error) {
	return protocol.ElicitResult{Action: protocol.ElicitAccept}, nil
}
