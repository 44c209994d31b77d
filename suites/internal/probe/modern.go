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
		protocol.MetaClientCapabilities: c.DeclaredIn(request),
		protocol.MetaClientInfo:         clientInfo,
	}
	maps.Copy(meta, request.Params.Object("_meta"))
	for _, key := range request.Omit {
		delete(meta, key)
	}
	return request.Params.With("_meta", meta)
}

// DeclaredIn returns the capabilities that a request goes out with.
func (c *Client) DeclaredIn(request Request) tree.Object {
	if own := request.Params.Object("_meta", protocol.MetaClientCapabilities); own != nil {
		return own
	}
	if request.Capabilities != nil {
		return request.Capabilities
	}
	return c.Capabilities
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

// Name returns the name, URI or task id that Mcp-Name mirrors, if the request has one. It may be empty.
func (r Request) Name() (name string, named bool) {
	switch r.Method {
	case protocol.MethodCallTool, protocol.MethodGetPrompt:
		return r.Params.LookupText("name")
	case protocol.MethodReadResource:
		return r.Params.LookupText("uri")
	case protocol.MethodGetTask, protocol.MethodUpdateTask, protocol.MethodCancelTask:
		return r.Params.LookupText("taskId")
	}
	return "", false
}

// Retry returns request again, with the client's answers to what result asks for.
func (c *Client) Retry(request Request, result tree.Object) Request {
	request.Params = request.Params.With("inputResponses", c.answerEach(result.Object("inputRequests"), request))
	if delete(request.Params, "requestState"); result.Has("requestState") {
		request.Params["requestState"] = result["requestState"]
	}
	return request
}

// answerEach goes in the order of the keys.
func (c *Client) answerEach(asked tree.Object, request Request) tree.Object {
	responses := tree.Object{}
	for _, key := range slices.Sorted(maps.Keys(asked)) {
		method := asked.Text(key, "method")
		if answer := c.Answer(method, asked.Object(key, "params")); answer != nil {
			responses[key] = answer
		} else if answer := AnswerTo(method, request.Capabilities); answer != nil {
			responses[key] = answer
		}
	}
	return responses
}
