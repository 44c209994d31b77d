package probe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

const (
	// maxRateLimitWait bounds the pauses of one request after 429s.
	maxRateLimitWait = 30 * time.Second
	// maxRenewals bounds how often one request is sent with a new token or in a new session.
	maxRenewals = 32
	// A stream is picked up again as the server asks eagerResumptions times. From then on the
	// request's timeout runs, and the pauses are at least shortestPoll.
	eagerResumptions = 20
	shortestPoll     = 100 * time.Millisecond
	// lingerLimit bounds each wait at Close: for answered streams to end, and for the DELETE.
	lingerLimit = 750 * time.Millisecond
)

// httpLink is Streamable HTTP. With endpoint set to another address, it is also the
// sending half of HTTP+SSE.
type httpLink struct {
	client   *Client
	wire     http.RoundTripper
	endpoint string
	deleted  atomic.Bool
	renewal  renewal
	posts    group
}

func newHTTPLink(c *Client) *httpLink {
	tapped := roundTripFunc(func(request *http.Request) (*http.Response, error) {
		return c.tap.Load().RoundTripper(c.server.RoundTripper).RoundTrip(request)
	})
	return &httpLink{client: c, endpoint: c.server.URL, wire: c.server.wire(tapped, &c.jar)}
}

func (l *httpLink) send(p *Pending, body []byte) {
	verb := cmp.Or(p.Request.Verb, http.MethodPost)
	header := l.header(p.Request, verb)
	if verb == http.MethodDelete {
		l.renewal.off.Store(true)
		l.deleted.Store(l.deleted.Load() || !p.Request.Negative)
	}
	l.posts.start(p, func() {
		if verb == http.MethodGet {
			l.client.server.awaitHangUp(p.ctx)
		}
		err := l.exchange(p, verb, header, body)
		for n := 0; p.ctx.Err() == nil; n++ {
			lastEvent, retry := l.resumePoint(p)
			if n < eagerResumptions {
				p.notBefore.Store(time.Now().Add(min(retry, l.client.server.Timeout)).UnixNano())
			} else {
				retry = max(retry, shortestPoll)
			}
			if lastEvent == "" || !Pause(p.ctx, retry) {
				break
			}
			header = l.header(Request{Header: http.Header{protocol.HeaderLastEventID: {lastEvent}}}, http.MethodGet)
			if err = l.resume(p, header); err != nil {
				break
			}
		}
		if verb == http.MethodGet {
			l.client.server.pace.lastHangUp.Store(time.Now().UnixNano())
		}
		p.finish(err)
	})
}

func (l *httpLink) header(request Request, verb string) http.Header {
	header := l.client.sessionHeader()
	header.Set("User-Agent", "mcp-conform")
	if verb == http.MethodGet {
		header.Set("Accept", sse.MediaType)
	} else {
		header.Set("Accept", "application/json, "+sse.MediaType)
	}
	if verb == http.MethodPost {
		header.Set("Content-Type", "application/json")
	}
	l.client.mirror(header, request)
	maps.Copy(header, l.client.server.CurrentHeader())
	maps.Copy(header, request.Header)
	maps.DeleteFunc(header, func(_ string, values []string) bool { return len(values) == 0 })
	httpwire.KeepDecompression(header)
	for _, name := range slices.Collect(maps.Keys(header)) {
		if request.LowerCase && strings.HasPrefix(name, "Mcp-") {
			header[strings.ToLower(name)] = header[name]
			delete(header, name)
		}
	}
	if request.Method != protocol.MethodCallTool {
		// This is not sent. It lets net/http try again when a kept-alive connection had just been closed.
		header["Idempotency-Key"] = nil
	}
	return header
}

// exchange makes one request, and reads the body to its end. It sends the request again after
// a refusal that is not about it: for the rate, for a token that has expired, or for such a session.
func (l *httpLink) exchange(p *Pending, verb string, header http.Header, body []byte) error {
	server := l.client.server
	for renewals := 0; ; renewals++ {
		session, turnover := l.client.SessionID(), server.sessions.turnover.Load()
		status, err := l.exchangeWithinRate(p, verb, header, body)
		switch {
		case status/100 == 2:
			l.noteServed(p.Request, turnover)
			return err
		case err != nil, p.Request.Once, renewals == maxRenewals:
			return err
		case server.mayHaveExpired(p.Request, status) && server.renewToken(p, header.Get("Authorization")):
		case l.renewSession(p, cmp.Or(header.Get(protocol.HeaderSessionID), session), status):
		default:
			return nil
		}
		p.notBefore.Store(time.Now().UnixNano())
		header = l.header(p.Request, verb)
	}
}

func (l *httpLink) noteServed(request Request, turnover int64) {
	if request.Verb == "" && request.Method != protocol.MethodInitialize && request.Method != protocol.NotifyInitialized {
		l.renewal.servedAt.Store(turnover)
	}
}

// exchangeWithinRate waits out any 429.
func (l *httpLink) exchangeWithinRate(p *Pending, verb string, header http.Header, body []byte) (status int, _ error) {
	for waited := time.Duration(0); ; {
		response, err := l.roundTrip(p.ctx, verb, header, body)
		if err != nil || response.StatusCode != http.StatusTooManyRequests {
			return response.StatusCode, err
		}
		l.client.server.noteRateLimit()
		delay := retryAfter(response.Header)
		if waited += delay; waited > l.client.server.rateLimitWait(p.Request) {
			return 0, ErrRateLimited
		}
		p.notBefore.Store(time.Now().Add(delay).UnixNano())
		if !Pause(p.ctx, delay) {
			return 0, ErrRateLimited
		}
	}
}

// answer is the head of an HTTP response whose body has been read into the log.
type answer struct {
	StatusCode int
	Header     http.Header
}

func (l *httpLink) roundTrip(ctx context.Context, verb string, header http.Header, body []byte) (answer, error) {
	var written atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { written.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, verb, l.endpoint, bytes.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	request.Header, request.Host = header, cmp.Or(header.Get("Host"), request.Host)
	// net/http goes by these fields, and not by the headers. A server that ignores chunks would take them for the next request.
	request.TransferEncoding = header.Values("Transfer-Encoding")
	request.Close = len(request.TransferEncoding) > 0 || header.Get("Connection") == "close"
	response, err := l.wire.RoundTrip(request)
	if err != nil {
		return answer{}, l.classify(err, written.Load() && ctx.Err() == nil)
	}
	defer response.Body.Close()
	meter := arrivalMeter{server: l.client.server}
	defer meter.done()
	n, err := io.Copy(io.Discard, io.TeeReader(io.LimitReader(response.Body, transport.DefaultMaxMessageBytes+1), &meter))
	if n > transport.DefaultMaxMessageBytes {
		err = fmt.Errorf("%w: a body of over %d MiB", transport.ErrTooLarge, transport.DefaultMaxMessageBytes>>20)
	} else if err != nil {
		err = fmt.Errorf("%w: %w", ErrLost, err)
	}
	return answer{response.StatusCode, response.Header}, err
}

// classify tells a server that dropped this request from one that cannot be reached.
// HTTP/2 drops one with a reset, whose error has no exported type. net/http may send a dropped one again, and fail to connect then.
func (l *httpLink) classify(err error, written bool) error {
	redirected := errors.Is(err, httpwire.ErrTooManyRedirects) || errors.Is(err, httpwire.ErrInsecureRedirect)
	failure, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case isNetwork && failure.Op == "dial" && !written && !l.client.server.mayEnd.Load():
		if l.client.server.lastAnswer.Load() != 0 && l.client.ctx.Err() == nil && !errors.Is(err, context.Canceled) {
			l.client.server.abort(fmt.Errorf("%w: %w", ErrGone, err))
		}
	case isNetwork, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), written && !redirected:
		return fmt.Errorf("%w: %w", ErrLost, err)
	}
	return err
}

// resumePoint returns where to pick up a stream that the server closed before the response.
func (l *httpLink) resumePoint(p *Pending) (lastEvent string, retry time.Duration) {
	log := &l.client.server.Log
	log.Inspect(func() {
		exchange := log.Marked(p.mark.Call)
		if exchange == nil || exchange.Session.Revision.Modern() || len(exchange.Requests()) == 0 {
			return
		}
		if call := exchange.Requests()[0]; call.Response == nil && call.CancelledAt == 0 {
			lastEvent, retry = exchange.LastEventID, exchange.Retry
		}
	})
	return lastEvent, retry
}

func (l *httpLink) resume(p *Pending, header http.Header) error {
	ctx := transcript.WithMark(p.ctx, transcript.Mark{Negative: p.mark.Negative})
	response, err := l.roundTrip(ctx, http.MethodGet, header, nil)
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("%w: the stream closed before the response, and resuming it gave HTTP %d", ErrLost, response.StatusCode)
	}
	return err
}

func (l *httpLink) close() {
	l.posts.finish(lingerLimit)
	if l.client.SessionID() != "" && !l.deleted.Load() {
		ctx, cancel := context.WithTimeout(transcript.WithMark(l.client.ctx, transcript.Mark{Negative: true}), lingerLimit)
		defer cancel()
		l.client.server.sessions.turnover.Add(1)
		_, _ = l.roundTrip(ctx, http.MethodDelete, l.header(Request{}, http.MethodDelete), nil) // best effort
	}
}

func retryAfter(header http.Header) time.Duration {
	const shortest = 200 * time.Millisecond
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return max(shortest, time.Duration(seconds)*time.Second)
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(shortest, time.Until(date))
	}
	return time.Second
}
