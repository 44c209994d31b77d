// Command mcpgo is a small MCP server on mark3labs/mcp-go, with that SDK's defaults.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	overHTTP := flag.Bool("http", false, "serve /mcp on a free loopback port, not on stdio")
	flag.Parse()
	if err := serve(newServer(), *overHTTP); err != nil {
		log.Fatal(err)
	}
}

func serve(s *server.MCPServer, overHTTP bool) error {
	if !overHTTP {
		return server.ServeStdio(s)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", server.NewStreamableHTTPServer(s))
	fmt.Println("peer listening at", listener.Addr())
	return http.Serve(listener, mux)
}

type total struct {
	Sum int `json:"sum"`
}

func newServer() *server.MCPServer {
	s := server.NewMCPServer("mcpgo-peer", "1.0.0")
	s.EnableSampling()
	safe := func(name string, options ...mcp.ToolOption) mcp.Tool {
		return mcp.NewTool(name, append(options, mcp.WithReadOnlyHintAnnotation(true), mcp.WithOpenWorldHintAnnotation(false))...)
	}
	s.AddTool(safe("add", mcp.WithNumber("a", mcp.Required()), mcp.WithNumber("b", mcp.Required()), mcp.WithOutputSchema[total]()), add)
	s.AddTool(safe("count"), count)
	s.AddTool(mcp.NewTool("ask"), ask)
	s.AddResource(mcp.NewResource("note://welcome", "welcome", mcp.WithMIMEType("text/plain")), readNote)
	s.AddResourceTemplate(mcp.NewResourceTemplate("note://days/{day}", "day"), readNote)
	s.AddPrompt(mcp.NewPrompt("greet", mcp.WithArgument("name")), greet)
	return s
}

func add(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var sum total
	for _, name := range []string{"a", "b"} {
		addend, err := request.RequireInt(name)
		if err != nil {
			return mcp.NewToolResultErrorFromErr("invalid arguments", err), nil
		}
		sum.Sum += addend
	}
	return mcp.NewToolResultStructuredOnly(sum), nil
}

func count(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	for step := 1; step <= 2 && request.Params.Meta != nil && request.Params.Meta.ProgressToken != nil; step++ {
		params := map[string]any{"progressToken": request.Params.Meta.ProgressToken, "progress": step, "total": 2}
		if err := server.ServerFromContext(ctx).SendNotificationToClient(ctx, "notifications/progress", params); err != nil {
			return nil, err
		}
		// This SDK sends notifications from another goroutine, which the result would overtake.
		time.Sleep(100 * time.Millisecond)
	}
	return mcp.NewToolResultText("counted"), nil
}

//nolint:staticcheck // sampling is deprecated, and still has to work
func ask(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var question mcp.CreateMessageRequest
	question.MaxTokens, question.Messages = 10, []mcp.SamplingMessage{{Role: mcp.RoleUser, Content: mcp.NewTextContent("Hello?")}}
	answer, err := server.ServerFromContext(ctx).RequestSampling(ctx, question)
	if err != nil {
		return nil, err
	}
	return mcp.NewToolResultText(mcp.GetTextFromContent(answer.Content)), nil
}

func readNote(_ context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	uri := request.Params.URI
	return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: "text/plain", Text: "The note at " + uri}}, nil
}

func greet(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent("Say hello to "+request.Params.Arguments["name"]))
	return mcp.NewGetPromptResult("A greeting", []mcp.PromptMessage{message}), nil
}
