// Package exercise runs the server's own code, once for all the rules that look at the replies:
// it calls the tools, reads the resources, gets the prompts and asks for completions.
package exercise

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/yosida95/uritemplate/v3"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/symptom"
)

// Exercise is the work of one revision.
type Exercise struct {
	pool      *conns.Pool
	inventory *inventory.Inventory

	capable                                 conns.Memo[*probe.Client]
	invited                                 conns.Memo[*inventory.Inventory]
	calls                                   conns.Memo[[]Call]
	resources, prompts, completions, misuse conns.Memo[Round]
	templates                               sync.Once
}

// New returns an exercise that has sent nothing yet.
func New(pool *conns.Pool, offered *inventory.Inventory) *Exercise {
	return &Exercise{pool: pool, inventory: offered}
}

// Round is the requests that a step meant to send, and the replies that it got.
type Round struct {
	Requests []conns.Request
	Replies  []conns.Reply
	// Remarks say what was left out.
	Remarks []string
	// Covered subjects count as judged even without a request: a tool that constrains nothing cannot accept too much.
	Covered []string
}

func (r Round) send(conn *conns.Conn, requests []conns.Request) (_ Round, err error) {
	r.Replies, err = conn.AskEach(requests)
	return r, err
}

// Resources reads the listed resources. It reads one of each template too, for the passive rules.
func (e *Exercise) Resources(conn *conns.Conn) (Round, error) {
	return e.resources.Get(func() (r Round, _ error) {
		listed, err := e.inventory.Offered(conn.Context(), protocol.MethodListResources)
		if err != nil {
			return r, err
		}
		conn.Listen()
		e.templates.Do(func() { e.readTemplates(conn) }) // not again on a second try, which they may have caused
		sample, remark := e.inventory.Sample(listed.Entries, "resources")
		for _, resource := range sample {
			if resource.IsReadable() {
				r.Requests = append(r.Requests, conns.Request{Subject: resource.Subject, Request: inventory.ReadRequest(resource.ID)})
			}
		}
		if r.Remarks = []string{remark}; r.Requests == nil {
			return r, scenario.Skip("the server lists no resource")
		}
		return r.send(conn, r.Requests)
	})
}

func (e *Exercise) readTemplates(conn *conns.Conn) {
	var fromTemplates []conns.Request
	templates, _ := e.inventory.Sample(e.inventory.EntriesIfAny(conn.Context(), protocol.MethodListResourceTemplates), "templates")
	for _, template := range templates {
		if request, ok := e.inventory.TemplateRequest(template); ok {
			fromTemplates = append(fromTemplates, conns.Request{Subject: template.Subject, Request: request})
		}
	}
	_, _ = conn.AskEach(fromTemplates) // a made-up value may name nothing, so any error is fine
}

// Prompts gets the listed prompts.
func (e *Exercise) Prompts(conn *conns.Conn) (Round, error) {
	return e.prompts.Get(func() (r Round, _ error) {
		listed, err := e.inventory.Offered(conn.Context(), protocol.MethodListPrompts)
		if err != nil || len(listed.Entries) == 0 {
			return r, cmp.Or(err, scenario.Skip("the server lists no prompt"))
		}
		sample, remark := e.inventory.Sample(listed.Entries, "prompts")
		for _, prompt := range sample {
			if prompt.HasID {
				r.Requests = append(r.Requests, conns.Request{Subject: prompt.Subject, Request: e.inventory.GetRequest(prompt)})
			}
		}
		r.Remarks = []string{remark}
		return r.send(conn, r.Requests)
	})
}

// Completions asks to complete each argument of the listed prompts and templates.
func (e *Exercise) Completions(conn *conns.Conn) (Round, error) {
	return e.completions.Get(func() (r Round, _ error) {
		ctx := conn.Context()
		add := func(entry inventory.Entry, ref tree.Object, name string) {
			params := tree.Object{"ref": ref, "argument": tree.Object{"name": name, "value": ""}}
			request := probe.Request{Method: protocol.MethodComplete, Params: params, MayBeSlow: true}
			r.Requests = append(r.Requests, conns.Request{Subject: entry.Subject, Detail: name, Request: request})
		}
		for _, prompt := range e.inventory.EntriesIfAny(ctx, protocol.MethodListPrompts) {
			for _, argument := range prompt.Objects("arguments") {
				add(prompt, tree.Object{"type": "ref/prompt", "name": prompt.ID}, argument.Text("name"))
			}
		}
		for _, entry := range e.inventory.EntriesIfAny(ctx, protocol.MethodListResourceTemplates) {
			if template, err := uritemplate.New(entry.ID); err == nil {
				for _, name := range template.Varnames() {
					add(entry, tree.Object{"type": "ref/resource", "uri": entry.ID}, name)
				}
			}
		}
		if r.Requests == nil {
			return r, cmp.Or(e.inventory.ListFailure(ctx, protocol.MethodListPrompts), scenario.Skip("no prompt or template has an argument"))
		}
		sample, remark := inventory.SampleRequests(r.Requests, "arguments")
		r.Remarks = []string{remark}
		return r.send(conn, sample)
	})
}

// InvalidCalls calls each tool that has answered, without a required argument and with one of the wrong type.
func (e *Exercise) InvalidCalls(conn *conns.Conn) (Round, error) {
	return e.misuse.Get(func() (r Round, _ error) {
		calls, err := e.PlainCalls(conn.Context())
		if err != nil {
			return r, err
		}
		callable, _ := e.inventory.Callable(conn.Context()) // the calls went to those
		r.Remarks = callable.Remarks
		for _, call := range calls {
			r.Covered = append(r.Covered, call.Tool.Subject)
			for _, arguments := range call.Tool.Input.InvalidArguments() {
				// Which argument it is depends on their order in the schema.
				detail := "wrong-argument"
				if problems, _ := call.Tool.Input.Validate(arguments); len(problems) > 0 && problems[0].Key.Code == flaw.Missing.Code {
					detail = "missing-argument"
				}
				request := e.inventory.CallRequest(call.Tool.Entry, arguments)
				label := "reply to the arguments " + request.Params.Describe("arguments")
				r.Requests = append(r.Requests, conns.Request{Subject: call.Tool.Subject, Detail: detail, Label: label, Request: request})
			}
		}
		if r.Requests == nil {
			return r, scenario.Skip("no tool that the run may call constrains its arguments")
		}
		if r, err = r.send(conn, r.Requests); err != nil || e.inventory.Conn() != nil {
			return r, err
		}
		valid, _ := e.Calls(conn.Context()) // the plain ones are among them
		return r.withoutBlanketRefusals(valid)
	})
}

// withoutBlanketRefusals leaves out the refusals that valid calls have had too, which say nothing of the arguments.
func (r Round) withoutBlanketRefusals(valid []Call) (Round, error) {
	vain := map[string]int{}
	r.Replies = slices.DeleteFunc(r.Replies, func(reply conns.Reply) bool {
		faresOtherwise := func(call Call) bool {
			return call.Tool.Subject == reply.Sent.Subject && !symptom.SameRefusal(call.Reply.Reply, reply.Reply)
		}
		if slices.ContainsFunc(valid, faresOtherwise) {
			return false
		}
		vain[reply.Sent.Subject]++
		return true
	})
	if len(vain) == 0 {
		return r, nil
	}
	if len(r.Replies) == 0 {
		return r, scenario.Skip("valid calls are refused in the same way; give arguments that work in the config, under arguments.tools")
	}
	r.Covered = slices.DeleteFunc(r.Covered, func(subject string) bool { return vain[subject] > 0 })
	r.Remarks = append(slices.Clip(r.Remarks), fmt.Sprintf("not shown for %d tools, which refuse valid calls in the same way", len(vain)))
	return r, nil
}
