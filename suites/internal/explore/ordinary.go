package explore

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/harvest"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/schemas"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// observedResources is how many are read again in any case, to show changes.
const observedResources = 8

// learnFrom takes what the ordinary requests have shown. Their rules report whatever kept them from being sent.
func (e *explorer) learnFrom(work *exercise.Exercise) {
	conn := e.pool.Conn(e.ctx)
	defer conn.Close()
	_, _ = work.Calls(e.ctx)
	_, _ = work.Resources(conn)
	_, _ = work.Prompts(conn)

	ordinary, troubled := e.ordinaryRequests()
	resources := 0
	for _, op := range e.operations {
		for _, seed := range op.seeds {
			request := e.requestFor(op, seed)
			for _, o := range ordinary[identity(request.Method, request.Params)] {
				e.learn(&call{op: op, arguments: seed, kind: op.seedKind()}, o)
			}
		}
		// A resource has no other input to try.
		if resources++; op.input == nil && op.Succeeded && !troubled && resources > observedResources {
			op.tried[keyOf(op.base)] = result{status: succeeded}
		}
	}
	e.harvestURIs()
}

func (op *operation) seedKind() schemas.Kind {
	if op.given != nil {
		return Given
	}
	return Plain
}

func identity(method string, params tree.Object) string {
	return method + tree.Show([]any{params.Get("name"), params.Get("uri"), params.Get("arguments")})
}

// ordinaryRequests returns the outcomes so far, by identity. troubled is set if one may have printed, or ended a process.
func (e *explorer) ordinaryRequests() (outcomes map[string][]outcome, troubled bool) {
	outcomes = map[string][]outcome{}
	log := &e.pool.Server.Log
	view := log.Interim(e.pool.Revision)
	log.Inspect(func() {
		troubled = slices.ContainsFunc(view.Frames, func(f *traffic.Frame) bool { return f.IsPrint() && f.Provocations == nil })
		for _, sent := range view.Calls {
			exchange := sent.Exchange
			if !sent.IsRequest() || inventory.SubjectOf(sent) == "" || exchange.Negative() || sent.Params().Has("task") {
				continue
			}
			o := outcome{reply: probe.Reply{Exchange: exchange, Status: exchange.Status, Response: sent.Response.Final()}, asked: carriesRequest(exchange.Frames)}
			switch {
			case sent.Task != nil && sent.Task.Outcome == nil, o.reply.WantsTasks():
				continue
			case sent.CancelledAt != 0 || sent.Response == nil && exchange.Status < http.StatusMultipleChoices && sent.GaveUp == "" && exchange.Ended != transcript.EndedByServer:
				o.reply.Response, o.reply.Err = nil, probe.ErrTimeout
			case sent.Response != nil:
				o.took = o.reply.Response.Frame.At - exchange.Request.At
			case sent.GaveUp != "":
				troubled = true
				continue
			}
			key := identity(sent.Method, sent.Params())
			outcomes[key] = append(outcomes[key], o)
		}
	})
	return outcomes, troubled
}

func (e *explorer) learn(c *call, o outcome) {
	op := c.op
	e.read(c, &o)
	if op.note(c, o); errors.Is(o.reply.Err, probe.ErrTimeout) {
		op.hungBefore = true
		return
	}
	// These were sent side by side, so the time may be that of a queue.
	if op.slowest == 0 || o.took < op.slowest {
		op.slowest = max(o.took, time.Nanosecond)
	}
	switch o.symptom.Kind {
	case Malformed:
		op.seenMalformed[flaw.WrongFormat] = true
		for _, found := range observed.Shape(e.pool.Revision, o.reply.Response).Flaws {
			op.seenMalformed[found.Key] = true
		}
	case Internal, BrokenOutput, Undeclared:
		e.suspect(suspect{call: c, outcome: o})
	}
	if op.input == nil && o.status == succeeded && len(op.successes) == 0 {
		e.values.Add(op.Text("name"), harvest.In(o.reply.Result()))
	}
}

func (e *explorer) harvestURIs() {
	var templates []*uritemplate.Template
	for _, op := range e.operations {
		if op.template != nil && len(templates) < inventory.MaxSample {
			templates = append(templates, op.template)
		}
	}
	for _, op := range e.operations[:min(len(e.operations), maxInputs)] {
		if op.input == nil {
			e.values.AddResource(op.ID, op.Text("name"), templates)
		}
	}
}

// complete asks for the values that the server itself would suggest to a user.
func (e *explorer) complete() {
	if e.pool.Revision > protocol.Rev20241105 && !e.pool.Capabilities().Declares("completions") {
		return
	}
	asked := 0
	for _, op := range e.operations {
		ref := tree.Object{"type": "ref/prompt", "name": op.ID}
		if op.template != nil {
			ref = tree.Object{"type": "ref/resource", "uri": op.ID}
		} else if op.method != protocol.MethodGetPrompt {
			continue
		}
		for _, slot := range op.slotsToVary() {
			l := e.link()
			if asked++; l == nil || asked > maxInputs || e.pool.Server.LimitsRate() {
				return
			}
			if slot.Name == "" {
				continue
			}
			request := probe.Request{Method: protocol.MethodComplete, Params: tree.Object{"ref": ref, "argument": tree.Object{"name": slot.Name, "value": ""}}}
			reply := l.client.Send(e.ctx, request).WaitAtMost(e.ctx, time.Second)
			if reply.Err != nil {
				return // the rules of completion say what is wrong
			}
			for _, value := range reply.Result().Array("completion", "values") {
				e.values.Add(op.ID, harvest.Named(slot.Name, textOf(value)))
			}
		}
	}
}
