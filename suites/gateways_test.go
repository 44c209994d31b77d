package suites_test

import (
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/fakeserver"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites"
	. "github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

// stickyBalancer spreads requests over two servers that share nothing, unless its cookie names one.
func stickyBalancer(options fakeserver.Options) http.HandlerFunc {
	var servers [2]*fakeserver.Server
	for i := range servers {
		var err error
		servers[i], err = fakeserver.New(options)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(servers[i].Close)
	}
	var turn atomic.Int32
	var last atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		var chosen int
		if cookie, err := r.Cookie("route"); err == nil {
			chosen, _ = strconv.Atoi(cookie.Value)
			last.Store(int32(chosen))
		} else {
			chosen = int(turn.Add(1) % 2)
			if r.Header.Get("Mcp-Session-Id") != "" {
				chosen = 1 - int(last.Load()) // the worst of luck, every time
			}
			http.SetCookie(w, &http.Cookie{Name: "route", Value: strconv.Itoa(chosen), Path: "/"})
		}
		servers[chosen].ServeHTTP(w, r)
	}
}

func gatewayURL(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	DeferCleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// gzipWriter compresses a reply, and flushes each write so that streams keep flowing.
type gzipWriter struct {
	http.ResponseWriter
	packer *gzip.Writer
}

func (w gzipWriter) WriteHeader(status int) {
	w.Header().Del("Content-Length")
	w.ResponseWriter.WriteHeader(status)
}

func (w gzipWriter) Write(data []byte) (int, error) {
	w.Header().Del("Content-Length")
	return w.packer.Write(data)
}

func (w gzipWriter) Flush() {
	_ = w.packer.Flush()
	w.ResponseWriter.(http.Flusher).Flush()
}

var _ = Describe("A run through a gateway", func() {
	expectClean := func(target reports.Target) {
		GinkgoHelper()
		Expect(target.Problem).To(BeNil())
		Expect(MessagesOf(target, reports.Fail, reports.Warn, reports.Advice, reports.Error)).To(BeEmpty())
	}
	authRules := suites.Options{Rules: []string{"auth-*"}}

	DescribeTable("finds nothing wrong with sticky sessions", func(path string) {
		url := gatewayURL(stickyBalancer(fakeserver.Options{Protected: true, Tasks: true}))
		expectClean(Judge(suites.Target{URL: url + path, Token: fakeserver.Token}, suites.Options{}))
	}, Entry("on Streamable HTTP", "/mcp"), Entry("on HTTP+SSE", "/sse"))

	It("takes a probe without a token to the server that has its session", func() {
		url := gatewayURL(stickyBalancer(fakeserver.Options{Faults: []string{"token-checked-only-at-start"}}))
		Expect(BrokenRules(Judge(suites.Target{URL: url + "/mcp", Token: fakeserver.Token}, authRules))).To(HaveKey("auth-session-no-credential"))
	})

	It("keeps a cookie that the token has earned off the probes without one", func() {
		next := stickyBalancer(fakeserver.Options{Protected: true})
		url := gatewayURL(func(w http.ResponseWriter, r *http.Request) {
			_, err := r.Cookie("login")
			switch {
			case r.Header.Get("Authorization") == "Bearer "+fakeserver.Token:
				http.SetCookie(w, &http.Cookie{Name: "login", Value: "yes"})
			case err == nil:
				r.Header.Set("Authorization", "Bearer "+fakeserver.Token)
			default:
				http.SetCookie(w, &http.Cookie{Name: "login", Value: "deleted", MaxAge: -1})
			}
			next(w, r)
		})
		expectClean(Judge(suites.Target{URL: url + "/mcp", Token: fakeserver.Token}, authRules))
	})

	It("reads compressed replies whatever Accept-Encoding the user gives", func() {
		next := stickyBalancer(fakeserver.Options{NoSessions: true})
		url := gatewayURL(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
				w.Header().Set("Content-Encoding", "gzip")
				packer := gzip.NewWriter(w)
				defer packer.Close()
				w = gzipWriter{w, packer}
			}
			next(w, r)
		})
		target := suites.Target{URL: url + "/mcp", Header: http.Header{"Accept-Encoding": {"gzip, br"}}}
		expectClean(Judge(target, suites.Options{Rules: []string{"ping-*"}}))
	})

	DescribeTable("names why a first reply holds no message", func(header, value, body, cause string) {
		url := gatewayURL(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set(header, value)
			_, _ = w.Write([]byte(body))
		})
		Expect(Judge(suites.Target{URL: url + "/mcp"}, suites.Options{}).Problem).To(HaveField("Cause", ContainSubstring(cause)))
	},
		Entry("an encoding that nobody asked for", "Content-Encoding", "br", "\x1b\x03", `the Content-Encoding "br"`),
		Entry("the stream of HTTP+SSE, opened by a POST", "Content-Type", "text/event-stream", "event: endpoint\ndata: /messages\n\n", `a POST with the "endpoint" event`),
	)

	It("names a check for bots, and not credentials that were never sent", func() {
		url := gatewayURL(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Cf-Mitigated", "challenge")
			w.WriteHeader(http.StatusForbidden)
		})
		Expect(Judge(suites.Target{URL: url + "/mcp"}, suites.Options{}).Problem).To(HaveField("Cause", ContainSubstring("a firewall or proxy")))
	})

	It("names a redirect that leads to no reply", func() {
		url := gatewayURL(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/inside" {
				panic(http.ErrAbortHandler)
			}
			http.Redirect(w, r, "/inside?key=1", http.StatusTemporaryRedirect)
		})
		Expect(Judge(suites.Target{URL: url + "/mcp"}, suites.Options{}).Problem).To(HaveField("Cause", HavePrefix(`the URL redirects to "`+url+`/inside", where`)))
	})

	DescribeTable("tries a URL without its final slash", func(bare int, want reports.Verdict) {
		next := stickyBalancer(fakeserver.Options{NoSessions: true})
		url := gatewayURL(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/mcp" && bare != 0 {
				http.Redirect(w, r, "/mcp/", bare)
				return
			}
			r.URL.Path = "/mcp"
			next(w, r)
		})
		target := Judge(suites.Target{URL: url + "/mcp/"}, suites.Options{Rules: []string{"endpoint-without-slash"}})
		Expect(target.Results).To(HaveEach(HaveField("Verdict", want)))
	},
		Entry("which is served", 0, reports.Pass),
		Entry("which redirects", http.StatusTemporaryRedirect, reports.Advice),
	)

	It("follows no redirect from https to http, and says so", func() {
		var reached atomic.Bool
		plain := gatewayURL(func(http.ResponseWriter, *http.Request) { reached.Store(true) })
		secure := httptest.NewTLSServer(http.RedirectHandler(plain, http.StatusTemporaryRedirect))
		DeferCleanup(secure.Close)
		target := Judge(suites.Target{URL: secure.URL, RoundTripper: secure.Client().Transport}, suites.Options{})
		Expect(target.Problem).To(HaveField("Cause", ContainSubstring("from https to http")))
		Expect(target.Problem.Try).To(ContainSubstring("X-Forwarded-Proto"))
		Expect(reached.Load()).To(BeFalse())
	})

	It("follows a 303 to the metadata", func() {
		next := stickyBalancer(fakeserver.Options{Protected: true})
		url := gatewayURL(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/.well-known/") && r.URL.RawQuery == "" {
				http.Redirect(w, r, r.URL.Path+"?moved", http.StatusSeeOther)
				return
			}
			next(w, r)
		})
		target := Judge(suites.Target{URL: url + "/mcp", Token: fakeserver.Token}, authRules)
		expectClean(target)
		Expect(MessagesOf(target, reports.Skip)).NotTo(ContainElement(ContainSubstring("redirects")))
	})
})
