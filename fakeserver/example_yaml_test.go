package fakeserver_test

import (
	"context"
	"fmt"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

func ExampleReadScript() {
	ctx := context.Background()
	script, err := fakeserver.ReadScript("../examples/weather.yaml")
	if err != nil {
		panic(err)
	}
	fake := fakeserver.Start(fakeserver.Options{Script: script})
	defer fake.Close()

	client, err := mcpclient.ConnectURL(ctx, fake.URL, mcpclient.Options{})
	if err != nil {
		panic(err)
	}
	defer client.Close()
	for _, city := range []string{"Oslo", "Oslo", "Atlantis"} {
		_, err := client.CallTool(ctx, protocol.CallToolParams{Name: "forecast", Arguments: map[string]string{"city": city}})
		fmt.Println(city, "failed:", err != nil)
	}

	received := fake.Received()
	fmt.Println("last request:", received[len(received)-1].Message.Method)
	fmt.Println("unused reactions:", fake.CheckReactionsUsed())
	// Output:
	// Oslo failed: false
	// Oslo failed: true
	// Atlantis failed: true
	// last request: tools/call
	// unused reactions: <nil>
}
