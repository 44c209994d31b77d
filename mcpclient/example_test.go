package mcpclient_test

import (
	"context"
	"fmt"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

func ExampleConnectURL() {
	server := fakeserver.Start(fakeserver.Options{})
	defer server.Close()

	ctx := context.Background()
	client, err := mcpclient.ConnectURL(ctx, server.URL, mcpclient.Options{Name: "example", Version: "1.0"})
	if err != nil {
		panic(err)
	}
	defer client.Close()

	result, err := client.CallTool(ctx, protocol.CallToolParams{Name: "echo", Arguments: map[string]any{"text": "hello"}})
	if err != nil {
		panic(err)
	}
	fmt.Println(client.Server().Revision, result.Content[0].Text)
	// Output: 2026-07-28 {"text":"hello"}
}

func ExampleClient_Tools() {
	server := fakeserver.Start(fakeserver.Options{})
	defer server.Close()

	ctx := context.Background()
	client, err := mcpclient.ConnectURL(ctx, server.URL, mcpclient.Options{Revision: protocol.Rev20250618})
	if err != nil {
		panic(err)
	}
	defer client.Close()

	for tool, err := range client.Tools(ctx) {
		if err != nil {
			panic(err)
		}
		if tool.Name == "echo" {
			fmt.Println("found", tool.Name)
			break // later pages are not fetched
		}
	}
	// Output: found echo
}
