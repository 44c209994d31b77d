package mcpclient_test

import (
	"strings"
	"testing"

	"github.com/mcpconform/mcp-conform/mcpclient"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// BenchmarkCallTool counts both ends of a pipe: the client, and a server with a canned answer.
func BenchmarkCallTool(b *testing.B) {
	for name, size := range map[string]int{"small": 5, "1MiB": 1 << 20} {
		b.Run(name, func(b *testing.B) {
			ctx := b.Context()
			near, far := transport.Pipe()
			defer far.Close()
			go func() {
				canned := []byte(`{"content":[{"type":"text","text":"` + strings.Repeat("x", size) + `"}]}`)
				for next := []byte(discovered); ; next = canned {
					line, err := far.Receive(ctx)
					request, _ := protocol.Decode(line)
					if err != nil || far.Send(ctx, protocol.Message{ID: request.ID, Result: next}.Encode()) != nil {
						return
					}
				}
			}()
			client := mcpclient.New(near, mcpclient.Options{})
			defer client.Close()
			if _, err := client.Initialize(ctx); err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := client.CallTool(ctx, work); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
