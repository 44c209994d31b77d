package fakeserver_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

func ExampleScript() {
	server, err := fakeserver.New(fakeserver.Options{Script: fakeserver.Script{
		Tools: []fakeserver.Tool{{
			Tool:  protocol.Tool{Name: "forecast"},
			Steps: []fakeserver.Step{{Text: "Sunny in ${arguments.city}."}},
		}},
		Reactions: []fakeserver.Reaction{{
			When:  fakeserver.Match{Method: protocol.MethodCallTool, Nth: 2},
			Steps: []fakeserver.Step{{Fail: &protocol.Error{Code: protocol.CodeInternalError, Message: "Overloaded"}}},
		}},
	}})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer server.Close()

	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"forecast","arguments":{"city":"Oslo"},` +
		`"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`
	for range 2 {
		if err := server.ServeStdio(context.Background(), strings.NewReader(call), os.Stdout); err != nil {
			fmt.Println(err)
		}
	}
	fmt.Println(len(server.Received()), "received; unused reactions:", server.CheckReactionsUsed())
	// Output:
	// {"jsonrpc":"2.0","id":1,"result":{"_meta":{"io.modelcontextprotocol/serverInfo":{"name":"fakeserver","version":"1.0.0"}},"content":[{"text":"Sunny in Oslo.","type":"text"}],"resultType":"complete"}}
	// {"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"Overloaded"}}
	// 2 received; unused reactions: <nil>
}
