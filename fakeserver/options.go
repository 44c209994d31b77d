package fakeserver

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/issuer"
	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// ReplyStyle is how a request is answered over HTTP.
type ReplyStyle int

// The reply styles.
const (
	SSE  ReplyStyle = iota // an event stream
	JSON                   // one JSON object
)

// Options adjust a Server. The zero value is a correct server.
type Options struct {
	// Revisions are the ones to speak. The default is all of them, in both eras at once.
	Revisions []protocol.Revision
	// Script is the content and the reactions. It must not change after New.
	Script Script
	// Faults are names from [Faults].
	Faults []string
	// Replies is the style of HTTP replies. A reply with more than a response in it is an event
	// stream anyway, and a fault that shows in only one style overrides it.
	Replies ReplyStyle
	// NoSessions serves HTTP without session ids. GET and DELETE are then refused with 405.
	NoSessions bool
	// PageSize is the most entries on a page of a list. The default, 2, splits every list.
	PageSize int
	// Protected makes HTTP requests need a bearer token: [Token], or one from the authorization
	// server that is then served on the same origin. Each fault of an auth rule switches it on.
	Protected bool
	// Tasks adds four read-only tools that run as tasks from 2025-11-25: digest may, and survey,
	// stumble and trip have to. A tool of the script needs only its Execution.
	Tasks bool
	// Apps adds the read-only tool chart, which has a view for a client that declares the Apps extension.
	Apps bool
	// Replay is a recording, from [transcript.Read], to answer from on any transport. It goes with
	// no Script, Faults, Revisions, Tasks or Apps, and has its own pages, sessions and style of reply.
	Replay []transcript.Entry
}

const defaultPageSize = 2

func (o Options) withDefaults() (Options, error) {
	if o.PageSize < 0 {
		return o, fmt.Errorf("fakeserver: the page size %d is negative", o.PageSize)
	}
	if o.Replies != SSE && o.Replies != JSON {
		return o, fmt.Errorf("fakeserver: the reply style %d is neither SSE nor JSON", o.Replies)
	}
	spoken := protocol.Revisions()
	for _, revision := range o.Revisions {
		if !slices.Contains(spoken, revision) {
			return o, fmt.Errorf("fakeserver: cannot speak revision %q, only %v", revision, spoken)
		}
	}
	if len(o.Revisions) == 0 {
		o.Revisions = spoken
	}
	o.Revisions = slices.Compact(slices.Sorted(slices.Values(o.Revisions)))
	o.PageSize = cmp.Or(o.PageSize, defaultPageSize)
	return o, nil
}

func (o Options) checkReplay() error {
	if o.Replay != nil && (!reflect.ValueOf(o.Script).IsZero() || len(o.Faults) > 0 || len(o.Revisions) > 0 || o.Tasks || o.Apps) {
		return errors.New("fakeserver: a replay takes no script, faults, revisions, tasks or apps")
	}
	return nil
}

// Token is a bearer token that a protected server always accepts.
const Token = "fake-server-test-token"

// The client that a protected server knows from the start, for the client credentials grant.
const (
	ClientID     = "fake-server-test-client"
	ClientSecret = "fake-server-test-secret"
)

func (o Options) forServer() server.Options {
	return server.Options{
		Revisions: o.Revisions, PageSize: o.PageSize, JSONReplies: o.Replies == JSON, NoSessions: o.NoSessions,
		Instructions: o.Script.Instructions, Capabilities: o.Script.Capabilities,
		Credentials: issuer.Credentials{Token: Token, ClientID: ClientID, ClientSecret: ClientSecret},
	}
}
