package wire

import (
	"bytes"
	"errors"
	"io"
	"net/http"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// Peek parses a request's body, and leaves it to be read again. A bad body has no messages.
func Peek(r *http.Request) Payload {
	p, _ := ParsePayload(PeekBody(r))
	return p
}

// PeekBody returns a request's body, and leaves it to be read again.
func PeekBody(r *http.Request) []byte {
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

// InSession reports whether a request has a session id.
func InSession(r *http.Request) bool { return r.Header.Get(protocol.HeaderSessionID) != "" }

// ReadPayload parses the body of a POST, or refuses the request.
func ReadPayload(w http.ResponseWriter, r *http.Request) (Payload, bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, transport.DefaultMaxMessageBytes))
	if err != nil {
		status := http.StatusBadRequest
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			status = http.StatusRequestEntityTooLarge
		}
		Refuse(w, status, "Cannot read the body: "+err.Error())
		return Payload{}, false
	}
	p, rejected := ParsePayload(body)
	if rejected != nil {
		WriteJSON(w, http.StatusBadRequest, rejected.Encode())
	}
	return p, rejected == nil
}
