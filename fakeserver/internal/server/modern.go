package server

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/internal/jsonmatch"
	"github.com/mcpconform/mcp-conform/protocol"
)

// modernStatuses are the HTTP statuses that 2026-07-28 ties to error codes.
var modernStatuses = map[int]int{
	protocol.CodeMethodNotFound:     http.StatusNotFound,
	protocol.CodeHeaderMismatch:     http.StatusBadRequest,
	protocol.CodeMissingCapability:  http.StatusBadRequest,
	protocol.CodeUnsupportedVersion: http.StatusBadRequest,
}

// listTTLMillis is how long a client may cache the lists, and what server/discover says.
const listTTLMillis = 60_000

// isModern decides the era of a message on a server that may speak both. inSession says that
// the client has been through a handshake, or claims so.
func (s *Server) isModern(m protocol.Message, meta RequestMeta, inSession bool) bool {
	switch {
	case !s.speaksModern() || len(s.legacy) == 0:
		return s.speaksModern()
	case inSession && s.Negotiates(protocol.Revision(wire.Text(meta.Version))):
		return false
	default:
		return meta.Version != nil || meta.Capabilities != nil || m.Method == protocol.MethodDiscover && !inSession
	}
}

// Admit makes the checks that come ahead of every modern request.
func (s *Server) Admit(c Call) *protocol.Error {
	err := s.checkRequest(c)
	if err != nil && c.Method == protocol.MethodInitialize {
		return s.namingRevisions(err)
	}
	return err
}

// namingRevisions helps a legacy client, which can show its user nothing but the message.
func (s *Server) namingRevisions(err *protocol.Error) *protocol.Error {
	err.Message += fmt.Sprintf(". This server speaks %v", s.Options.Revisions)
	return err
}

func (s *Server) checkRequest(c Call) *protocol.Error {
	mismatch := func(err error) *protocol.Error {
		return Failure(protocol.CodeHeaderMismatch, "Header mismatch: %v", err)
	}
	version := protocol.Revision(wire.Text(c.Meta.Version))
	stated, overHTTP := c.Header.Values(protocol.HeaderProtocolVersion), c.Transport == ViaHTTP
	var capabilities protocol.ClientCapabilities
	switch {
	case overHTTP && len(stated) == 0:
		return mismatch(errors.New("MCP-Protocol-Version is missing"))
	case c.Meta.Version.Kind() != '"':
		return InvalidParams("_meta needs the string %s", protocol.MetaProtocolVersion)
	case overHTTP && !slices.Equal(stated, []string{string(version)}):
		return mismatch(fmt.Errorf("MCP-Protocol-Version is %q, and the body has %q", stated, version))
	case !version.Modern() || !slices.Contains(s.Options.Revisions, version):
		err := Failure(protocol.CodeUnsupportedVersion, "Unsupported protocol version")
		err.Data = wire.Encode(protocol.UnsupportedVersionData{Supported: s.newestFirst(), Requested: version})
		return err
	case c.Meta.Capabilities.Kind() != '{' || protocol.Unmarshal(c.Meta.Capabilities, &capabilities) != nil:
		return InvalidParams("_meta needs the object %s", protocol.MetaClientCapabilities)
	case c.Meta.LogLevel != nil && !slices.Contains(LogLevels, wire.Text(c.Meta.LogLevel)):
		return InvalidParams("%s is not one of %v", protocol.MetaLogLevel, LogLevels)
	case overHTTP:
		if err := s.checkMirrors(c); err != nil {
			return mismatch(err)
		}
	}
	return nil
}

// checkMirrors compares the headers that repeat parts of the body.
func (s *Server) checkMirrors(c Call) error {
	if stated := c.Header.Values(protocol.HeaderMethod); !slices.Equal(stated, []string{c.Method}) {
		return fmt.Errorf("%s is %q, and the body has %q", protocol.HeaderMethod, stated, c.Method)
	}
	if !TakesInput(c.Method) && !protocol.NamesTask(c.Method) {
		return nil
	}
	name := c.Subject()
	if err := checkMirror(c.Header, protocol.HeaderName, name, false); err != nil || c.Method != protocol.MethodCallTool {
		return err
	}
	called, _ := Find(s.Content.Load().Tools, name)
	arguments := jsonmatch.Lookup(c.Params, "arguments")
	for _, param := range called.Headers {
		header := protocol.HeaderParamPrefix + param.Name
		if value, present := param.Value(arguments); present {
			if err := checkMirror(c.Header, header, value, jsonmatch.Lookup(arguments, param.Path...).Kind() == '0'); err != nil {
				return err
			}
		} else if len(c.Header.Values(header)) > 0 {
			return fmt.Errorf("%s has no argument in the body", header)
		}
	}
	return nil
}

func checkMirror(header http.Header, name, inBody string, numeric bool) error {
	values := header.Values(name)
	if len(values) != 1 {
		return fmt.Errorf("%s has to come once, and comes %d times", name, len(values))
	}
	stated, err := protocol.DecodeHeaderValue(values[0])
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if stated == inBody || numeric && sameNumber(stated, inBody) {
		return nil
	}
	return fmt.Errorf("%s is %q, and the body has %q", name, stated, inBody)
}

func sameNumber(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return errA == nil && errB == nil && x == y
}

func (s *Server) newestFirst() []protocol.Revision {
	revisions := slices.Clone(s.Options.Revisions)
	slices.Reverse(revisions)
	return revisions
}

func (s *Server) discover(Call) (any, error) {
	return struct {
		Versions     []protocol.Revision         `json:"supportedVersions"`
		Capabilities protocol.ServerCapabilities `json:"capabilities"`
		Instructions string                      `json:"instructions,omitzero"`
	}{s.newestFirst(), s.capabilitiesIn(protocol.LatestModern), s.Options.Instructions}, nil
}

// completed adds to a result the members that 2026-07-28 wants, where it lacks them.
func (c Call) completed(encoded jsontext.Value) jsontext.Value {
	var result, meta members
	if protocol.Unmarshal(encoded, &result) != nil {
		return encoded
	}
	supply := func(to members, name string, value any) {
		if to[name] == nil {
			to[name] = wire.Encode(value)
		}
	}
	supply(result, "resultType", "complete")
	supply(result, "_meta", object{})
	if protocol.Unmarshal(result["_meta"], &meta) == nil && meta != nil {
		supply(meta, protocol.MetaServerInfo, identity)
		result["_meta"] = wire.Encode(meta)
	}
	if wire.Text(result["resultType"]) != "complete" {
		return wire.Encode(result)
	}
	switch c.Method {
	case protocol.MethodDiscover, protocol.MethodListTools, protocol.MethodListPrompts,
		protocol.MethodListResources, protocol.MethodListResourceTemplates:
		supply(result, "ttlMs", listTTLMillis)
		supply(result, "cacheScope", "public")
	case protocol.MethodReadResource: // a script can make it depend on the caller
		supply(result, "ttlMs", 0)
		supply(result, "cacheScope", "private")
	}
	return wire.Encode(result)
}

// TakesInput reports whether a method may have an input-required result.
func TakesInput(method string) bool {
	return method == protocol.MethodCallTool || method == protocol.MethodGetPrompt || method == protocol.MethodReadResource
}
