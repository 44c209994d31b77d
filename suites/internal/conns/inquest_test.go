package conns_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// process stands for that of a server which the run has started.
type process struct{ ended atomic.Bool }

func (p *process) Listens(context.Context) bool                   { return !p.ended.Load() }
func (p *process) Ending(context.Context) (status, reason string) { return "exit status 1", "" }

func (p *process) Restart(context.Context) error {
	p.ended.Store(false)
	return nil
}

var _ = Describe("BlameOutage", func() {
	It("confirms the culprit with the token that the run has renewed", func(ctx SpecContext) {
		fake, err := fakeserver.New(fakeOptions)
		Expect(err).NotTo(HaveOccurred())
		var started process
		var valid atomic.Value
		valid.Store("Bearer first")
		web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Header.Get("Authorization") != valid.Load():
				w.WriteHeader(http.StatusUnauthorized)
			case r.Header.Get("Fatal") != "":
				started.ended.Store(true)
				panic(http.ErrAbortHandler)
			default:
				fake.ServeHTTP(w, r)
			}
		}))
		DeferCleanup(web.Close)
		DeferCleanup(fake.Close)
		pool := open(probe.Config{
			URL: web.URL + "/mcp", RoundTripper: web.Client().Transport, Timeout: time.Minute,
			Header:     http.Header{"Authorization": {"Bearer first"}},
			RenewToken: func(context.Context) (string, error) { return "second", nil },
		})
		pool.Started = &started
		client, err := pool.Conn(ctx).Client()
		Expect(err).NotTo(HaveOccurred())
		client.Admitted()

		valid.Store("Bearer second")
		Expect(client.Do(ctx, ping).Result()).NotTo(BeNil())
		fatal := call("echo")
		fatal.Header = http.Header{"Fatal": {"yes"}}
		Expect(client.Do(ctx, fatal).Err).To(MatchError(probe.ErrLost))

		Expect(pool.BlameOutage(ctx)).To(SatisfyAll(HaveField("Confirmed", true), HaveField("Call.Method", protocol.MethodCallTool)))
	})
})
