package oauth

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"
)

const callbackPath = "/callback"

// BrowserLogin is a Login that receives the user's browser on a loopback port.
// Several Transports may share one.
type BrowserLogin struct {
	open        func(authorizationURL string) error
	redirectURL string
	server      *http.Server
	closed      chan struct{}
	// waiting maps the state of each login under way to the chan url.Values that ends it.
	waiting sync.Map
}

// NewBrowserLogin listens on a port of 127.0.0.1 until Close. Port 0 picks a free one; a client
// that registered its redirect URL beforehand needs the port of that URL.
//
// For each login it calls open, which should show the URL or start a browser, and return.
// The URL is https or on loopback, but a server chose it: do not pass it through a shell.
func NewBrowserLogin(port int, open func(authorizationURL string) error) (*BrowserLogin, error) {
	if open == nil {
		return nil, errors.New("oauth: a browser login needs a function that opens its URL")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("oauth: listening for the browser: %w", err)
	}
	b := &BrowserLogin{open: open, redirectURL: "http://" + listener.Addr().String() + callbackPath, closed: make(chan struct{})}
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+callbackPath, b.receive)
	b.server = &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		defer close(b.closed)
		_ = b.server.Serve(listener) // Authorize reports that it has ended
	}()
	return b, nil
}

// RedirectURL returns http://127.0.0.1:PORT/callback.
func (b *BrowserLogin) RedirectURL() string { return b.redirectURL }

// Authorize implements Login. It ignores visits that do not carry this login's state.
func (b *BrowserLogin) Authorize(ctx context.Context, authorizationURL string) (url.Values, error) {
	target, err := url.Parse(authorizationURL)
	if err != nil {
		return nil, err
	}
	state, arrived := target.Query().Get("state"), make(chan url.Values, 1)
	b.waiting.Store(state, arrived)
	defer b.waiting.Delete(state)

	// url.URL leaves a query as it finds it, and this one may be printed on a terminal.
	target.RawQuery = target.Query().Encode()
	if err := b.open(target.String()); err != nil {
		return nil, fmt.Errorf("opening the login page: %w", err)
	}
	select {
	case response := <-arrived:
		return response, nil
	case <-b.closed:
		return nil, fmt.Errorf("waiting for the browser: %w", net.ErrClosed)
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for the browser: %w", context.Cause(ctx))
	}
}

func (b *BrowserLogin) receive(w http.ResponseWriter, r *http.Request) {
	response := r.URL.Query()
	arrived, found := b.waiting.LoadAndDelete(response.Get("state"))
	if !found {
		http.Error(w, "No login is waiting for this page. Start again from the application.", http.StatusBadRequest)
		return
	}
	// The page is sent whole before the login ends, after which the program may exit.
	const page = "You can close this page and go back to the application.\n"
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(page)))
	w.Header().Set("Cache-Control", "no-store")
	fmt.Fprint(w, page)
	_ = http.NewResponseController(w).Flush() // the response counts even if the browser has left
	arrived.(chan url.Values) <- response
}

// Close stops listening, and fails the logins under way.
func (b *BrowserLogin) Close() error {
	err := b.server.Close()
	<-b.closed
	return err
}
