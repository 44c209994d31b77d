package transport_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/transport"
)

var _ = Describe("Stream", func() {
	var client, server *transport.Stream
	BeforeEach(func() {
		client, server = transport.Pipe()
		DeferCleanup(client.Close)
		DeferCleanup(server.Close)
	})

	It("puts a message on one line", func(ctx SpecContext) {
		Expect(client.Send(ctx, []byte("{\r\n}"))).To(Succeed())
		Expect(server.Receive(ctx)).To(BeEquivalentTo("{  }"))
	})

	It("skips blank lines, joins split ones, and keeps a last one without an ending", func(ctx SpecContext) {
		Expect(client.SendBytes(ctx, []byte("\n \r\n[1"))).To(Succeed())
		Expect(client.SendBytes(ctx, []byte("]\r\n[2]"))).To(Succeed())
		Expect(client.CloseWrite()).To(Succeed())
		Expect(server.Receive(ctx)).To(BeEquivalentTo("[1]"))
		Expect(server.Receive(ctx)).To(BeEquivalentTo("[2]"))
		Expect(server.Receive(ctx)).Error().To(MatchError(transport.ErrClosed))
	})

	It("does not hold a whole object back for its newline", func(ctx SpecContext) {
		Expect(client.SendBytes(ctx, []byte(`{"a":1}`))).To(Succeed())
		Expect(server.Receive(ctx)).To(BeEquivalentTo(`{"a":1}`))
	})

	It("does not interleave concurrent messages", func(ctx SpecContext) {
		var senders sync.WaitGroup
		defer senders.Wait()
		for _, letter := range "abcd" {
			senders.Go(func() { _ = client.Send(ctx, []byte(strings.Repeat(string(letter), 200_000))) })
		}
		for range 4 {
			line, err := server.Receive(ctx)
			Expect(err).NotTo(HaveOccurred())
			Expect(strings.Count(string(line), string(line[:1]))).To(Equal(200_000))
		}
	})

	It("sends nothing under a context that has ended", func(ctx SpecContext) {
		ended, cancel := context.WithCancel(ctx)
		cancel()
		for range 50 {
			Expect(client.Send(ended, []byte("late"))).To(MatchError(context.Canceled))
			go func() { _ = client.Send(ctx, []byte("live")) }()
			Expect(server.Receive(ctx)).To(BeEquivalentTo("live"))
		}
	})

	It("fails both ends after Close", func(ctx SpecContext) {
		Expect(client.Close()).To(Succeed())
		for _, end := range []*transport.Stream{client, server} {
			Expect(end.Send(ctx, []byte("{}"))).To(MatchError(transport.ErrClosed))
			Expect(end.Receive(ctx)).Error().To(MatchError(transport.ErrClosed))
		}
	})

	It("ends at a line over its bound", func(ctx SpecContext) {
		_, out := io.Pipe()
		in := io.NopCloser(strings.NewReader("fits\n" + strings.Repeat("x", 1<<20)))
		stream := transport.NewStream(in, out, transport.StreamOptions{MaxMessageBytes: 100_000})
		DeferCleanup(stream.Close)
		Expect(stream.Receive(ctx)).To(BeEquivalentTo("fits"))
		Expect(stream.Receive(ctx)).Error().To(And(MatchError(transport.ErrTooLarge), MatchError(transport.ErrClosed)))
	})
})

func ExamplePipe() {
	client, server := transport.Pipe()
	defer client.Close()
	defer server.Close()

	_ = client.Send(context.Background(), []byte(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	message, _ := server.Receive(context.Background())
	fmt.Printf("%s\n", message)
	// Output: {"jsonrpc":"2.0","id":1,"method":"ping"}
}
