package messages

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/features"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// work is a request that can be sent again, with what is known of its result.
type work struct {
	probe.Request
	name string
	took time.Duration
	// variant is the same tool with other arguments, if there are any.
	variant *work
	usual   wording
	// untried is set on a variant, which may not work at all.
	untried bool
}

func (w *work) isSlow() bool { return w.took >= exercise.LongEnoughToCancel }

// tooSlowToRepeat is the time from which a request is sent no more often than it has to be.
const tooSlowToRepeat = time.Second

// takesAWhile reports whether w is at work long enough to be met there, and can be repeated. The quickest work stands for the way to the server.
func (w *work) takesAWhile(quickest *work) bool {
	return w.took-quickest.took >= 50*time.Millisecond && w.took < tooSlowToRepeat
}

// maxWorkBytes keeps results that are fetched again and again from using up the run's memory.
const maxWorkBytes = 256 << 10

func workOf(reply conns.Reply) (_ *work, usable bool) {
	w := &work{Request: reply.Sent.Request, name: reply.Sent.Subject, took: reply.Took}
	if reply.Result() == nil || reply.AsksForInput() || len(reply.Response.Raw) > maxWorkBytes {
		return nil, false
	}
	w.usual.learn(reply.Result())
	return w, true
}

// worksOf returns the calls, reads and prompts that have had a result, the quickest first.
func worksOf(c *judge.Case) (works []*work, _ error) {
	all, err := c.Exercise().Calls(c.Ctx)
	if err != nil && !scenario.IsSkip(err) {
		return nil, err
	}
	plain := slices.DeleteFunc(slices.Clone(all), func(call exercise.Call) bool { return !call.Plain && !c.Custom })
	for _, call := range append(plain, answeredOnlyAlone(c)...) {
		if w, usable := workOf(call.Reply); usable {
			for _, other := range all { // the least of the times has the least of the machine's load in it
				if other.Tool.Subject == call.Tool.Subject {
					w.took = min(w.took, other.Took)
				}
			}
			w.variant = variantOf(c, call.Tool, w)
			works = append(works, w)
		}
	}
	for _, send := range []func(*conns.Conn) (exercise.Round, error){c.Exercise().Resources, c.Exercise().Prompts} {
		round, _ := send(c.Conn) // other rules report what has not worked
		for _, reply := range round.Replies {
			if w, usable := workOf(reply); usable {
				works = append(works, w)
			}
		}
	}
	slices.SortStableFunc(works, func(a, b *work) int { return cmp.Compare(a.took, b.took) })
	return works, scenario.Given(works != nil, "no resource, no prompt and no tool that the run may call gave a result")
}

// answeredOnlyAlone calls a tool again that had no reply in time, since the calls beside it may have cost it that.
func answeredOnlyAlone(c *judge.Case) []exercise.Call {
	const patience = 2 * time.Second
	calls, err := c.Exercise().Calls(c.Ctx)
	if err != nil || c.Custom || c.Server.Log.Crowded() {
		return nil
	}
	callable, _ := c.Inventory().Callable(c.Ctx) // the calls went to those
	i := slices.IndexFunc(callable.Tools, func(t inventory.Tool) bool { return !wasAnswered(calls, t, t.Full) && !wasAnswered(calls, t, t.Least) })
	// That is the client which has been kept waiting before, so no other is held up by a tool that is just slow.
	client, err := c.Exercise().CapableClient(c.Ctx)
	if i < 0 || err != nil {
		return nil
	}
	tool, began := callable.Tools[i], time.Now()
	request := c.Inventory().CallRequest(tool.Entry, tool.Least)
	reply := askWithin(c, client, request, min(patience, c.Server.Timeout))
	if isSilent(reply) && c.Server.Transport != features.Stdio {
		askWithin(c, client, probe.Request{Method: c.SentinelMethod()}, 2*c.Server.Timeout) // until a single worker is free again
	}
	return []exercise.Call{{Tool: tool, Reply: conns.Reply{Reply: reply, Sent: conns.Request{Subject: tool.Subject, Request: request}, Took: time.Since(began)}}}
}

func wasAnswered(calls []exercise.Call, tool inventory.Tool, arguments tree.Object) bool {
	return slices.ContainsFunc(calls, func(call exercise.Call) bool {
		return call.Tool.Subject == tool.Subject && call.Sent.Params.Describe("arguments") == tree.Show(arguments)
	})
}

// plainWord leaves addresses and paths alone, where another value would lead elsewhere.
var plainWord = regexp.MustCompile(`^\w+$`)

// variantOf changes one argument that the run has made up. Those that the user gave are all that it may send.
func variantOf(c *judge.Case, tool inventory.Tool, w *work) *work {
	if _, given := c.Inventory().Hints.ToolArguments[tool.ID]; given {
		return nil
	}
	var texts, others []tree.Object
	for _, name := range slices.Sorted(maps.Keys(tool.Full)) {
		switch value := tool.Full[name].(type) {
		case string:
			if plainWord.MatchString(value) {
				texts = append(texts, tool.Least.With(name, "other"))
			}
		case float64:
			if !w.isSlow() { // it may be a number of seconds
				others = append(others, tool.Least.With(name, value+1))
			}
		}
	}
	for _, arguments := range append(texts, others...) {
		if problems, judged := tool.Input.Validate(map[string]any(arguments)); judged && problems == nil {
			return &work{Request: c.Inventory().CallRequest(tool.Entry, arguments), name: w.name + " with other arguments", took: w.took, untried: true}
		}
	}
	return nil
}

// longRunning returns the works that others are sent beside: the two slowest of the quick calls, a read or
// a prompt that is slower still, and the quickest of the slow ones, since the run has to wait for it.
func longRunning(works []*work) (leads []*work) {
	calls := 0
	for _, w := range slices.Backward(works) {
		switch {
		case w.isSlow():
		case w.Method == protocol.MethodCallTool && calls < 2:
			leads, calls = append(leads, w), calls+1
		case leads == nil:
			leads = append(leads, w)
		}
	}
	if i := slices.IndexFunc(works, (*work).isSlow); i >= 0 {
		leads = append(leads, works[i])
	}
	return withRunnersUp(leads, works)
}

// withRunnersUp adds calls that have taken a while, since load can put their times in any order.
// Those with a variant come first, as they can show more.
func withRunnersUp(leads, works []*work) []*work {
	const most = 8
	var varied, others []*work
	for _, w := range slices.Backward(works) {
		switch {
		case w.Method != protocol.MethodCallTool || !w.takesAWhile(works[0]) || slices.Contains(leads, w):
		case w.variant != nil:
			varied = append(varied, w)
		default:
			others = append(others, w)
		}
	}
	all := slices.Concat(leads, varied, others)
	return all[:min(len(all), most)]
}

// rivalsOf returns what is sent while lead runs: the same again, with other arguments if
// it can be, and a quick one of its method with another result.
func rivalsOf(lead *work, works []*work) []*work {
	rivals := []*work{cmp.Or(lead.variant, lead)}
	for _, w := range works {
		if w.Method == lead.Method && !w.isSlow() && w.usual.apartFrom(lead.usual) != nil {
			return append(rivals, w)
		}
	}
	return rivals
}

// start sends a request whose reply the passive rules leave alone, so that one rule reports what becomes of it.
func start(c *judge.Case, client *probe.Client, request probe.Request) *probe.Pending {
	request.Negative = true
	return client.Send(c.Ctx, request)
}

// finish waits until the deadline, and cancels a request that is still open then.
func finish(c *judge.Case, pending *probe.Pending, deadline time.Time) probe.Reply {
	reply := pending.WaitAtMost(c.Ctx, max(time.Until(deadline), time.Millisecond))
	if errors.Is(reply.Err, probe.ErrTimeout) {
		pending.Abandon(c.Ctx)
	}
	return reply
}

func askWithin(c *judge.Case, client *probe.Client, request probe.Request, limit time.Duration) probe.Reply {
	return finish(c, start(c, client, request), time.Now().Add(limit))
}

// isSilent holds where neither a response nor an HTTP error has come.
func isSilent(reply probe.Reply) bool {
	return reply.Response == nil && reply.Status < http.StatusMultipleChoices && (reply.Err == nil || conns.IsSilence(reply))
}
