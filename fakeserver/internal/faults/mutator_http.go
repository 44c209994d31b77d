package faults

import (
	"io"
	"net/http"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
)

// requestFilter picks the HTTP requests that a fault affects.
type requestFilter func(*http.Request) bool

func anyRequest(*http.Request) bool { return true }

func verb(name string) requestFilter { return func(r *http.Request) bool { return r.Method == name } }

func posts(method string) requestFilter {
	return func(r *http.Request) bool { return wire.Peek(r).Method() == method }
}

// middleware stands in the place of an HTTP layer, which it gets as next.
type middleware func(w http.ResponseWriter, r *http.Request, next http.HandlerFunc)

// atEndpoint applies m to Streamable HTTP, behind the Origin check, which therefore stays correct.
func atEndpoint(when requestFilter, m middleware) mutator {
	return func(s *server.Server) { s.Endpoint = m.around(when, s.Endpoint) }
}

// atRoot applies m to every path, ahead of the Origin check.
func atRoot(when requestFilter, m middleware) mutator {
	return func(s *server.Server) { s.Web = m.around(when, s.Web) }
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
			wire.WriteJSON(w, status, []byte(body))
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
		next(wire.Intercept(w, w, func(actual int) {
			if actual == status {
				instead(w)
			} else {
				w.WriteHeader(actual)
			}
		}), r)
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
		next(wire.Intercept(w, reframer{w, change}, w.WriteHeader), r)
	}
}

func atPath(r *http.Request, path string) *http.Request {
	r = r.Clone(r.Context())
	r.URL.Path = path
	return r
}

// reframing changes each event that carries a message, on either transport that has events.
func reframing(when callFilter, change func(event []byte) []byte) mutator {
	return both(streaming, intercept(when, func(c server.Call, next server.Handler) {
		if c.Transport != server.ViaStdio {
			c.Send = func(message []byte) {
				c.Link.Begin()
				c.Link.Raw(change(wire.Frame(wire.MessageEvent(message))))
			}
		}
		next(c)
	}))
}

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
