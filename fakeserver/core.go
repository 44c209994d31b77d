package fakeserver

import (
	"net/http"
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
)

// handler deals with a call, and has sent its reply when it returns.
type handler func(call)

// method computes the result of a request. A *protocol.Error goes to the client as it is.
type method func(*Server, call) (any, error)

var identity = protocol.Implementation{Name: "fakeserver", Version: "1.0.0"}

// methodFor returns nil for a method that the call's era or the server's capabilities lack.
func (s *Server) methodFor(c call) method {
	legacy, has := !c.revision.Modern(), s.capabilities
	when := func(offered bool, m method) method {
		if offered {
			return m
		}
		return nil
	}
	switch c.Method {
	case protocol.MethodInitialize:
		return when(legacy, (*Server).initialize)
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
	case methodGetTask:
		return when(s.offersTasks(c), (*Server).getTask)
	case methodTaskResult:
		return when(s.offersTasks(c), (*Server).awaitTask)
	case methodListTasks:
		return when(s.offersTasks(c, "list"), (*Server).listTasks)
	case methodCancelTask:
		return when(s.offersTasks(c, "cancel"), (*Server).cancelTask)
	}
	return nil
}

func doNothing(*Server, call) (any, error) { return struct{}{}, nil }

func (s *Server) dispatch(c call) {
	switch {
	case c.IsResponse():
		c.session.takeResponse(c.Message)
	case c.IsNotification():
		s.heed(c)
		s.react(c, doNothing)
	case !c.revision.Modern():
		s.react(c, (*Server).serve)
	default:
		if err := s.admit(c); err != nil {
			c.link.setStatus(http.StatusBadRequest)
			c.fail(err)
		} else {
			s.react(c, (*Server).serve)
		}
	}
}

// serve answers a request as the server does without a reaction.
func (s *Server) serve(c call) (any, error) {
	run := s.methodFor(c)
	switch {
	case run == nil && c.Method == protocol.MethodInitialize:
		return nil, s.namingRevisions(methodNotFound(c.Method))
	case run == nil:
		return nil, methodNotFound(c.Method)
	case c.revision == "" && c.Method != protocol.MethodInitialize && c.Method != protocol.MethodPing:
		return nil, failure(protocol.CodeInvalidRequest, "Send initialize before %s", c.Method)
	}
	return run(s, c)
}

// heed acts on a notification.
func (s *Server) heed(c call) {
	switch c.Method {
	case protocol.NotifyInitialized:
		c.session.ready.Store(true)
	case protocol.NotifyCancelled:
		var params struct {
			RequestID protocol.ID `json:"requestId"`
		}
		if c.bind(&params) != nil {
			return
		}
		if f, inFlight := c.session.flights.Load(params.RequestID); inFlight {
			s.cancel(f.(*flight))
		}
	}
}

// cancel stops a request at the client's wish, unless it has been answered.
func (s *Server) cancel(f *flight) {
	if !f.responded.Load() {
		f.abandon()
		s.journal.amend(f.record, func(r *Received) { r.Cancelled = true })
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
	if params.ProtocolVersion == "" || params.Capabilities == nil || params.ClientInfo == nil || c.revision.Modern() {
		return nil, invalidParams("initialize needs protocolVersion, capabilities and clientInfo")
	}
	revision := params.ProtocolVersion
	if !s.negotiates(revision) {
		revision = slices.Max(s.legacy)
	}
	if !c.session.settle(agreement{revision, member(c.Params, "capabilities"), c.flight}) {
		return nil, failure(protocol.CodeInvalidRequest, "The session is already initialized")
	}
	s.audience.join(c.session)
	capabilities := s.capabilitiesIn(revision)
	if revision == protocol.Rev20241105 {
		capabilities.Completions = nil // the method is older than its capability
	}
	return protocol.InitializeResult{
		ProtocolVersion: revision, ServerInfo: identity, Capabilities: capabilities, Instructions: s.script.Instructions,
	}, nil
}

// logLevels go from the least severe to the most.
var logLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

func (s *Server) setLogLevel(c call) (any, error) {
	severity := slices.Index(logLevels, asText(member(c.Params, "level")))
	if severity < 0 {
		return nil, invalidParams("The level is not one of %v", logLevels)
	}
	c.session.logSeverity.Store(int64(severity))
	return struct{}{}, nil
}

// wantsLog is true of every level in a session that has set none, and of no level for a
// modern request that names none.
func (c call) wantsLog(level string) bool {
	least := int(c.session.logSeverity.Load())
	if c.revision.Modern() {
		least = slices.Index(logLevels, asText(c.meta.LogLevel))
	}
	return least >= 0 && slices.Index(logLevels, level) >= least
}
