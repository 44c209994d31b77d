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
	var options mcp.StreamableHTTPOptions
	flag.BoolVar(&options.Stateless, "stateless", false, "keep no sessions, which 2026-07-28 needs")
	flag.BoolVar(&options.JSONResponse, "json", false, "reply with JSON, not with event streams")
	flag.Parse()
	if err := serve(newServer(), *overHTTP, &options); err != nil {
		log.Fatal(err)
	}
}

func serve(server *mcp.Server, overHTTP bool, options *mcp.StreamableHTTPOptions) error {
	if !overHTTP {
		return server.Run(context.Background(), &mcp.StdioTransport{})
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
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
	mcp.AddTool(server, &mcp.Tool{Name: "count", Description: "Reports progress twice.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, count)
	mcp.AddTool(server, &mcp.Tool{Name: "ask", Description: "Asks the client's model."}, ask)
	server.AddResource(&mcp.Resource{URI: "note://welcome", Name: "welcome", MIMEType: "text/plain"}, readNote)
	server.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: "note://days/{day}", Name: "day", MIMEType: "text/plain"}, readNote)
	server.AddPrompt(&mcp.Prompt{Name: "greet", Description: "Greets someone.", Arguments: []*mcp.PromptArgument{{Name: "name"}}}, greet)
	return server
}

func add(_ context.Context, _ *mcp.CallToolRequest, in addends) (*mcp.CallToolResult, total, error) {
	return nil, total{Sum: in.A + in.B}, nil
}

func text(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func count(ctx context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	for step := 1.0; step <= 2 && request.Params.GetProgressToken() != nil; step++ {
		err := request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken(), Progress: step, Total: 2})
		if err != nil {
			return nil, nil, err
		}
	}
	return text("counted"), nil, nil
}

//nolint:staticcheck // sampling is deprecated, and still has to work
func ask(_ context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	if answer, ok := request.Params.InputResponses["model"].(*mcp.CreateMessageWithToolsResult); ok {
		return &mcp.CallToolResult{Content: answer.Content}, nil, nil
	}
	question := &mcp.CreateMessageParams{MaxTokens: 10, Messages: []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: "Hello?"}}}}
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"model": question}}, nil, nil
}

func readNote(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: uri, MIMEType: "text/plain", Text: "The note at " + uri}}}, nil
}

func greet(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	text := &mcp.TextContent{Text: "Say hello to " + request.Params.Arguments["name"]}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: text}}}, nil
}
