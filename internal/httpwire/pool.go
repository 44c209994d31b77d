package httpwire

import (
	"net/http"
	"time"
)

// NewProbePool returns the connection pool of a run. It gives up an idle connection before servers
// do (Node.js and uvicorn after five seconds): a tool call that crosses the server's closing
// cannot be sent again, and would look like one that the server dropped.
func NewProbePool(size int) *http.Transport {
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: size, IdleConnTimeout: 1500 * time.Millisecond,
	}
}
