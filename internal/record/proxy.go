package record

import (
	"cmp"
	"errors"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Proxy passes each request on to the same path at one origin, and records the exchange.
type Proxy struct {
	target   *url.URL
	log      *log.Logger
	pool     *http.Transport
	reverse  httputil.ReverseProxy
	serving  sync.RWMutex // each exchange holds it for reading
	bypassed sync.Once
}

// NewProxy returns a proxy to the origin of target. What goes wrong is said to log.
func NewProxy(target *url.URL, tap *transcript.Tap, log *log.Logger) *Proxy {
	p := &Proxy{target: target, log: log}
	p.pool = &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, DisableCompression: true, MaxIdleConnsPerHost: 32}
	p.reverse = httputil.ReverseProxy{
		Rewrite: p.rewrite, Transport: decodingTap{tap, p.pool}, FlushInterval: -1,
		ModifyResponse: p.noteBypass, ErrorHandler: p.fail, ErrorLog: log,
	}
	return p
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The target sees its own name as the Host, so its guard against DNS rebinding has to stand here.
	if !oauthmeta.IsLoopback(&url.URL{Host: r.Host}) || r.Method == http.MethodConnect {
		http.Error(w, "mcp-conform record answers only to a loopback name", http.StatusForbidden)
		return
	}
	p.serving.RLock()
	defer p.serving.RUnlock()
	w.Header()["Content-Type"], w.Header()["Date"] = nil, nil // or net/http makes up what the target left out
	p.reverse.ServeHTTP(w, r)
}

// Close waits until the exchanges under way are recorded. Their clients have to be cut off first.
func (p *Proxy) Close() {
	p.serving.Lock()
	defer p.serving.Unlock()
	p.pool.CloseIdleConnections()
}

// rewrite leaves Origin alone: whether to serve it is for the target to say.
func (p *Proxy) rewrite(r *httputil.ProxyRequest) {
	in := r.In.URL
	r.Out.URL = &url.URL{Scheme: p.target.Scheme, Host: p.target.Host, Path: in.Path, RawPath: in.RawPath, RawQuery: in.RawQuery}
	r.Out.Host = ""
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		if values, ok := r.In.Header[name]; ok { // ReverseProxy has removed them
			r.Out.Header[name] = values
		}
	}
	offerOnlyGzip(r.Out.Header)
}

func (p *Proxy) noteBypass(response *http.Response) error {
	to, err := url.Parse(response.Header.Get("Location"))
	if err == nil && response.StatusCode/100 == 3 && to.IsAbs() && httpwire.SameOrigin(to, p.target) {
		p.bypassed.Do(func() {
			p.log.Printf("the server redirects the client past the recorder: give the client the path %s", cmp.Or(to.EscapedPath(), "/"))
		})
	}
	return nil
}

func (p *Proxy) fail(w http.ResponseWriter, r *http.Request, err error) {
	if !errors.Is(err, r.Context().Err()) {
		p.log.Print(err)
	}
	http.Error(w, "mcp-conform record got no answer from the server", http.StatusBadGateway)
}
