package server

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Declare adds the capabilities for content that a new server has, or may come to have.
func (s *Server) Declare(c *Content) {
	for method, entries := range map[string]int{
		protocol.MethodListTools:     len(c.Tools),
		protocol.MethodListResources: len(c.Resources) + len(c.Templates),
		protocol.MethodListPrompts:   len(c.Prompts),
		protocol.MethodComplete:      len(c.Completions),
	} {
		if entries > 0 {
			s.DeclareMethod(method)
		}
	}
	if s.Options.Capabilities == nil && slices.ContainsFunc(c.Tools, Tool.SupportsTasks) {
		s.capabilities.Tasks = s.taskCapability()
	}
}

// DeclareMethod adds the capability that a method belongs to, unless the options have their own.
func (s *Server) DeclareMethod(method string) {
	switch {
	case s.Options.Capabilities != nil:
	case strings.HasPrefix(method, "tools/"):
		s.capabilities.Tools = &protocol.ListCapability{ListChanged: true}
	case strings.HasPrefix(method, "resources/"):
		s.capabilities.Resources = &protocol.ResourcesCapability{ListChanged: true, Subscribe: true}
	case strings.HasPrefix(method, "prompts/"):
		s.capabilities.Prompts = &protocol.ListCapability{ListChanged: true}
	case strings.HasPrefix(method, "completion/"):
		s.capabilities.Completions = &protocol.Capability{}
	}
}

func (s *Server) taskCapability() jsontext.Value {
	capability := object{"cancel": object{}, "requests": object{"tools": object{"call": object{}}}}
	if !s.Options.NoSessions { // or any client would be shown the tasks of all
		capability["list"] = object{}
	}
	return wire.Encode(capability)
}

// capabilitiesIn declares tasks in the way of the revision, if it has any.
func (s *Server) capabilitiesIn(revision protocol.Revision) protocol.ServerCapabilities {
	capabilities := s.capabilities
	if revision.Modern() && capabilities.Tasks != nil && s.Options.Capabilities == nil {
		capabilities.Extensions = members{protocol.ExtensionTasks: jsontext.Value("{}")}
	}
	if revision != TaskRevision {
		capabilities.Tasks = nil
	}
	return capabilities
}
