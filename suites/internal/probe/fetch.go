package probe

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

const maxDocumentBytes = 1 << 20

// Fetch reads a public document. It sends none of the user's headers, waits out a 429, and
// follows redirects only within the origin of address.
func (s *Server) Fetch(ctx context.Context, address *url.URL, revision protocol.Revision) Reply {
	return s.FetchAs(ctx, "mcp-conform", address, revision)
}

// FetchAs is Fetch with another User-Agent, or with none if that is empty.
func (s *Server) FetchAs(ctx context.Context, userAgent string, address *url.URL, revision protocol.Revision) Reply {
	for waited := time.Duration(0); ; {
		reply := s.fetchOnce(ctx, userAgent, address, revision)
		if reply.Status != http.StatusTooManyRequests {
			return reply
		}
		delay := retryAfter(reply.Header)
		if waited += delay; waited > maxRateLimitWait || !Pause(ctx, delay) {
			reply.Err = ErrRateLimited
			return reply
		}
	}
}

func (s *Server) fetchOnce(ctx context.Context, userAgent string, address *url.URL, revision protocol.Revision) (reply Reply) {
	mark := transcript.Mark{Call: int(s.numbers.Add(1)), Negative: true}
	ctx, cancel := context.WithTimeout(transcript.WithMark(ctx, mark), s.Timeout)
	defer cancel()
	defer s.Log.Inspect(func() { reply.Exchange = s.Log.Marked(mark.Call) })

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return Reply{Err: err}
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set(protocol.HeaderProtocolVersion, string(revision))
	wire := followOnly(s.recorder.NewTap().RoundTripper(s.RoundTripper), func(to *url.URL) bool { return httpwire.SameOrigin(to, address) })
	response, err := wire.RoundTrip(request)
	if err != nil {
		return Reply{Err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxDocumentBytes+1))
	if len(body) > maxDocumentBytes {
		err = fmt.Errorf("%w: a document of over %d MiB", transport.ErrTooLarge, maxDocumentBytes>>20)
	}
	return Reply{Status: response.StatusCode, Header: response.Header, Body: string(body), Err: err}
}
