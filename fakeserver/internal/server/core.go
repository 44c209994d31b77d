package server

import (
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Handler deals with a call, and has sent its reply when it returns.
type Handler func(Call)

// Method computes the result of a request. A *protocol.Error goes to the client as it is.
type Method func(*Server, Call) (any, error)

var identity = protocol.Implementation{Name: "fakeserver", Version: "1.0.0"}

// MethodFor returns nil for a method that the call's era or the server's capabilities lack.
func (s *Server) MethodFor(c Call) Method {
	legacy, has := !c.Revision.Modern(), s.capabilities
	when := func(offered bool, m Method) Method {
		if offered {
			return m
		}
		return nil
	}
	if !legacy && protocol.NamesTask(c.Method) {
		return when(s.offersTaskExtension(c), (*Server).serveTask)
	}
	switch c.Method {
	case protocol.MethodInitialize:
		return when(legacy, (*Server).Initialize)
	case protocol.MethodPing:
		return when(legacy, doNothing)
	case protocol.MethodSetLogLevel:
		return when(legacy && has.Logging != nil, (*Server).setLogLevel)
	case protocol.MethodSubscribe, protocol.MethodUnsubscribe:
		return when(legacy && has.Resources != nil && has.Resources.Subscribe, (*Server).subscribe)
	case protocol.MethodDiscover:
		return when(!legacy, (*Server).discover)
	case protocol.MethodListen:
		return when(!legacy, (*Server).listen)
	case protocol.MethodListTools:
		return when(has.Tools != nil, (*Server).listTools)
	case protocol.MethodCallTool:
		return when(has.Tools != nil, (*Server).callTool)
	case protocol.MethodListResources:
		return when(has.Resources != nil, (*Server).listResources)
	case protocol.MethodListResourceTemplates:
		return when(has.Resources != nil, (*Server).listTemplates)
	case protocol.MethodReadResource:
		return when(has.Resources != nil, (*Server).readResource)
	case protocol.MethodListPrompts:
		return when(has.Prompts != nil, (*Server).listPrompts)
	case protocol.MethodGetPrompt:
		return when(has.Prompts != nil, (*Server).getPrompt)
	case protocol.MethodComplete:
		return when(has.Completions != nil, (*Server).complete)
	case protocol.MethodGetTask:
		return when(s.offersTasks(c), (*Server).getTask)
	case MethodTaskResult:
		return when(s.offersTasks(c), (*Server).awaitTask)
	case MethodListTasks:
		return when(s.offersTasks(c, "list"), (*Server).listTasks)
	case protocol.MethodCancelTask:
		return when(s.offersTasks(c, "cancel"), (*Server).cancelTask)
	}
	return nil
}

func doNothing(*Server, Call) (any, error) { return struct{}{}, nil }

func (s *Server) dispatch(c Call) {
	switch {
	case c.IsResponse():
		c.Session.takeResponse(c.Message)
	case c.IsNotification():
		s.heed(c)
		s.responder.Respond(s, c, doNothing)
	case !c.Revision.Modern():
		s.responder.Respond(s, c, (*Server).serve)
	default:
		if err := s.Admit(c); err != nil {
			c.Link.SetStatus(http.StatusBadRequest)
			c.Fail(err)
		} else {
			s.responder.Respond(s, c, (*Server).serve)
		}
	}
}

// serve answers a request as the server does without a reaction.
func (s *Server) serve(c Call) (any, error) {
	run := s.MethodFor(c)
	switch {
	case run == nil && c.Method == protocol.MethodInitialize:
		return nil, s.namingRevisions(MethodNotFound(c.Method))
	case run == nil:
		return nil, MethodNotFound(c.Method)
	case c.Revision == "" && c.Method != protocol.MethodInitialize && c.Method != protocol.MethodPing:
		return nil, Failure(protocol.CodeInvalidRequest, "Send initialize before %s", c.Method)
	}
	return run(s, c)
}

// heed acts on a notification.
func (s *Server) heed(c Call) {
	switch c.Method {
	case protocol.NotifyInitialized:
		c.Session.Ready.Store(true)
	case protocol.NotifyCancelled:
		var params struct {
			RequestID protocol.ID `json:"requestId"`
		}
		if c.Bind(&params) != nil {
			return
		}
		if f, inFlight := c.Session.flights.Load(params.RequestID); inFlight {
			s.cancel(f.(*flight))
		}
	}
}

// cancel stops a request at the client's wish, unless it has been answered.
func (s *Server) cancel(f *flight) {
	if !f.responded.Load() {
		f.Abandon()
		s.Journal.amend(f.record, func(r *Record) { r.Cancelled = true })
	}
}

// Initialize settles the session. It may run again for the same call.
func (s *Server) Initialize(c Call) (any, error) {
	var params struct {
		ProtocolVersion protocol.Revision            `json:"protocolVersion"`
		Capabilities    *protocol.ClientCapabilities `json:"capabilities"`
		ClientInfo      *protocol.Implementation     `json:"clientInfo"`
	}
	if err := c.Bind(&params); err != nil {
		return nil, err
	}
	if params.ProtocolVersion == "" || params.Capabilities == nil || params.ClientInfo == nil || c.Revision.Modern() {
		return nil, InvalidParams("initialize needs protocolVersion, capabilities and clientInfo")
	}
	revision := params.ProtocolVersion
	if !s.Negotiates(revision) {
		revision = slices.Max(s.legacy)
	}
	if !c.Session.Settle(Agreement{revision, jsonmatch.Lookup(c.Params, "capabilities"), c.flight}) {
		return nil, Failure(protocol.CodeInvalidRequest, "The session is already initialized")
	}
	s.audience.join(c.Session)
	capabilities := s.capabilitiesIn(revision)
	if revision == protocol.Rev20241105 {
		capabilities.Completions = nil // the method is older than its capability
	}
	return protocol.InitializeResult{
		ProtocolVersion: revision, ServerInfo: identity, Capabilities: capabilities, Instructions: s.Options.Instructions,
	}, nil
}

// LogLevels go from the least severe to the most.
var LogLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

func (s *Server) setLogLevel(c Call) (any, error) {
	severity := slices.Index(LogLevels, wire.Text(jsonmatch.Lookup(c.Params, "level")))
	if severity < 0 {
		return nil, InvalidParams("The level is not one of %v", LogLevels)
	}
	c.Session.LogSeverity.Store(int64(severity))
	return struct{}{}, nil
}

// WantsLog is true of every level in a session that has set none, and of no level for a
// modern request that names none.
func (c Call) WantsLog(level string) bool {
	least := int(c.Session.LogSeverity.Load())
	if c.Revision.Modern() {
		least = slices.Index(LogLevels, wire.Text(c.Meta.LogLevel))
	}
	return least >= 0 && slices.Index(LogLevels, level) >= least
}
