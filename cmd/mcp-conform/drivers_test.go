package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
)

// driver takes mcpclient through the routine, as a program.
func driver() {
	ctx, server := context.Background(), os.Args[len(os.Args)-1]
	connect := func() (*mcpclient.Client, error) {
		return mcpclient.ConnectCommand(ctx, exec.Command(server), mcpclient.Options{})
	}
	if strings.HasPrefix(server, "http") {
		connect = func() (*mcpclient.Client, error) { return mcpclient.ConnectURL(ctx, server, mcpclient.Options{}) }
	}
	client, err := connect()
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	for tool, err := range client.Tools(ctx) {
		if err == nil {
			_, _ = client.CallTool(ctx, protocol.CallToolParams{Name: tool.Name})
		}
	}
}

// sloppy never confirms the handshake, omits the version header, uses id 1 throughout and reads one page and no stream.
func sloppy() {
	session := ""
	post := func(method, params string) string {
		request, _ := http.NewRequest(http.MethodPost, os.Args[len(os.Args)-1], strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`))
		request.Header = http.Header{"Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"}}
		if session != "" {
			request.Header.Set("Mcp-Session-Id", session)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.StatusCode != http.StatusOK || response.Header.Get("Content-Type") == "text/event-stream" {
			log.Fatal("refused")
		}
		defer response.Body.Close()
		session += response.Header.Get("Mcp-Session-Id")
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	post("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"sloppy","version":"1"}}`)
	for _, rest := range strings.Split(post("tools/list", "{}"), `"name":`)[1:] {
		post("tools/call", fmt.Sprintf(`{"name":%q}`, strings.Split(rest, `"`)[1]))
	}
}
