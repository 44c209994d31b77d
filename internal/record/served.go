package record

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/transport"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// ConnectionCut is the note on an exchange that its handler has dropped.
const ConnectionCut = "connection cut"

// maxServedBytes is what is kept of a body or a line. The fake server takes no more.
const maxServedBytes = transport.DefaultMaxMessageBytes

// Handler records the exchanges of a server in this process. What it writes is recorded before it is sent.
func Handler(next http.Handler, tap *transcript.Tap) http.Handler {
	var streams atomic.Int64
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(io.LimitReader(r.Body, maxServedBytes)) // next meets the same error
		r.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(bytes.NewReader(body), r.Body), r.Body}
		reply := &servedReply{ResponseWriter: w, tap: tap, stream: int(streams.Add(1))}
		reply.record(transcript.Entry{Kind: transcript.Request, Method: r.Method, URL: "http://" + r.Host + r.URL.RequestURI(), Header: r.Header.Clone(), Data: body})

		note := ConnectionCut // unless next returns: a handler drops its connection by panicking
		defer func() { reply.end(note) }()
		next.ServeHTTP(reply, r)
		reply.begin(http.StatusOK)
		if note = transcript.EndedByServer; r.Context().Err() != nil {
			note = transcript.EndedByClient
		}
	})
}

// servedReply records an event stream block by block, and any other body write by write.
type servedReply struct {
	http.ResponseWriter
	tap    *transcript.Tap
	stream int

	begun, events bool
	splitter      sse.Splitter
}

// Unwrap lets http.ResponseController flush.
func (s *servedReply) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s *servedReply) WriteHeader(status int) {
	s.begin(status)
	s.ResponseWriter.WriteHeader(status)
}

func (s *servedReply) Write(data []byte) (int, error) {
	if s.begin(http.StatusOK); s.events {
		s.splitter.Feed(data, s.received)
	} else {
		s.received(data)
	}
	return s.ResponseWriter.Write(data)
}

func (s *servedReply) begin(status int) {
	if !s.begun {
		s.begun, s.events = true, traffic.MediaTypeOf(s.Header()) == sse.MediaType
		s.record(transcript.Entry{Kind: transcript.Response, Status: status, Header: s.Header().Clone()})
	}
}

func (s *servedReply) received(data []byte) {
	if len(data) > 0 {
		s.record(transcript.Entry{Kind: transcript.Received, Data: bytes.Clone(data)})
	}
}

func (s *servedReply) end(note string) {
	s.received(s.splitter.Flush())
	s.record(transcript.Entry{Kind: transcript.Ended, Note: note})
}

func (s *servedReply) record(entry transcript.Entry) {
	entry.Stream = s.stream
	s.tap.Record(entry)
}

// Stdio returns the stdin and stdout of a server in this process, with their lines recorded. Call end when it has ended.
func Stdio(in io.Reader, out io.Writer, tap *transcript.Tap) (_ io.Reader, _ io.Writer, end func()) {
	read := &lines{tap: tap, kind: transcript.Sent, maxBytes: maxServedBytes}
	written := &lines{tap: tap, kind: transcript.Received, maxBytes: maxServedBytes}
	tap.Record(transcript.Entry{Kind: transcript.Started})
	return io.TeeReader(in, read), io.MultiWriter(written, out), func() {
		read.flush()
		written.flush()
		tap.Record(transcript.Entry{Kind: transcript.Ended})
	}
}

// lines records what is written to it in whole lines, in which no secret is cut in two. One that is too long comes in pieces.
type lines struct {
	tap      *transcript.Tap
	kind     transcript.Kind
	maxBytes int

	mu      sync.Mutex
	pending []byte
}

func (l *lines) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		l.mu.Lock()
		l.pending = append(l.pending, piece...)
		whole := bytes.HasSuffix(piece, []byte("\n")) || len(l.pending) > l.maxBytes
		if l.mu.Unlock(); whole {
			l.flush()
		}
	}
	return len(data), nil
}

func (l *lines) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.pending) > 0 {
		l.tap.Record(transcript.Entry{Kind: l.kind, Data: l.pending})
	}
	l.pending = nil
}
