// Command gosdk is a small MCP server on the official Go SDK, with the SDK's defaults.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	overHTTP := flag.Bool("http", false, "serve /mcp on a free loopback port, not on stdio")
	flag.Parse()
	if err := serve(newServer(), *overHTTP); err != nil {
		log.Fatal(err)
	}
}

func serve(server *mcp.Server, overHTTP bool) error {
	if !overHTTP {
		return server.Run(context.Background(), &mcp.StdioTransport{})
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	fmt.Println("peer listening at", listener.Addr())
	return http.Serve(listener, mux)
}

type addends struct {
	A int `json:"a" jsonschema:"the first number"`
	B int `json:"b" jsonschema:"the second number"`
}

type total struct {
	Sum int `json:"sum"`
}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "gosdk-peer", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "add", Description: "Adds two numbers.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, add)
	server.AddResource(&mcp.Resource{URI: "note://welcome", Name: "welcome", MIMEType: "text/plain"}, readNote)
	server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "note://days/{day}", Name: "day", MIMEType: "text/plain"}, readNote)
	server.AddPrompt(&mcp.Prompt{Name: "greet", Description: "Greets someone.", Arguments: []*mcp.PromptArgument{{Name: "name"}}}, greet)
	return server
}

func add(_ context.Context, _ *mcp.CallToolRequest, in addends) (*mcp.CallToolResult, total, error) {
	return nil, total{Sum: in.A + in.B}, nil
}

func readNote(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: "text/plain", Text: "The note at " + uri}}}, nil
}

func greet(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	text := &mcp.TextContent{Text: "Say hello to " + request.Params.Arguments["name"]}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: text}}}, nil
}
