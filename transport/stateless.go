package transport

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/httpwire"
	"github.com/mcpconform/mcp-conform/internal/loosejson"
	"github.com/mcpconform/mcp-conform/protocol"
)

// StatelessHTTP is the Streamable HTTP transport from revision 2026-07-28 on: one POST for each
// message, with its version, method and name mirrored into headers, and no session.
type StatelessHTTP struct{ endpoint *httpwire.Endpoint }

var _ Exchanger = (*StatelessHTTP)(nil)

// NewStatelessHTTP returns a transport to the endpoint at url. It sends nothing yet.
func NewStatelessHTTP(url string, options HTTPOptions) (*StatelessHTTP, error) {
	endpoint, err := httpwire.NewEndpoint(url, httpwire.Options(options))
	if err != nil {
		return nil, err
	}
	return &StatelessHTTP{endpoint}, nil
}

type headerParamsKey struct{}

// WithHeaderParams returns a context under which StatelessHTTP mirrors these arguments of a
// tools/call into headers.
func WithHeaderParams(ctx context.Context, params []protocol.HeaderParam) context.Context {
	return context.WithValue(ctx, headerParamsKey{}, params)
}

// Send posts message. For a request, it returns when the first payload of the reply is queued
// for Receive. A status other than 2xx is a *StatusError.
func (t *StatelessHTTP) Send(ctx context.Context, message []byte) error {
	return t.endpoint.Send(ctx, message, t.Exchange)
}

// Receive returns the next payload of any reply to Send. A *ReplyError concerns one request only.
func (t *StatelessHTTP) Receive(ctx context.Context) ([]byte, error) { return t.endpoint.Receive(ctx) }

// Exchange implements Exchanger. The end of ctx closes the reply, which cancels the request.
func (t *StatelessHTTP) Exchange(ctx context.Context, message []byte, handle func(payload []byte) (answered bool)) error {
	return t.endpoint.Run(ctx, func(ctx context.Context) error {
		request := t.endpoint.NewRequest(ctx, http.MethodPost, message)
		params, _ := ctx.Value(headerParamsKey{}).([]protocol.HeaderParam)
		mirror(request.Header, message, params)
		response, err := t.endpoint.Do(request) //nolint:bodyclose // ReadReply closes it
		if err != nil {
			return err
		}
		return t.endpoint.ReadReply(response, new(httpwire.Cursor), handle)
	})
}

// Close ends every exchange.
func (t *StatelessHTTP) Close() error {
	t.endpoint.Close(nil)
	return nil
}

// mirror sets the headers that repeat parts of message.
func mirror(header http.Header, message []byte, params []protocol.HeaderParam) {
	var body struct {
		Method string `json:"method"`
		Params struct {
			Name   string `json:"name"`
			URI    string `json:"uri"`
			TaskID string `json:"taskId"`
			Meta   struct {
				Revision string `json:"io.modelcontextprotocol/protocolVersion"`
				// The decoder allocates for a long name that it does not know.
				Capabilities loosejson.Skipped `json:"io.modelcontextprotocol/clientCapabilities"`
				Info         loosejson.Skipped `json:"io.modelcontextprotocol/clientInfo"`
			} `json:"_meta"`
		} `json:"params"`
		values [3]string // backs the headers, to save allocations
	}
	_ = protocol.Unmarshal(message, &body) // a malformed message is the server's to refuse
	values := body.values[:0]
	set := func(name, value string) {
		if value != "" {
			values = append(values, value)
			header[name], values = values[:1:1], values[1:]
		}
	}
	set(protocol.HeaderProtocolVersion, body.Params.Meta.Revision)
	set(protocol.HeaderMethod, body.Method)
	switch body.Method {
	case protocol.MethodReadResource:
		set(protocol.HeaderName, protocol.EncodeHeaderValue(body.Params.URI))
	case protocol.MethodGetTask, protocol.MethodUpdateTask, protocol.MethodCancelTask:
		set(protocol.HeaderName, protocol.EncodeHeaderValue(body.Params.TaskID))
	case protocol.MethodGetPrompt:
		set(protocol.HeaderName, protocol.EncodeHeaderValue(body.Params.Name))
	case protocol.MethodCallTool:
		set(protocol.HeaderName, protocol.EncodeHeaderValue(body.Params.Name))
		if len(params) > 0 {
			mirrorArguments(header, message, params)
		}
	}
}

// mirrorArguments is apart because it copies the arguments, which most calls have no need of.
func mirrorArguments(header http.Header, message []byte, params []protocol.HeaderParam) {
	var body struct {
		Params struct {
			Arguments jsontext.Value `json:"arguments"`
		} `json:"params"`
	}
	_ = protocol.Unmarshal(message, &body) // as in mirror
	for _, param := range params {
		if text, present := param.Value(body.Params.Arguments); present {
			header.Set(protocol.HeaderParamPrefix+param.Name, protocol.EncodeHeaderValue(text))
		}
	}
}
