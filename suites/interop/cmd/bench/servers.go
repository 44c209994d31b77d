//go:build unix

package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/internal/proctree"
	"github.com/mcpconform/mcp-conform/protocol"
)

const anyLoopbackPort = "127.0.0.1:0"

// server is an HTTP server in another process.
type server struct {
	address string
	tree    *proctree.Tree
}

func (s server) stop() { s.tree.Stop(0, time.Second) }

func endpoint(address string) string { return "http://" + address + "/mcp" }

// startServer runs command with a free loopback address as its last argument, and returns once
// it listens. The everything-server does not tell which port it got for port 0.
func startServer(ctx context.Context, command ...string) (server, error) {
	free, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return server{}, err
	}
	address := free.Addr().String()
	free.Close()
	var stderr proctree.Tail
	cmd := exec.Command(command[0], append(command[1:], address)...)
	cmd.Stderr = &stderr
	tree, err := proctree.Start(cmd)
	if err != nil {
		return server{}, err
	}
	for {
		select {
		case <-tree.Exited():
			return server{}, fmt.Errorf("%q ended before it listened: %s", command, stderr.String())
		case <-ctx.Done():
			tree.Stop(0, time.Second)
			return server{}, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return server{address, tree}, nil
		}
	}
}

func (b *bench) startEverything(ctx context.Context, revision protocol.Revision) (server, error) {
	return startServer(ctx, b.built("everything-server"), fmt.Sprint("-stateless=", revision.Modern()), "-http")
}

// serveTools takes a number of tools and an address. No two tools have the same schema,
// so a cache of schemas gains nothing.
func serveTools(args []string) error {
	count, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	tools := make([]fakeserver.Tool, count)
	for i := range tools {
		tools[i].Tool = protocol.Tool{
			Name:        fmt.Sprintf("search_table_%d", i),
			Description: fmt.Sprintf("Searches table %d, and returns the rows that match, newest first.", i),
			Annotations: &protocol.ToolAnnotations{ReadOnlyHint: new(true)},
			InputSchema: jsontext.Value(fmt.Sprintf(`{"type":"object","required":["query"],"properties":{`+
				`"query":{"type":"string","description":"What to look for in table %d."},`+
				`"limit":{"type":"integer","minimum":1,"maximum":100},`+
				`"order":{"type":"string","enum":["newest","oldest"]},`+
				`"columns":{"type":"array","items":{"type":"string"}}}}`, i)),
		}
	}
	fake, err := fakeserver.New(fakeserver.Options{Script: fakeserver.Script{Tools: tools}, PageSize: 100})
	if err != nil {
		return err
	}
	return http.ListenAndServe(args[1], fake)
}
