package suites

import (
	"net/http"
	"time"

	"github.com/mcpconform/mcp-conform/protocol"
)

// Target is the server to judge. Set either URL or Command.
type Target struct {
	// Name labels the target in reports. It defaults to the URL or the command line.
	Name string

	// URL is the server's MCP endpoint.
	URL string
	// Header is sent with every request. Its values are treated as secrets.
	Header http.Header
	// Token is a bearer token.
	Token string
	// RoundTripper, if set, carries the HTTP requests.
	RoundTripper http.RoundTripper

	// Command is a stdio server's program and arguments.
	Command []string
	// Env holds KEY=VALUE pairs that the process gets on top of this one's environment.
	Env []string
	// Dir is the process's working directory.
	Dir string

	// Rerun is the command line that judges this target again, without a choice of rule.
	// It defaults to mcp-conform run with the URL or the command.
	Rerun []string
}

// ToolPolicy says which of a server's tools a run may call.
type ToolPolicy string

// The tool policies.
const (
	// CallReadOnly calls tools that declare readOnlyHint, unless they declare openWorldHint too.
	CallReadOnly ToolPolicy = "read-only"
	CallNone     ToolPolicy = "none"
	CallAll      ToolPolicy = "all"
)

// The defaults of Options.
const (
	DefaultTimeout      = 10 * time.Second
	DefaultStartTimeout = 30 * time.Second
	DefaultJobs         = 8
)

// Options adjust a run. The zero value is ready to use.
type Options struct {
	// Revisions are those to judge, as far as the server speaks them.
	// The default is the newest of each era that it speaks.
	Revisions []protocol.Revision
	// Rules and Skip are globs over rule ids. Without Rules, all are selected.
	Rules []string
	Skip  []string
	// Timeout bounds one reply, and StartTimeout a launched server's first reply.
	Timeout      time.Duration
	StartTimeout time.Duration
	// Jobs is how many scenarios run at once.
	Jobs int
	// CallTools defaults to CallReadOnly.
	CallTools ToolPolicy
	// Progress, if set, is called after each rule, one call at a time.
	Progress func(Progress)
}

// Progress says how far a run has come in one revision.
type Progress struct {
	Revision    protocol.Revision
	Rule        string
	Done, Total int
}
