package legacy_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/legacy"
	"github.com/mcpconform/mcp-conform/transport"
)

// BenchmarkPing sets the client beside a bare POST. The server's work counts in both.
func BenchmarkPing(b *testing.B) {
	for name, style := range map[string]fakeserver.ReplyStyle{"JSON": fakeserver.JSON, "SSE": fakeserver.SSE} {
		server := fakeserver.Start(fakeserver.Options{Replies: style, NoSessions: true})
		b.Cleanup(server.Close)
		client, err := legacy.ConnectHTTP(b.Context(), server.URL, "bench", "1", transport.HTTPOptions{})
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { _ = client.Close() })
		repeat(b, name+"/client", func() error { return client.Ping(b.Context()) })
		repeat(b, name+"/bare", func() error {
			request, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, server.URL, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
			request.Header.Set("Content-Type", "application/json")
			request.Header.Set("Accept", "application/json, text/event-stream")
			request.Header.Set("Mcp-Protocol-Version", "2025-11-25")
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			_, err = io.ReadAll(response.Body)
			return err
		})
	}
}

func repeat(b *testing.B, name string, call func() error) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := call(); err != nil {
				b.Fatal(err)
			}
		}
	})
}
