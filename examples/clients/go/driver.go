// Command driver is for: mcp-conform client [--stdio] -- ./driver
package main

import (
	"context"
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	ctx, server := context.Background(), os.Args[len(os.Args)-1]
	var transport mcp.Transport = &mcp.CommandTransport{Command: exec.Command(server)}
	if strings.HasPrefix(server, "http") {
		transport = &mcp.StreamableClientTransport{Endpoint: server, OAuthHandler: login()}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "go-driver", Version: "1.0.0"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	for tool, err := range session.Tools(ctx, nil) {
		if err == nil {
			_, err = session.CallTool(ctx, &mcp.CallToolParams{Name: tool.Name, Arguments: map[string]any{}})
		}
		if err != nil {
			log.Print(err)
		}
	}
}
