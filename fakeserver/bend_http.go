package fakeserver

import (
	"bytes"
	"io"
	"net/http"

	"github.com/mcpconform/mcp-conform/transport"
)

// requestFilter picks the HTTP requests that a fault affects.
type requestFilter func(*http.Request) bool

func anyRequest(*http.Request) bool { return true }

func verb(name string) requestFilter { return func(r *http.Request) bool { return r.Method == name } }

func posts(method string) requestFilter {
	return func(r *http.Request) bool { return peek(r).method() == method }
}

// peek parses a request's body, and leaves it to be read again. A bad body has no messages.
func peek(r *http.Request) payload {
	p, _ := parsePayload(peekBody(r))
	return p
}

func peekBody(r *http.Request) []byte {
	if r.Body == nil {
		return nil
	}
	body, _ := io.ReadAll(io.LimitReader(r.Body, transport.DefaultMaxMessageBytes))
	r.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(body), r.Body), r.Body}
	return body
}

// middleware stands in the place of an HTTP layer, which it gets as next.
type middleware func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc)

// atEndpoint applies m to Streamable HTTP, behind the Origin check, which therefore stays correct.
func atEndpoint(when requestFilter, m middleware) bend {
	return func(s *Server) { s.endpoint = m.around(when, s.endpoint) }
}

// atDoor applies m to every path, ahead of the Origin check.
func atDoor(when requestFilter, m middleware) bend {
	return func(s *Server) { s.web = m.around(when, s.web) }
}

func (m middleware) around(when requestFilter, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if when(r) {
			m(w, r, next)
		} else {
			next(w, r)
		}
	}
}

// answering replies with a status, and a JSON body unless that is empty.
func answering(status int, body string) middleware {
	return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		if body == "" {
			w.WriteHeader(status)
		} else {
			writeJSON(w, status, []byte(body))
		}
	}
}

func blindTo(header string) middleware {
	return func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		r = r.Clone(r.Context())
		r.Header.Del(header)
		next(w, r)
	}
}

// atStatus calls instead where the server would write the given status.
func atStatus(status int, instead func(http.ResponseWriter)) middleware {
	return func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		next(bentResponse{ResponseWriter: w, body: w, writeHeader: func(actual int) {
			if actual == status {
				instead(w)
			} else {
				w.WriteHeader(actual)
			}
		}}, r)
	}
}

func swappingStatus(from, to int) middleware {
	return atStatus(from, func(w http.ResponseWriter) { w.WriteHeader(to) })
}

// labelling sets the Content-Type of successful replies. With no value, net/http sends none.
func labelling(contentType ...string) middleware {
	return atStatus(http.StatusOK, func(w http.ResponseWriter) {
		w.Header()["Content-Type"] = contentType
		w.WriteHeader(http.StatusOK)
	})
}

// changingBody changes each write to the body of a reply.
func changingBody(change func(written []byte) []byte) middleware {
	return func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc) {
		next(bentResponse{ResponseWriter: w, body: reframer{w, change}, writeHeader: w.WriteHeader}, r)
	}
}

func atPath(r *http.Request, path string) *http.Request {
	r = r.Clone(r.Context())
	r.URL.Path = path
	return r
}

// reframing changes each event that carries a message, on either transport that has events.
func reframing(when callFilter, change func(event []byte) []byte) bend {
	return both(replying(SSE), intercept(when, func(c call, next handler) {
		if c.transport != viaStdio {
			c.send = func(message []byte) {
				c.link.begin()
				c.link.raw(change(frame(messageEvent(message))))
			}
		}
		next(c)
	}))
}

type bentResponse struct {
	http.ResponseWriter
	body        io.Writer
	writeHeader func(status int)
}

func (b bentResponse) WriteHeader(status int)         { b.writeHeader(status) }
func (b bentResponse) Write(data []byte) (int, error) { return b.body.Write(data) }

// Unwrap lets http.ResponseController flush.
func (b bentResponse) Unwrap() http.ResponseWriter { return b.ResponseWriter }

// reframer changes each write on its way to out.
type reframer struct {
	out    io.Writer
	change func(frame []byte) []byte
}

func (r reframer) Write(frame []byte) (int, error) {
	if _, err := r.out.Write(r.change(frame)); err != nil {
		return 0, err
	}
	return len(frame), nil
}
