package explore

import (
	"errors"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/symptom"
	"github.com/mcpconform/mcp-conform/transport"
)

// Kind is a kind of bug.
type Kind int

// The kinds. The passive rules report those up to Malformed, from the request that confirms them.
const (
	None Kind = iota
	Ends
	Drops
	Prints
	BrokenOutput
	Malformed
	Internal
	Undeclared
	AlwaysFails
	NotReadOnly
	NotIdempotent
)

// Symptom is what shows a bug.
type Symptom struct {
	Kind Kind
	// Key has no subject.
	Key flaw.Key
	Got string
}

type symptomID struct {
	kind Kind
	key  flaw.Key
}

func (s Symptom) id() symptomID { return symptomID{s.Kind, s.Key} }

type status int

const (
	// unjudged is for a reply that says nothing of the operation, and for an input that was not sent.
	unjudged status = iota
	succeeded
	refused
	// excused is for a reply that wants other credentials or capabilities, or more input.
	excused
	silent
	lost
)

// outcome is what came of one call.
type outcome struct {
	reply   probe.Reply
	status  status
	took    time.Duration
	symptom Symptom
	// asked is set if the server asked for input meanwhile. busy is set if it reported progress, has made a task, or waits for a user or a model.
	asked, busy bool
}

func (o outcome) isHeavy() bool {
	return o.reply.Response != nil && len(o.reply.Response.Raw) > heavyBytes || errors.Is(o.reply.Err, transport.ErrTooLarge)
}

func carriesRequest(frames []*traffic.Frame) bool {
	return slices.ContainsFunc(frames, func(f *traffic.Frame) bool {
		return slices.ContainsFunc(f.Messages, func(m *traffic.Message) bool { return m.IsRequest() && m.Method != protocol.MethodPing })
	})
}

// read gives an outcome its status, and the symptom that its reply shows.
func (e *explorer) read(c *call, o *outcome) {
	reply := o.reply
	answered := observed.ClaimsJSONRPC(reply.Response)
	switch code := reply.ErrorCode(); {
	case errors.Is(reply.Err, transport.ErrTooLarge): // the limit is ours
	case errors.Is(reply.Err, probe.ErrTimeout):
		o.status = silent
	case errors.Is(reply.Err, probe.ErrLost):
		o.status = lost
	case reply.Err != nil, reply.Exchange == nil, reply.Response != nil && reply.Response.Answers == nil:
	case reply.AsksForInput(), code == protocol.CodeMissingCapability, code == protocol.CodeURLElicitationRequired,
		reply.Status == http.StatusUnauthorized, reply.Status == http.StatusForbidden, !reply.IsSuccess() && symptom.NeedsClient(symptom.Text(reply.Response)):
		o.status = excused
	case !answered && (reply.Status/100 == 2 || reply.Status == http.StatusInternalServerError):
		o.status, o.symptom = refused, Symptom{Drops, flaw.NoReply, reply.String()}
	case reply.IsSuccess():
		o.status, o.symptom = succeeded, e.symptomOfSuccess(c.op, reply)
	default:
		o.status, o.symptom = refused, e.symptomOfFailure(c.op, reply)
	}
}

func (e *explorer) symptomOfSuccess(op *operation, reply probe.Reply) Symptom {
	if op.output != nil {
		content, present := reply.Result().Lookup("structuredContent")
		if !present {
			return Symptom{Kind: BrokenOutput, Key: flaw.Missing}
		}
		if problems, _ := op.output.Validate(content); problems != nil {
			return Symptom{Kind: BrokenOutput, Key: problems[0].Key}
		}
	}
	if class := symptom.Internal(reply); class != "" && op.isTool() {
		return Symptom{Internal, flaw.ServerError.Of(string(class)), symptom.Excerpt(reply)}
	}
	for _, found := range observed.Shape(e.pool.Revision, reply.Response).Flaws {
		if s := (Symptom{Kind: Malformed, Key: found.Key}); !op.seenMalformed[s.Key] {
			return s
		}
	}
	if !utf8.Valid(reply.Response.Raw) && !op.seenMalformed[flaw.WrongFormat] {
		return Symptom{Kind: Malformed, Key: flaw.WrongFormat}
	}
	return Symptom{}
}

func (e *explorer) symptomOfFailure(op *operation, reply probe.Reply) Symptom {
	got := symptom.Excerpt(reply)
	if op.isTool() && symptom.BreaksOutput(reply.Response, op.Object.Object("outputSchema")) {
		if e.pool.Revision < protocol.Rev20250618 { // whose clients know of no outputSchema
			return Symptom{Internal, flaw.ServerError.Of(string(symptom.Exception)), got}
		}
		return Symptom{BrokenOutput, flaw.ToolError, got}
	}
	if op.isTool() {
		if name := symptom.MissingArgument(reply.Response, op.Object.Object("inputSchema")); name != "" {
			return Symptom{Undeclared, flaw.Undeclared.Of(name), got}
		}
	}
	class := symptom.Internal(reply)
	takesSQL := class == symptom.SQLSyntax && (op.first == nil || symptom.Internal(op.first.reply) == class)
	if class == "" && op.input == nil {
		class = symptom.Unexplained // a listed resource has no value to refuse
	}
	if class == "" || takesSQL {
		return Symptom{}
	}
	return Symptom{Internal, flaw.ServerError.Of(string(class)), got}
}
