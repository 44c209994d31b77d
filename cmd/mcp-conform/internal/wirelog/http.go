package wirelog

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Handler logs the exchanges of next under their numbers. It shows bodies only at the given
// paths, so that those of an authorization server stay out.
func (l *Log) Handler(next http.Handler, paths ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		l.exchanges++
		e := &exchange{ResponseWriter: w, log: l, number: l.exchanges, showsBodies: slices.Contains(paths, r.URL.Path)}
		l.mu.Unlock()
		l.redactor.Learn(transcript.Entry{Stream: e.number, URL: r.URL.String(), Header: r.Header})

		var body []byte
		if e.showsBodies {
			body, _ = io.ReadAll(io.LimitReader(r.Body, maxBytes)) // next meets the same error
			r.Body = struct {
				io.Reader
				io.Closer
			}{io.MultiReader(bytes.NewReader(body), r.Body), r.Body}
		}
		e.print(fromClient, r.Method, r.URL.Path, describe(body))

		cut := true // unless next returns: a handler drops its connection by panicking
		defer func() { e.end(cut) }()
		next.ServeHTTP(e, r)
		cut = false
	})
}

// exchange logs an event stream as it flows, and any other response at its end.
type exchange struct {
	http.ResponseWriter
	log         *Log
	number      int
	showsBodies bool

	status   string
	streams  bool
	splitter sse.Splitter
	body     []byte
}

func (e *exchange) print(words ...string) {
	text := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
	e.log.print(fmt.Sprintf("#%d %s", e.number, text))
}

// Unwrap lets http.ResponseController flush.
func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

func (e *exchange) WriteHeader(status int) {
	e.start(status)
	e.ResponseWriter.WriteHeader(status)
}

func (e *exchange) start(status int) {
	if e.status != "" {
		return
	}
	e.status = fmt.Sprint(status)
	if e.streams = strings.HasPrefix(e.Header().Get("Content-Type"), sse.MediaType); e.streams {
		e.print(fromServer, e.status, "event stream")
	}
}

func (e *exchange) Write(data []byte) (int, error) {
	e.start(http.StatusOK)
	switch {
	case !e.showsBodies:
	case e.streams:
		e.splitter.Feed(data, e.event)
	default:
		e.body = appendUpToLimit(e.body, data)
	}
	return e.ResponseWriter.Write(data)
}

func (e *exchange) event(block []byte) {
	switch event, _ := sse.Parse(block); {
	case event.IsMessage():
		e.print(fromServer, describe(event.Data))
	case event.Type == "endpoint": // its query string admits to the session
		path, _, _ := strings.Cut(string(event.Data), "?")
		e.print(fromServer, event.Type, path)
	case len(event.Data) > 0 || len(event.Ignored) > 0:
		e.print(fromServer, strings.TrimSpace(string(block)))
	}
}

func (e *exchange) end(cut bool) {
	if !cut {
		e.start(http.StatusOK)
	}
	if e.streams {
		e.event(e.splitter.Flush())
	} else if e.status != "" {
		e.print(fromServer, e.status, describe(e.body))
	}
	if cut {
		e.print(fromServer, "connection cut")
	}
}
