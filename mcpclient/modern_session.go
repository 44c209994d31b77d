package mcpclient

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/loosejson"
	"github.com/mcpconform/mcp-conform/internal/rpc"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
)

// modernSession stands in for the session that revision 2026-07-28 does not have.
type modernSession struct {
	options  *Options
	life     context.Context
	conn     *rpc.Conn
	overHTTP bool
	meta     atomic.Pointer[jsontext.Value] // the _meta of every request
	said     atomic.Pointer[Server]
	offered  atomic.Bool // an error has listed this revision

	lastListen atomic.Int64
	mu         sync.Mutex
	resources  map[string]*subscription
}

// discover leaves t open if it fails, for the handshake to take over.
func (c *Client) discover(ctx context.Context, t transport.Transport) (session, error) {
	s := &modernSession{options: &c.options, life: c.life, resources: map[string]*subscription{}}
	_, s.overHTTP = t.(transport.Exchanger)
	if err := s.encodeMeta(""); err != nil {
		return nil, err
	}
	s.conn = rpc.NewConn(t, rpc.Options{Timeout: c.options.Timeout, OnNotification: c.notificationHandler(), IgnoreRequests: true})
	// The id is no number, so that a late answer is not taken for the answer to initialize.
	id := protocol.StringID(fmt.Sprint("discover-", c.lastToken.Add(1)))
	if err := s.refresh(ctx, rpc.Request{ID: id, Quiet: true, TakesNullID: true}); err != nil {
		s.conn.Detach()
		if s.offered.Load() || isModernError(err) {
			err = modernServerError{err}
		}
		return nil, err
	}
	return s, s.encodeMeta("") // once more, with the extensions that the server has turned out to offer
}

func (s *modernSession) refresh(ctx context.Context, manner rpc.Request) error {
	text, err := s.send(ctx, request{method: protocol.MethodDiscover}, manner)
	if err != nil {
		return err
	}
	var result protocol.DiscoverResult
	if err := decodeResult(protocol.MethodDiscover, text, &result, s.options.OnWarning); err != nil {
		return fmt.Errorf("%s: %w", protocol.MethodDiscover, err)
	}
	if !slices.Contains(result.SupportedVersions, protocol.LatestModern) {
		return fmt.Errorf("%s: %w: the server lists %.20q", protocol.MethodDiscover, ErrUnsupportedRevision, result.SupportedVersions)
	}
	said := &Server{
		Revision: protocol.LatestModern, Capabilities: result.Capabilities,
		Instructions: result.Instructions, CacheHints: result.CacheHints,
	}
	// The identity is optional, and for display only.
	_ = loosejson.Unmarshal(result.Meta[protocol.MetaServerInfo], &said.Info, func(jsontext.Pointer) bool { return true })
	s.said.Store(said)
	return nil
}

func (s *modernSession) call(ctx context.Context, r request) (jsontext.Value, error) {
	return s.send(ctx, r, rpc.Request{})
}

// send sends r in the manner that the flags of wire give.
func (s *modernSession) send(ctx context.Context, r request, wire rpc.Request) (result jsontext.Value, err error) {
	wire.Method, wire.Quiet = r.method, wire.Quiet || s.overHTTP
	if wire.Params, err = r.encode(*s.meta.Load()); err == nil {
		result, err = s.conn.Call(ctx, wire)
	}
	if err == nil {
		return result, nil
	}
	if slices.Contains(offeredRevisions(err), protocol.LatestModern) {
		s.offered.Store(true)
		if wire.OnAcknowledged == nil {
			wire.ID = protocol.ID{} // the server has been heard from, so no answer comes late
		}
		if result, err = s.conn.Call(ctx, wire); err == nil {
			return result, nil
		}
	}
	switch {
	case hasCode(err, protocol.CodeUnsupportedVersion):
		err = fmt.Errorf("%w: %w", ErrUnsupportedRevision, err)
	case hasCode(err, protocol.CodeMissingCapability):
		err = fmt.Errorf("%w: %w", ErrCapabilityMissing, err)
	}
	return nil, fmt.Errorf("%s: %w", r.method, err)
}

func (s *modernSession) setLogLevel(_ context.Context, level protocol.LogLevel) error {
	return s.encodeMeta(level)
}

// encodeMeta prepares what every later request says of the client.
func (s *modernSession) encodeMeta(level protocol.LogLevel) error {
	capabilities := s.options.capabilities(protocol.LatestModern)
	if server := s.said.Load(); server != nil && s.options.takesTasksOf(*server) {
		capabilities.Extensions = map[string]jsontext.Value{protocol.ExtensionTasks: jsontext.Value("{}")}
	}
	fields := map[string]any{
		protocol.MetaProtocolVersion:    protocol.LatestModern,
		protocol.MetaClientInfo:         protocol.Implementation{Name: s.options.Name, Version: s.options.Version},
		protocol.MetaClientCapabilities: capabilities,
	}
	if level != "" {
		fields[protocol.MetaLogLevel] = level
	}
	meta, err := protocol.Marshal(fields)
	if err == nil {
		s.meta.Store(&meta)
	}
	return err
}

func (s *modernSession) server() Server                     { return *s.said.Load() }
func (s *modernSession) ping(ctx context.Context) error     { return s.refresh(ctx, rpc.Request{}) }
func (s *modernSession) rootsChanged(context.Context) error { return nil }
func (s *modernSession) mirrorsHeaders() bool               { return s.overHTTP }
func (s *modernSession) err() error                         { return s.conn.Err() }
func (s *modernSession) close() error                       { return s.conn.Close() }
