package mcpclient

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/transport"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// Options adjust a Client. The zero value is ready to use.
type Options struct {
	// Name and Version identify the client to the server.
	Name, Version string
	// Revision is the only revision to speak. By default the client finds the newest in common.
	Revision protocol.Revision
	// SkipCapabilityChecks sends a request even if the server has not declared its capability.
	SkipCapabilityChecks bool
	// NoTasks keeps the client from declaring the Tasks extension to a server that offers it. A task sends no progress and no logs.
	NoTasks bool

	// Token is sent as a bearer token, and Header as it is. Neither follows a redirect to another origin.
	// Of Accept-Encoding only "identity" is sent: otherwise the client asks for gzip, which it can read.
	Token  string
	Header http.Header
	// HTTPClient, if set, sends the requests. Its Timeout also ends event streams.
	// Unless it has a Jar, the client keeps cookies of its own.
	HTTPClient *http.Client
	// Tap, if set, records the traffic of ConnectURL and ConnectCommand.
	Tap *transcript.Tap

	// Timeout bounds a request whose context has no deadline. Zero means 30 seconds, and a
	// negative value no bound.
	Timeout time.Duration
	// ProbeTimeout is how long a stdio server may ignore server/discover before it is taken for
	// a legacy one. Zero means 3 seconds.
	ProbeTimeout time.Duration
	// MaxMessageBytes bounds one message, and twice that all pages of a list. Zero means 32 MiB.
	MaxMessageBytes int
	// MaxPages bounds the pages of a list. Zero means 10,000.
	MaxPages int
	// MaxRounds bounds how often one call or task is given input. Zero means 10.
	MaxRounds int

	// Sampling, Elicitation and Roots answer the server, in either era, and may run concurrently.
	// Only what is set is advertised. The server never sees the text of their errors.
	Sampling    Sampling
	Elicitation Elicitation
	Roots       func(ctx context.Context) ([]protocol.Root, error)

	// OnProgress gets the progress of the calls that have no handler from WithProgress.
	// Those of different calls may run concurrently.
	OnProgress func(protocol.Progress)

	// These get notifications one at a time, in order. They may use the client.
	OnLog              func(protocol.LogMessage)
	OnToolsChanged     func()
	OnPromptsChanged   func()
	OnResourcesChanged func()
	OnResourceUpdated  func(uri string)
	// OnNotification gets the notifications that no other handler takes.
	OnNotification func(method string, params jsontext.Value)

	// OnWarning hears, on any goroutine, of trouble that fails no call: a part left out of a result,
	// a subscription that has ended, a malformed notification, a failed answer to a legacy server.
	OnWarning func(error)
}

func (o Options) withDefaults() Options {
	o.Name, o.Version = cmp.Or(o.Name, "mcpclient"), cmp.Or(o.Version, "0")
	o.Timeout, o.ProbeTimeout = cmp.Or(o.Timeout, 30*time.Second), cmp.Or(o.ProbeTimeout, 3*time.Second)
	o.MaxMessageBytes = cmp.Or(o.MaxMessageBytes, transport.DefaultMaxMessageBytes)
	o.MaxPages, o.MaxRounds = cmp.Or(o.MaxPages, 10_000), cmp.Or(o.MaxRounds, 10)
	if o.OnWarning == nil {
		o.OnWarning = func(error) {}
	}
	return o
}

// bound applies Timeout.
func (o *Options) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, has := ctx.Deadline(); has || o.Timeout < 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, o.Timeout)
}

// capabilities returns what the handlers amount to, in the terms of revision.
func (o *Options) capabilities(revision protocol.Revision) (declared protocol.ClientCapabilities) {
	if o.Roots != nil {
		declared.Roots = &protocol.ListCapability{ListChanged: !revision.Modern()}
	}
	if o.Sampling.CreateMessage != nil {
		declared.Sampling = &protocol.SamplingCapability{
			Context: declareIf(o.Sampling.Context != nil), Tools: declareIf(o.Sampling.Tools),
		}
	}
	if o.Elicitation.Form != nil || o.Elicitation.URL != nil {
		declared.Elicitation = &protocol.ElicitationCapability{
			Form: declareIf(o.Elicitation.Form != nil), URL: declareIf(o.Elicitation.URL != nil),
		}
	}
	return declared
}

func (o *Options) takesTasksOf(server Server) bool { return !o.NoTasks && server.offersTasks() }

func declareIf(supported bool) *protocol.Capability {
	if !supported {
		return nil
	}
	return new(protocol.Capability)
}
