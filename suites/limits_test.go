package suites_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

var (
	legacyFake = fakeserver.Options{Revisions: []protocol.Revision{protocol.LatestLegacy}}
	inLegacy   = suites.Options{Revisions: []protocol.Revision{protocol.LatestLegacy}}
)

func expectNoFinding(target reports.Target) {
	GinkgoHelper()
	Expect(target.Problem).To(BeNil())
	Expect(MessagesOf(target, reports.Fail, reports.Warn, reports.Advice, reports.Error)).To(BeEmpty())
	Expect(MessagesOf(target, reports.Pass)).To(HaveKey("id-preserved"))
}

// sessionCap keeps so many sessions. It refuses one more, or else evicts the oldest.
func sessionCap(most int, evict bool) middleware {
	return func(next http.Handler) http.HandlerFunc {
		var mu sync.Mutex
		var open []string
		return func(w http.ResponseWriter, r *http.Request) {
			id := r.Header.Get(protocol.HeaderSessionID)
			mu.Lock()
			if id != "" || !bodyHas(r, `"initialize"`) {
				known := id == "" || slices.Contains(open, id)
				if r.Method == http.MethodDelete && r.Header.Get("Origin") == "" {
					open = slices.DeleteFunc(open, func(other string) bool { return other == id })
				}
				mu.Unlock()
				answering(func(*http.Request) bool { return !known }, status(http.StatusNotFound))(next)(w, r)
				return
			}
			defer mu.Unlock()
			if len(open) == most && !evict {
				status(http.StatusServiceUnavailable)(w, r)
				return
			}
			if next.ServeHTTP(w, r); w.Header().Get(protocol.HeaderSessionID) != "" {
				open = append(open[max(0, len(open)+1-most):], w.Header().Get(protocol.HeaderSessionID))
			}
		}
	}
}

func endingSessionsAfter(requests int32) middleware {
	var counts sync.Map
	return answering(func(r *http.Request) bool {
		id := r.Header.Get(protocol.HeaderSessionID)
		count, _ := counts.LoadOrStore(id, new(atomic.Int32))
		if id != "" && bodyHas(r, `"id"`) && bodyHas(r, `"method"`) {
			count.(*atomic.Int32).Add(1)
		}
		return count.(*atomic.Int32).Load() > requests
	}, status(http.StatusNotFound))
}

func oneGETStream(next http.Handler) http.HandlerFunc {
	var taken sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && r.Header.Get("Origin") == "" && r.Header.Get(protocol.HeaderLastEventID) == "" {
			if !taken.TryLock() {
				status(http.StatusConflict)(w, r)
				return
			}
			defer taken.Unlock()
		}
		next.ServeHTTP(w, r)
	}
}

// expiringTokens accepts token-1 for so many requests, then token-2, and so on.
type expiringTokens struct {
	lifetime int32
	uses     atomic.Int32
}

func (t *expiringTokens) current(context.Context) (string, error) {
	return "expiring-token-" + strconv.Itoa(int(t.uses.Load()/t.lifetime)), nil
}

func (t *expiringTokens) guard(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if token, _ := t.current(r.Context()); r.Header.Get("Authorization") == "Bearer "+token {
			t.uses.Add(1)
			r.Header.Set("Authorization", "Bearer "+fakeserver.Token)
		}
		next.ServeHTTP(w, r)
	}
}

var _ = Describe("a server's limit gets no finding", func() {
	limited := func(title string, wrap middleware) {
		itJudges(title, ofFakeBehind(wrap, legacyFake, "/mcp", inLegacy), expectNoFinding)
	}
	limited("three sessions, and then 503", sessionCap(3, false))
	limited("three sessions, and then the oldest goes", sessionCap(3, true))
	limited("six requests to a session", endingSessionsAfter(6))
	limited("one GET stream", oneGETStream)

	It("but a flaw behind it does, and the report says how the run has adapted", func() {
		flawed := fakeserver.Options{Revisions: legacyFake.Revisions, Faults: []string{"delete-404"}}
		target := Judge(behind(endingSessionsAfter(3), flawed, "/mcp"), suites.Options{Rules: []string{"id-preserved", "session-delete"}})
		Expect(BrokenRules(target)).To(SatisfyAll(HaveLen(1), HaveKey("session-delete")))
		Expect(target.Notes).To(ConsistOf(ContainSubstring("one at a time")))
	})

	Describe("on the life of a token", func() {
		protected := fakeserver.Options{Protected: true}
		some := suites.Options{Rules: []string{"id-preserved", "session-*-4*", "version-*", "ping-answered", "origin-*"}}

		DescribeTable("which the run renews", func(path string) {
			tokens := &expiringTokens{lifetime: 20}
			target := behind(tokens.guard, protected, path)
			target.GetToken = tokens.current
			judged := Judge(target, some)
			expectNoFinding(judged)
			Expect(tokens.uses.Load()).To(BeNumerically(">", tokens.lifetime))
			Expect(fmt.Sprintf("%+v", judged)).NotTo(ContainSubstring("expiring-token"))
		}, Entry(nil, "/mcp"), Entry(nil, "/sse"))

		DescribeTable("which ends a run that cannot renew it", func(renewable bool, cause string) {
			tokens := &expiringTokens{lifetime: 10}
			target := behind(tokens.guard, protected, "/mcp")
			if target.Token, _ = tokens.current(context.Background()); renewable {
				first := make(chan string, 1)
				first <- target.Token
				close(first)
				target.GetToken = func(context.Context) (string, error) {
					if token, ok := <-first; ok {
						return token, nil
					}
					return "", errors.New("the issuer is down")
				}
			}
			judged := Judge(target, some)
			Expect(judged.Problem).To(HaveField("Cause", ContainSubstring(cause)))
			Expect(BrokenRules(judged)).To(BeEmpty())
		}, Entry(nil, false, "no longer accepts the credentials (HTTP 401)"), Entry(nil, true, "the issuer is down"))
	})
})

var _ = Describe("no revision is dropped in silence", func() {
	only := suites.Options{Rules: []string{"ping-answered", "discover-answered", "version-offer-latest"}}

	It("when the counter-offer passes over one that the server accepts", func() {
		offersDefault := func(next http.Handler) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				for _, unknown := range []string{"2025-11-25", "2099-01-01"} {
					body = bytes.ReplaceAll(body, []byte(unknown), []byte("2025-03-26"))
				}
				r.Body = io.NopCloser(bytes.NewReader(body))
				next.ServeHTTP(w, r)
			}
		}
		server := behind(offersDefault, fakeserver.Options{Revisions: []protocol.Revision{protocol.Rev20250326, protocol.Rev20250618}}, "/mcp")
		target := Judge(server, only)
		Expect(target.Revisions).To(ConsistOf(protocol.Rev20250618))
		Expect(BrokenRules(target)).To(HaveKey("version-offer-latest"))
		Expect(Judge(server, suites.Options{Rules: only.Rules, Revisions: protocol.Revisions()}).Revisions).To(ConsistOf(protocol.Rev20250326, protocol.Rev20250618))
	})

	It("when discovery meets an outage", func() {
		modern := func(r *http.Request) bool { return bodyHas(r, protocol.MetaProtocolVersion) }
		target := Judge(behind(answering(modern, status(http.StatusBadGateway)), fakeserver.Options{}, "/mcp"), only)
		Expect(target.Notes).To(ConsistOf(`2026-07-28 was not judged, and the server may speak it: "server/discover" got HTTP 502`))
	})
})

var _ = Describe("a run names the cause", func() {
	DescribeTable("of sessions that live in one of two replicas", func(path, rule string) {
		var replicas [2]http.Handler
		for i := range replicas {
			fake, err := fakeserver.New(legacyFake)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(fake.Close)
			replicas[i] = fake
		}
		var turn atomic.Int32
		url := gatewayURL(func(w http.ResponseWriter, r *http.Request) { replicas[turn.Add(1)%2].ServeHTTP(w, r) })
		target := Judge(suites.Target{URL: url + path}, inLegacy)
		Expect(BrokenRules(target)).To(SatisfyAll(HaveLen(1), HaveKeyWithValue(rule, ContainSubstring("replicas"))))
		Expect(resultOf(target, "ping-answered").BlockedBy).To(Equal(rule))
	}, Entry(nil, "/mcp", "session-consistent"), Entry(nil, "/sse", "sse-endpoint-event"))

	DescribeTable("of a Host allow-list", func(code int, body string) {
		target := Judge(suites.Target{URL: serve(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, code) })}, suites.Options{})
		Expect(target.Problem).To(HaveField("Cause", ContainSubstring("Host allow-list")))
	},
		Entry(nil, http.StatusMisdirectedRequest, "Misdirected"),
		Entry(nil, http.StatusForbidden, `{"jsonrpc":"2.0","error":{"code":-32000,"message":"Invalid Host: example"},"id":null}`),
	)

	It("of an initialize that waits for the client's roots", func() {
		url := serve(func(w http.ResponseWriter, r *http.Request) {
			if !bodyHas(r, `"initialize"`) {
				status(http.StatusBadRequest)(w, r)
				return
			}
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "data: {\"jsonrpc\":\"2.0\",\"id\":\"r\",\"method\":\"roots/list\"}\n\n")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		})
		target := Judge(suites.Target{URL: url}, suites.Options{Rules: []string{"initialize-answered"}, Timeout: RunTimeout / 4})
		Expect(BrokenRules(target)).To(HaveKeyWithValue("initialize-answered", ContainSubstring(`has sent "roots/list", and waits`)))
	})

	It("of a request that HTTP/2 resets", func() {
		fake, err := fakeserver.New(legacyFake)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(fake.Close)
		reset := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
		web := httptest.NewUnstartedServer(answering(func(r *http.Request) bool { return bodyHas(r, protocol.MethodListResourceTemplates) }, reset)(fake))
		web.EnableHTTP2 = true
		web.StartTLS()
		DeferCleanup(web.Close)
		target := Judge(suites.Target{URL: web.URL + "/mcp", RoundTripper: web.Client().Transport}, suites.Options{Rules: []string{"request-answered"}})
		Expect(BrokenRules(target)).To(HaveKeyWithValue("request-answered", ContainSubstring("stream error")))
	})
})

var _ = Describe("a run ends", func() {
	It("when all it gets is 429", Slow, func() {
		inSession := func(r *http.Request) bool { return bodyHas(r, `"id"`) && !bodyHas(r, `"initialize"`) }
		brief := suites.Options{Timeout: RunTimeout / 16, StartTimeout: RunTimeout / 16}
		target := Judge(behind(answering(inSession, status(http.StatusTooManyRequests)), legacyFake, "/mcp"), brief)
		Expect(target.Problem).To(HaveField("Cause", MatchRegexp("answered no request for .*429")))
	})

	It("at its total", func() {
		url := serve(func(_ http.ResponseWriter, r *http.Request) {
			bodyHas(r, "") // net/http sees the hang-up only behind the body
			<-r.Context().Done()
		})
		target := Judge(suites.Target{URL: url}, suites.Options{MaxTime: RunTimeout / 100})
		Expect(target.Problem).To(SatisfyAll(HaveField("Cause", ContainSubstring("used up its time")), HaveField("Try", ContainSubstring("--max-time"))))
	})
})

var _ = Describe("crossed ids give one finding", func() {
	for _, transport := range []features.Transport{features.HTTP, features.Stdio} {
		itJudges("on "+string(transport), ofFake(transport, fakeserver.Options{Faults: []string{"ids-crossed"}}, inLegacy), func(target reports.Target) {
			Expect(BrokenRules(target)).To(SatisfyAll(HaveLen(1), HaveKey("requests-concurrent")))
		})
	}
})
