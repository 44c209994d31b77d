package legacy_test

import (
	"context"
	"fmt"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/legacy"
	"github.com/mcpconform/mcp-conform/transport"
)

func ExampleConnectHTTP() {
	server := fakeserver.Start(fakeserver.Options{})
	defer server.Close()

	ctx := context.Background()
	client, err := legacy.ConnectHTTP(ctx, server.URL, "my-client", "1.0.0", transport.HTTPOptions{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()

	response, err := client.SendRaw(ctx, []byte(`{"jsonrpc":"2.0","id":"mine","method":"ping"}`))
	fmt.Println(client.Server().ProtocolVersion, string(response), err)
	// Output: 2025-11-25 {"jsonrpc":"2.0","id":"mine","result":{}} <nil>
}

func ExampleHTTPTransport() {
	server := fakeserver.Start(fakeserver.Options{})
	defer server.Close()

	t, err := legacy.NewHTTPTransport(server.URL, transport.HTTPOptions{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer t.Close() // sends DELETE

	ctx := context.Background()
	for _, message := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",
			"capabilities":{},"clientInfo":{"name":"my-client","version":"1.0.0"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		`{"jsonrpc":"2.0","id":2,"method":"ping"}`,
	} {
		if err := t.Send(ctx, []byte(message)); err != nil {
			fmt.Println(err)
			return
		}
	}
	_, _ = t.Receive(ctx) // the result of initialize
	pong, err := t.Receive(ctx)
	fmt.Println(string(pong), err)
	// Output: {"jsonrpc":"2.0","id":2,"result":{}} <nil>
}
