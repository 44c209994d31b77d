package fakeserver_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
)

var _ = Describe("ServeStdio", func() {
	var server *fakeserver.Server
	BeforeEach(func() { server = newServer(fakeserver.Options{}) })

	silent := func() io.Reader {
		in, writer := io.Pipe()
		DeferCleanup(writer.Close)
		return in
	}

	It("answers every request, and nothing else, before it returns at the end of its input", func(ctx context.Context) {
		var out strings.Builder
		in := strings.Repeat(ping+"\r\n\n"+`{"jsonrpc":"2.0","method":"notifications/unknown"}`+"\n"+pong+"\n", 20)
		Expect(server.ServeStdio(ctx, strings.NewReader(in), &out)).To(Succeed())
		Expect(out.String()).To(Equal(strings.Repeat(pong+"\n", 20)))
	})

	DescribeTable("reports a bad line and goes on",
		func(line string, code int, id protocol.ID) {
			client := overPipes(fakeserver.Options{})
			reply := decode(client.ask(line))
			Expect(reply.Error).To(HaveField("Code", code))
			Expect(reply.ID).To(Equal(id))
			Expect(client.ask(ping)).To(MatchJSON(pong))
		},
		Entry("not JSON", `{"jsonrpc":`, -32700, protocol.ID{}),
		Entry("not an object", `5`, -32600, protocol.ID{}),
		Entry("an empty batch", `[]`, -32600, protocol.ID{}),
		Entry("another JSON-RPC version", `{"jsonrpc":"1.0","id":4,"method":"ping"}`, -32600, protocol.IntID(4)),
		Entry("no method", `{"jsonrpc":"2.0","id":4}`, -32600, protocol.IntID(4)),
	)

	It("returns when its context ends", func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		go cancel()
		Expect(server.ServeStdio(ctx, silent(), io.Discard)).To(MatchError(context.Canceled))
	})

	It("returns when the server is closed", func(ctx context.Context) {
		go server.Close()
		Expect(server.ServeStdio(ctx, silent(), io.Discard)).To(Succeed())
	})

	It("returns the error of a read or a write", func(ctx context.Context) {
		broken := errors.New("broken")
		Expect(server.ServeStdio(ctx, iotest.ErrReader(broken), io.Discard)).To(MatchError(broken))

		reader, out := io.Pipe()
		reader.CloseWithError(broken)
		Expect(server.ServeStdio(ctx, io.MultiReader(strings.NewReader(ping+"\n"), silent()), out)).To(MatchError(broken))
	})
})
