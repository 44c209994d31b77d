package rpc_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/rpc"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

var _ = Describe("Conn", func() {
	var (
		ctx            context.Context
		conn           *rpc.Conn
		client, server *transport.Stream
	)
	BeforeEach(func() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.Background(), 10*time.Second)
		DeferCleanup(cancel)
		client, server = transport.Pipe()
		DeferCleanup(server.Close)
	})
	connect := func(options rpc.Options) {
		conn = rpc.NewConn(client, options)
		DeferCleanup(conn.Close)
	}
	hear := func() string {
		GinkgoHelper()
		line, err := server.Receive(ctx)
		Expect(err).NotTo(HaveOccurred())
		return string(line)
	}
	say := func(lines ...string) {
		GinkgoHelper()
		for _, line := range lines {
			Expect(server.Send(ctx, []byte(line))).To(Succeed())
		}
	}
	// begin returns when the server has read the request.
	begin := func(work func() ([]byte, error)) func() (string, error) {
		var (
			result []byte
			err    error
			done   = make(chan struct{})
		)
		go func() {
			defer close(done)
			result, err = work()
		}()
		hear()
		return func() (string, error) {
			<-done
			return string(result), err
		}
	}
	call := func(ctx context.Context, request rpc.Request) func() (string, error) {
		return begin(func() ([]byte, error) { return conn.Call(ctx, request) })
	}
	ping := rpc.Request{Method: "ping"}

	It("matches responses in any order, in a batch too, past noise", func() {
		connect(rpc.Options{})
		first, second := call(ctx, ping), call(ctx, ping)
		say("banner", `{"id":1,"level":"info"}`, `{"id":"1","result":"wrong type"}`, `{"id":null,"error":{"code":1}}`,
			"\ufeff"+`[{"id":2,"error":{"code":-32601}},{"id":1,"result":"one"}]`)
		Expect(first()).To(Equal(`"one"`))
		Expect(second()).Error().To(MatchError(&protocol.Error{Code: protocol.CodeMethodNotFound}))
	})

	It("answers a ping that has the id of its own request", func() {
		connect(rpc.Options{})
		outcome := call(ctx, ping)
		say(`{"id":1,"method":"ping"}`)
		Expect(hear()).To(Equal(`{"jsonrpc":"2.0","id":1,"result":{}}`))
		say(`{"id":2,"method":"roots/list"}`)
		Expect(hear()).To(ContainSubstring("-32601"))
		say(`{"id":1,"result":1}`)
		Expect(outcome()).To(Equal("1"))
	})

	It("fails a call whose response is malformed", func() {
		connect(rpc.Options{})
		outcome := call(ctx, ping)
		say(`{"jsonrpc":"2.0","id":1,"error":"text"}`)
		Expect(outcome()).Error().To(MatchError(protocol.ErrMalformed))
	})

	It("takes an error with a null id when asked to", func() {
		connect(rpc.Options{})
		outcome := call(ctx, rpc.Request{Method: "server/discover", TakesNullID: true})
		say(`{"id":null,"error":{"code":-32600}}`)
		Expect(outcome()).Error().To(MatchError(&protocol.Error{Code: protocol.CodeInvalidRequest}))
	})

	It("fails calls when the server goes", func() {
		connect(rpc.Options{})
		outcome := call(ctx, ping)
		Expect(server.Close()).To(Succeed())
		Expect(outcome()).Error().To(MatchError(transport.ErrClosed))
		Expect(conn.Call(ctx, ping)).Error().To(MatchError(transport.ErrClosed))
	})

	It("cancels a call that times out, unless it is quiet", func() {
		connect(rpc.Options{Timeout: 100 * time.Millisecond})
		Expect(call(context.Background(), rpc.Request{Method: "initialize", Quiet: true})()).Error().To(MatchError(context.DeadlineExceeded))
		Expect(call(context.Background(), ping)()).Error().To(MatchError(context.DeadlineExceeded))
		Expect(hear()).To(ContainSubstring(`"notifications/cancelled","params":{"requestId":2,`))
	})

	It("handles notifications in order, before the response that follows them", func() {
		var seen, want []string
		connect(rpc.Options{OnNotification: func(method string, _ jsontext.Value) { seen = append(seen, method) }})
		outcome := call(ctx, ping)
		for i := range 500 {
			want = append(want, fmt.Sprint(i))
			say(fmt.Sprintf(`{"method":"%d"}`, i))
		}
		say(`{"id":1,"result":1}`)
		Expect(outcome()).To(Equal("1"))
		Expect(seen).To(Equal(want))
	})

	It("lets a notification handler make a call, with progress", func() {
		results := make(chan []string, 1)
		connect(rpc.Options{OnNotification: func(method string, _ jsontext.Value) {
			if method != "changed" {
				return
			}
			var seen []string
			watched := rpc.WithProgress(ctx, protocol.StringID("t"), func(params jsontext.Value) { seen = append(seen, string(params)) })
			result, _ := conn.Call(watched, ping)
			results <- append(seen, string(result))
		}})
		say(`{"method":"changed"}`)
		hear()
		say(`{"method":"notifications/progress","params":{"progressToken":"other"}}`,
			`{"method":"notifications/progress","params":{"progressToken":"t"}}`, `{"id":1,"result":1}`)
		Expect(<-results).To(HaveExactElements(`{"progressToken":"t"}`, "1"))
		Expect(ctx.Err()).To(Succeed())
	})

	It("serves requests concurrently, hides a handler's own error, and drops a cancelled request", func() {
		stopped := make(chan struct{})
		connect(rpc.Options{OnRequest: func(ctx context.Context, method string, params jsontext.Value) (any, error) {
			switch method {
			case "slow":
				<-ctx.Done()
				close(stopped)
			case "broken":
				return nil, errors.New("private detail")
			case "refused":
				return nil, &protocol.Error{Code: -1, Message: "refused"}
			}
			return params, nil
		}})
		say(`{"id":1,"method":"slow"}`, `{"id":2,"method":"broken"}`)
		Expect(hear()).To(Equal(`{"jsonrpc":"2.0","id":2,"error":{"code":-32603,"message":"internal error"}}`))
		say(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
		Eventually(ctx, stopped).Should(BeClosed())
		say(`{"id":3,"method":"refused"}`)
		Expect(hear()).To(Equal(`{"jsonrpc":"2.0","id":3,"error":{"code":-1,"message":"refused"}}`))
		say(`{"id":4,"method":"echo","params":{"a":1}}`)
		Expect(hear()).To(Equal(`{"jsonrpc":"2.0","id":4,"result":{"a":1}}`))
	})

	It("keeps raw ids and its own apart, and gathers the responses to a raw batch", func() {
		connect(rpc.Options{})
		raw := begin(func() ([]byte, error) {
			return conn.CallRaw(ctx, []byte(`[{"id":1,"method":"a"},{"id":"x","method":"b"}]`))
		})
		own := call(ctx, ping)
		Expect(conn.CallRaw(ctx, []byte(`{"id":2,"method":"a"}`))).Error().To(MatchError(ContainSubstring("already in flight")))
		say(`{"id":"x", "result":0}`, `{"id":2,"result":2}`, `{"id":1,"result":1}`)
		Expect(raw()).To(Equal(`[{"id":"x", "result":0},{"id":1,"result":1}]`))
		Expect(own()).To(Equal("2"))
	})

	It("hands its transport over", func() {
		rpc.NewConn(client, rpc.Options{}).Detach()
		connect(rpc.Options{})
		outcome := call(ctx, ping)
		say(`{"id":1,"result":1}`)
		Expect(outcome()).To(Equal("1"))
	})
})
