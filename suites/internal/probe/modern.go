package probe

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
)

func (c *Client) isModern(request Request) bool {
	return (c.Revision().Modern() || request.Version == futureVersion) && request.Method != protocol.MethodInitialize
}

// paramsOf adds to a modern request the _meta that every one needs.
func (c *Client) paramsOf(request Request) tree.Object {
	if slices.Contains(request.Omit, "params") {
		return nil
	}
	if !c.isModern(request) || request.Notification {
		return request.Params
	}
	meta := tree.Object{
		protocol.MetaProtocolVersion:    cmp.Or(request.Version, c.Revision()),
		protocol.MetaClientCapabilities: c.Capabilities,
		protocol.MetaClientInfo:         clientInfo,
	}
	maps.Copy(meta, request.Params.Object("_meta"))
	for _, key := range request.Omit {
		delete(meta, key)
	}
	return request.Params.With("_meta", meta)
}

// mirror sets the headers that repeat a modern request's body.
func (c *Client) mirror(header http.Header, request Request) {
	if !c.isModern(request) {
		return
	}
	header.Set(protocol.HeaderProtocolVersion, string(cmp.Or(request.Version, c.Revision())))
	if request.Method != "" {
		header.Set(protocol.HeaderMethod, request.Method)
	}
	if name, named := request.Name(); named {
		header.Set(protocol.HeaderName, protocol.EncodeHeaderValue(name))
	}
}

const futureVersion = "2099-01-01"

// FutureRequest is one in a version that nobody speaks. A server of 2026-07-28 names its own in the refusal.
func FutureRequest() Request {
	return Request{Method: protocol.MethodListTools, Version: futureVersion, Negative: true}
}

// Name returns the name or URI that Mcp-Name mirrors, if the request has one. It may be empty.
func (r Request) Name() (name string, named bool) {
	switch r.Method {
	case protocol.MethodCallTool, protocol.MethodGetPrompt:
		return r.Params.LookupText("name")
	case protocol.MethodReadResource:
		return r.Params.LookupText("uri")
	}
	return "", false
}

// Retry returns request again, with the client's answers to what result asks for, in the order of their keys.
func (c *Client) Retry(request Request, result tree.Object) Request {
	asked, responses := result.Object("inputRequests"), tree.Object{}
	for _, key := range slices.Sorted(maps.Keys(asked)) {
		if answer := c.Answer(asked.Text(key, "method"), asked.Object(key, "params")); answer != nil {
			responses[key] = answer
		}
	}
	request.Params = request.Params.With("inputResponses", responses)
	if delete(request.Params, "requestState"); result.Has("requestState") {
		request.Params["requestState"] = result["requestState"]
	}
	return request
}
