package fakeserver

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
)

// call is one message from a client, and the way back to it.
type call struct {
	protocol.Message
	session *session
	// send takes each outgoing message, encoded and without framing.
	send func(message []byte)
}

// handler deals with a call, and has sent all that it will when it returns.
type handler func(call)

// method computes the result of a request. A *protocol.Error goes to the client as it is.
type method func(*Server, call) (any, error)

var methods = map[string]method{
	protocol.MethodInitialize:            (*Server).initialize,
	protocol.MethodPing:                  func(*Server, call) (any, error) { return struct{}{}, nil },
	protocol.MethodListTools:             (*Server).listTools,
	protocol.MethodCallTool:              (*Server).callTool,
	protocol.MethodListResources:         (*Server).listResources,
	protocol.MethodListResourceTemplates: (*Server).listTemplates,
	protocol.MethodReadResource:          (*Server).readResource,
	protocol.MethodListPrompts:           (*Server).listPrompts,
	protocol.MethodGetPrompt:             (*Server).getPrompt,
}

// dispatch answers requests. No notification needs acting on: requests finish at once,
// which leaves nothing to cancel.
func (s *Server) dispatch(c call) {
	if !c.IsRequest() {
		return
	}
	run, known := methods[c.Method]
	switch {
	case !known:
		c.fail(methodNotFound(c.Method))
	case c.session.revision() == "" && c.Method != protocol.MethodInitialize && c.Method != protocol.MethodPing:
		c.fail(failure(protocol.CodeInvalidRequest, "Send initialize before %s", c.Method))
	default:
		if result, err := run(s, c); err != nil {
			c.fail(err)
		} else {
			c.succeed(result)
		}
	}
}

func (s *Server) initialize(c call) (any, error) {
	var params struct {
		ProtocolVersion protocol.Revision            `json:"protocolVersion"`
		Capabilities    *protocol.ClientCapabilities `json:"capabilities"`
		ClientInfo      *protocol.Implementation     `json:"clientInfo"`
	}
	if err := c.bind(&params); err != nil {
		return nil, err
	}
	if params.ProtocolVersion == "" || params.Capabilities == nil || params.ClientInfo == nil {
		return nil, invalidParams("initialize needs protocolVersion, capabilities and clientInfo")
	}
	revision := params.ProtocolVersion
	if !s.speaks(revision) {
		revision = slices.Max(s.options.Revisions)
	}
	if !c.session.settle(revision) {
		return nil, failure(protocol.CodeInvalidRequest, "The session is already initialized")
	}
	return protocol.InitializeResult{
		ProtocolVersion: revision,
		ServerInfo:      protocol.Implementation{Name: "fakeserver", Version: "1.0.0"},
		Capabilities: protocol.ServerCapabilities{
			Tools:     &protocol.ListCapability{},
			Resources: &protocol.ResourcesCapability{},
			Prompts:   &protocol.ListCapability{},
		},
	}, nil
}

// bind decodes the params, which may be absent.
func (c call) bind(params any) error {
	if len(c.Params) == 0 {
		return nil
	}
	if err := protocol.Unmarshal(c.Params, params); err != nil {
		return invalidParams("Invalid params of %s: %v", c.Method, err)
	}
	return nil
}

func (c call) succeed(result any) {
	c.send(protocol.Message{ID: c.ID, Result: encode(result)}.Encode())
}

func (c call) fail(err error) {
	wire, ok := errors.AsType[*protocol.Error](err)
	if !ok {
		wire = failure(protocol.CodeInternalError, "%v", err)
	}
	c.send(protocol.Message{ID: c.ID, Error: wire}.Encode())
}

// encode is for the server's own values, so a failure is a bug in this package.
func encode(value any) jsontext.Value {
	encoded, err := protocol.Marshal(value)
	if err != nil {
		panic(fmt.Errorf("fakeserver: %w", err))
	}
	return encoded
}

func failure(code int, format string, args ...any) *protocol.Error {
	return &protocol.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalidParams(format string, args ...any) *protocol.Error {
	return failure(protocol.CodeInvalidParams, format, args...)
}

func methodNotFound(name string) *protocol.Error {
	return failure(protocol.CodeMethodNotFound, "Method not found: %s", name)
}
