package observed

import (
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
)

// ClaimsJSONRPC tells a response from a gateway's JSON that happens to have an "id" and an "error".
func ClaimsJSONRPC(m *traffic.Message) bool {
	return m != nil && (m.Body.Has("jsonrpc") || m.Answers != nil && !m.ID.IsZero() && m.ID == m.Answers.ID)
}

// IsRefusal holds for the body of an HTTP error that claims to be JSON-RPC. How
// unreadable input is met is left to a rule of its own.
func IsRefusal(m *traffic.Message) bool {
	e := m.Frame.Exchange
	return e != nil && e.Status >= http.StatusBadRequest && ClaimsJSONRPC(m) && !slices.ContainsFunc(e.Calls, (*traffic.Call).IsUnreadable)
}

// MayPrecedeReading holds for a status that is about the caller, the session or the load, whatever the request.
func MayPrecedeReading(e *traffic.Exchange, status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusProxyAuthRequired, http.StatusRequestTimeout,
		http.StatusRequestEntityTooLarge, http.StatusMisdirectedRequest, http.StatusTooManyRequests, http.StatusRequestHeaderFieldsTooLarge:
		return true
	case http.StatusNotFound:
		return e.Request.Header.Get(protocol.HeaderSessionID) != "" || e.Session.EventStream
	}
	return status >= http.StatusBadGateway
}

// StatusIsNoAnswer reports whether an HTTP error needs a JSON-RPC response as its body to count as the answer
// to a call. It does if the call is known to be valid, and is for something that the server has declared.
func StatusIsNoAnswer(call *traffic.Call, status int, declared tree.Object) bool {
	e := call.Exchange
	if e.Negative() || status < http.StatusBadRequest || MayPrecedeReading(e, status) {
		return false
	}
	// In a host's recording, the request may be what is wrong.
	return status == http.StatusInternalServerError || e.Session.Probe && isOffered(call, declared)
}

func isOffered(call *traffic.Call, declared tree.Object) bool {
	if call.Method == protocol.MethodPing || call.Method == protocol.MethodDiscover {
		return declared != nil && call.Exchange.Session.Revision.Modern() == (call.Method == protocol.MethodDiscover)
	}
	return call.Capability() != "" && declared.Declares(call.Capability())
}
