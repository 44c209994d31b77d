package fakeserver

import (
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/wire"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Script says what a server offers and how it reacts. It is plain data, and the same script
// serves every revision and transport. Anything that it leaves out behaves correctly.
// Declaring any tool, resource, template, prompt or completion replaces all the default content.
//
// # Quotes
//
// Text and JSON in a [Step] can quote the call: ${id}, ${params.uri}, ${arguments.city},
// ${answers.KEY.content.name} or ${answers.KEY.roots.0.uri}. ${arguments.name:-world} has a
// fallback, and $${ is a plain ${. A JSON string that is just one quote becomes the quoted value,
// whatever its type. What is absent is empty in text, and null as a value.
type Script struct {
	Tools       []Tool       `json:"tools,omitzero"`
	Resources   []Resource   `json:"resources,omitzero"`
	Templates   []Template   `json:"templates,omitzero"`
	Prompts     []Prompt     `json:"prompts,omitzero"`
	Completions []Completion `json:"completions,omitzero"`
	Reactions   []Reaction   `json:"reactions,omitzero"`
	// Instructions go in the results of initialize and server/discover.
	Instructions string `json:"instructions,omitzero"`
	// Capabilities replace the ones that follow from the rest of the script.
	Capabilities *protocol.ServerCapabilities `json:"capabilities,omitzero"`
}

// Tool is a listed tool. Without an InputSchema it takes any object. If its Execution lets it run
// as a task, the steps begin when the client first asks or listens for it, so a new task can always be cancelled.
type Tool struct {
	protocol.Tool
	// Steps run for a call with valid arguments. If they give no answer, the result is empty.
	Steps []Step `json:"steps,omitzero"`
}

// Resource is a listed resource, with either Text or a Blob.
type Resource struct {
	protocol.Resource
	Text string `json:"text,omitzero"`
	Blob []byte `json:"blob,omitzero"`
}

// Template is a listed family of text resources.
type Template struct {
	protocol.ResourceTemplate
	// Text can quote the variables of the URI, as ${arguments.NAME}.
	Text string `json:"text,omitzero"`
}

// Prompt is a listed prompt.
type Prompt struct {
	protocol.Prompt
	// Steps run for a request that has the required arguments. If they give no answer, the
	// result has no messages.
	Steps []Step `json:"steps,omitzero"`
}

// Completion lists the values of an argument. A client gets those that start with what it typed.
type Completion struct {
	// Prompt is the name of a prompt, or else Template is the URI template of a template.
	Prompt   string   `json:"prompt,omitzero"`
	Template string   `json:"template,omitzero"`
	Argument string   `json:"argument"`
	Values   []string `json:"values"`
}

// Reaction is what the server does about the calls that match. Only the first reaction that
// matches runs. If its steps give no answer, the server goes on as it would without it.
type Reaction struct {
	When  Match  `json:"when"`
	Steps []Step `json:"steps,omitzero"`
}

// Match picks calls. Every field that is set has to hold. A JSON field is a pattern: an object
// matches one that has at least its members, and null matches a member that is absent.
type Match struct {
	// Method is that of a request or a notification, or "GET" or "DELETE" for those HTTP requests.
	Method string `json:"method"`
	// Name is the name of the tool or prompt, or the URI of the resource.
	Name      string         `json:"name,omitzero"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Params    jsontext.Value `json:"params,omitzero"`
	// Capabilities are the client's, such as {"sampling":{}}, or {"sampling":null} for none.
	Capabilities jsontext.Value `json:"capabilities,omitzero"`
	// Answers are the client's to one round of asks, by key. A reaction that has them is tried
	// after each round, and takes over from the steps that asked. An error response is {"error":…}.
	Answers jsontext.Value `json:"answers,omitzero"`
	// Nth picks one of the calls that match otherwise, counting from 1 over all clients.
	// The rounds of one request are one call.
	Nth int `json:"nth,omitzero"`
}

// Step is one action, so exactly one field is set. Steps run in order, after an answer too,
// until the request is cancelled. One that has no meaning on a transport is passed over.
type Step struct {
	// Reply answers with this result. In 2026-07-28 it gains the members that every result needs.
	Reply jsontext.Value `json:"reply,omitzero"`
	// Text answers tools/call, prompts/get or resources/read with one piece of text.
	Text string `json:"text,omitzero"`
	// Structured answers tools/call with this structured content, and the same as text.
	Structured jsontext.Value `json:"structured,omitzero"`
	// Fail answers with this error.
	Fail *protocol.Error `json:"fail,omitzero"`
	// Proceed does now what the server would do without the reaction.
	Proceed bool `json:"proceed,omitzero"`

	// Delay pauses.
	Delay Duration `json:"delay,omitzero"`
	// Wait pauses until the request is cancelled or the client has gone.
	Wait bool `json:"wait,omitzero"`

	// Progress is sent if the request has a progress token.
	Progress *Progress `json:"progress,omitzero"`
	// Log is sent if the client's log level lets it through.
	Log *Log `json:"log,omitzero"`
	// Notify is sent whatever the client asked for.
	Notify *Notification `json:"notify,omitzero"`
	// Ask is one round of requests to the client, or in 2026-07-28 one input-required result.
	// The call fails if the client lacks a capability or refuses.
	Ask []Ask `json:"ask,omitzero"`

	// StartTask answers with a task, in which the steps that follow run. That takes 2026-07-28, and a client that
	// declares the Tasks extension. A tool whose Execution allows a task begins with this step, unless it has it further on.
	StartTask bool `json:"startTask,omitzero"`

	// Change alters the lists, and tells the clients that listen.
	Change *Change `json:"change,omitzero"`
	// Update gives a resource new text, and tells its subscribers.
	Update *Update `json:"update,omitzero"`
	// ExpireSession ends the session once the steps have run. Later requests get 404, and so does
	// this one unless a step answers it. In 2026-07-28 it ends every subscription.
	ExpireSession bool `json:"expireSession,omitzero"`

	// Status is that of the HTTP response. From 300 up it is an answer by itself, with no body
	// unless a later step gives one.
	Status int `json:"status,omitzero"`
	// Header sets headers of the HTTP response. An empty value leaves one out.
	Header map[string]string `json:"header,omitzero"`
	// Raw writes bytes with no framing. It counts as an answer.
	Raw *Raw `json:"raw,omitzero"`
	// CloseStream ends the HTTP response. In a session, what follows waits for the client to resume.
	CloseStream *CloseStream `json:"closeStream,omitzero"`
	// Cut breaks the connection. On stdio, ServeStdio returns.
	Cut bool `json:"cut,omitzero"`
	// Exit stops the whole server, with this status in the [ExitError] of ServeStdio.
	Exit *int `json:"exit,omitzero"`
}

// Progress is a progress notification. Within a list of steps, Progress has to increase.
type Progress struct {
	Progress float64 `json:"progress"`
	Total    float64 `json:"total,omitzero"`
	Message  string  `json:"message,omitzero"`
}

// Log is a log message.
type Log struct {
	// Level is one of the specification's, from "debug" to "emergency".
	Level  string         `json:"level"`
	Logger string         `json:"logger,omitzero"`
	Data   jsontext.Value `json:"data"`
}

// Notification is any notification.
type Notification struct {
	Method string         `json:"method"`
	Params jsontext.Value `json:"params,omitzero"`
	// Standalone sends it on the session's GET stream, once there is one, and not with the reply.
	Standalone bool `json:"standalone,omitzero"`
}

// Ask is a request to the client.
type Ask struct {
	// Key names the answer, in quotes and in [Match].
	Key string `json:"key"`
	// Method is sampling/createMessage, elicitation/create, roots/list, or ping, which
	// 2026-07-28 passes over.
	Method string         `json:"method"`
	Params jsontext.Value `json:"params,omitzero"`
	// Unchecked asks for any method whatever the client declared, and takes any answer.
	Unchecked bool `json:"unchecked,omitzero"`
}

// Change adds entries to the lists, replacing any of the same name or URI.
type Change struct {
	Tools     []Tool     `json:"tools,omitzero"`
	Resources []Resource `json:"resources,omitzero"`
	Templates []Template `json:"templates,omitzero"`
	Prompts   []Prompt   `json:"prompts,omitzero"`
	// Remove holds names of tools and prompts, URIs and URI templates.
	Remove []string `json:"remove,omitzero"`
}

// Update is the new text of a listed resource. For any other URI, subscribers are only told.
type Update struct {
	URI  string `json:"uri"`
	Text string `json:"text,omitzero"`
}

// Raw is bytes for stdout, for the body of the HTTP response, or for the stream of HTTP+SSE.
// A body is labelled by Options.Replies, unless a step has set its Content-Type.
type Raw struct {
	// Chunks are written and flushed one by one. A quote in them becomes JSON: "id":${id}.
	Chunks []string `json:"chunks"`
	// Base64 says that the chunks are in base64, and hold no quotes.
	Base64 bool `json:"base64,omitzero"`
	// Size splits the chunks further, into pieces of at most so many bytes.
	Size int `json:"size,omitzero"`
	// Pause comes between two writes.
	Pause Duration `json:"pause,omitzero"`
}

// CloseStream is the end of a response that leaves its stream unfinished.
type CloseStream struct {
	// Retry, unless zero, tells the client how long to wait before it resumes.
	Retry Duration `json:"retry,omitzero"`
}

// Duration is a time.Duration that is stored as text, such as "250ms".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (d *Duration) UnmarshalJSON(value []byte) error {
	parsed, err := time.ParseDuration(wire.Text(value))
	if err != nil {
		return errors.New("expected a time with its unit, such as 250ms or 2s")
	}
	*d = Duration(parsed)
	return nil
}
