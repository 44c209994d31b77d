package exttasks

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/symptom"
)

var passive = scenario.Traits{Phase: scenario.Passive}

const noTask = "the server made no task"

func statusOf(m *traffic.Message) protocol.TaskStatus {
	return protocol.TaskStatus(m.Payload().Text("status"))
}

func isHandle(m *traffic.Message) bool {
	return m.HandsOverTask() && !observed.Answers(m, protocol.MethodGetTask, protocol.MethodUpdateTask, protocol.MethodCancelTask)
}

func isReport(m *traffic.Message) bool {
	return m.Method == protocol.NotifyTask || m.Result() != nil && observed.Answers(m, protocol.MethodGetTask)
}

func trafficSubjects() []grammar.Subject {
	// The kind of message is the subject: which task it happened to be about is not what is wrong.
	subject := func(phrase, help string, whole bool, picks func(*traffic.Message) bool) grammar.Subject {
		return grammar.Subject{
			Term: grammar.Term{Phrase: phrase, Help: help, Traits: passive}, Has: grammar.JSON | grammar.Message,
			Select: func(c *judge.Case, _ []grammar.Arg) (grammar.Selection, error) {
				picked := slices.DeleteFunc(c.Traffic.Ordinary(), func(m *traffic.Message) bool { return !picks(m) })
				return grammar.Selection{None: noTask, Items: grammar.ItemsOf(picked, func(m *traffic.Message) grammar.Item {
					item := grammar.MessageItem(m)
					if item.Place, item.Name = (flaw.Place{Subject: m.Name()}), ""; !whole {
						item.Value, item.Path = map[string]any(m.Payload()), map[bool]string{true: "$.result", false: "$.params"}[m.IsResponse()]
					}
					return item
				})}, nil
			},
		}
	}
	return []grammar.Subject{
		subject("task handle", `Each result in the whole run with the resultType "task", or of a tool with a taskId and no content. "$" is the task.`, false, isHandle),
		subject("task report", `Each result of "tasks/get" and each "notifications/tasks" in the whole run. "$" is the task.`, false, isReport),
		subject("task handle or report", "Both of those.", false, func(m *traffic.Message) bool {
			return isReport(m) || isHandle(m) && observed.Answers(m, protocol.MethodCallTool)
		}),
		subject("reply to a due poll", `Each to "tasks/get" in the whole run, for a task within its ttlMs that the client has not cancelled. A poll that came too soon may be put off.`, true, isDue),
	}
}

func isDue(m *traffic.Message) bool {
	if !observed.Answers(m, protocol.MethodGetTask) || m.Answers.Task == nil || m.Answers.Exchange.Negative() {
		return false
	}
	poll, t := m.Answers.Exchange, m.Answers.Task
	latest := t.States[0]
	for _, state := range t.States {
		if state.Frame.Seq < poll.Seq {
			latest = state
		}
	}
	isWithin := func(member string, since time.Duration) (within, limited bool) {
		millis, limited := latest.Payload().Get(member).(float64)
		return float64(m.Frame.At-since) < millis*float64(time.Millisecond), limited
	}
	if lives, limited := isWithin("ttlMs", t.Call.Exchange.Request.At); limited && !lives || t.CancelledAt != 0 && t.CancelledAt < m.Frame.Seq {
		return false
	}
	early, _ := isWithin("pollIntervalMs", latest.Frame.At+m.Frame.At-poll.Request.At)
	mayBePutOff := early && !m.IsErrorWith(protocol.CodeInvalidParams) && !m.IsErrorWith(protocol.CodeMethodNotFound)
	return !m.IsError() || !mayBePutOff && !symptom.IsRateLimit(symptom.Text(m))
}

func trafficPredicates() []grammar.Predicate {
	ofMessage := func(phrase, help, wants, got string, key flaw.Key, holds func(*judge.Case, *traffic.Message) bool) grammar.Predicate {
		var test grammar.Test
		test.Holds = func(item grammar.Item) bool {
			return item.Reply.Response != nil && holds(item.Case, item.Reply.Response)
		}
		test.Explain = func(_ grammar.Item, want bool) []grammar.Flaw {
			with, without := wants, got
			if !want {
				with, without = without, with
			}
			return []grammar.Flaw{{Key: key, Expected: with, Got: without}}
		}
		predicate := grammar.Fixed(phrase, help, grammar.Message, test)
		predicate.Traits = passive
		return predicate
	}
	return []grammar.Predicate{
		ofMessage("goes to a client that declares the Tasks extension", "In the _meta of its very request.", "a task only for a request that declares the extension", "one for a request that does not", flaw.Undeclared,
			func(c *judge.Case, m *traffic.Message) bool {
				return m.Answers != nil && c.Traffic.DeclaredBy(m.Answers).Has("extensions", protocol.ExtensionTasks)
			}),
		ofMessage("comes from a server that declares the Tasks extension", "It holds too if the traffic does not show what the server declares.", "the extension in the server's capabilities", "a task from a server without it", flaw.Undeclared,
			func(c *judge.Case, m *traffic.Message) bool {
				declared := c.Traffic.DeclaredIn(m.Frame.Session)
				return declared == nil || declared.Object("extensions", protocol.ExtensionTasks) != nil
			}),
		ofMessage("belongs to a subscription to its task", "It has the id of one whose filter has its taskId, and on HTTP travels on that stream.", "news of a task only on a subscription that names it", "news outside any such subscription", flaw.Unexpected,
			func(_ *judge.Case, m *traffic.Message) bool {
				listen := m.Frame.Session.Request(conns.SubscriptionOf(m))
				return slices.Contains(subscribedBy(listen), any(m.Params().Text("taskId"))) && (!listen.Exchange.IsHTTP() || listen.Exchange == m.Frame.Exchange)
			}),
		ofMessage("travels on a subscription to tasks", "On its stream, or with its id.", "such a message on the subscription", "none there", flaw.Misplaced,
			func(_ *judge.Case, m *traffic.Message) bool {
				carrier := m.Frame.Exchange
				return len(subscribedBy(m.Frame.Session.Request(conns.SubscriptionOf(m)))) > 0 || carrier != nil && len(carrier.Calls) == 1 && len(subscribedBy(carrier.Calls[0])) > 0
			}),
	}
}

func subscribedBy(listen *traffic.Call) []any {
	if listen == nil || listen.Method != protocol.MethodListen {
		return nil
	}
	return listen.Params().Array("notifications", "taskIds")
}

func trafficSteps() []judge.Step {
	check := func(phrase, help string, look func(*judge.Tally, *traffic.Task), none string) judge.Step {
		step := judge.PassiveStep(phrase, func(c *judge.Case) error {
			var t judge.Tally
			for _, call := range c.Traffic.Calls {
				if task := call.Task; task != nil && task.Call == call && !task.Ambiguous {
					look(&t, task)
				}
			}
			return c.Conclude(t, none)
		})
		step.Help = help
		return step
	}
	return []judge.Step{
		check("each report of a task that has ended has the same result or error, apart from _meta", "In the whole run, in the Tasks extension.", outcomeStays, "no task was seen twice after its end"),
		check("no task uses a key of its inputRequests for two requests", "Be it another request, or the same once more after the key had gone.", keysAreUnique, "no task asked for input"),
	}
}

func outcomeStays(t *judge.Tally, task *traffic.Task) {
	if task.Outcome == nil {
		return
	}
	first := task.Outcome.Carrier
	member := map[bool]string{true: "error", false: "result"}[task.Outcome.IsError()]
	outcomeIn := func(m *traffic.Message) tree.Object {
		return m.Payload().Object(member).With("_meta", nil).With("resultType", nil)
	}
	for _, m := range task.States[1:] {
		if m == first || statusOf(m) != statusOf(first) || !m.Payload().Has(member) { // other steps judge those
			continue
		}
		if t.SeeSubject(m.Name()); !reflect.DeepEqual(outcomeIn(m), outcomeIn(first)) {
			t.AddRepeat(first, m, flaw.Unstable.Of(member).In(m.Name()), "the same "+member+" as before", "another")
		}
	}
}

func keysAreUnique(t *judge.Tally, task *traffic.Task) {
	subject := judge.PlaceOfCall(task.Call).Subject
	first, gone := map[string]*traffic.Message{}, map[string]bool{}
	for _, m := range task.States[1:] {
		asked := m.Payload().Object("inputRequests")
		for _, key := range slices.Sorted(maps.Keys(asked)) {
			if t.SeeSubject(subject); first[key] == nil {
				first[key] = m
			} else if gone[key] && m.IsResponse() || !reflect.DeepEqual(asked[key], first[key].Payload().Get("inputRequests", key)) {
				t.AddRepeat(first[key], m, flaw.Duplicate.At("$.result.inputRequests").In(subject), "a new key for each request", fmt.Sprintf("%q again", key))
			}
		}
		// Only polls are known to come in the order of the states that they show.
		for key, shown := range first {
			gone[key] = gone[key] || m.IsResponse() && !asked.Has(key) && m.Answers.Exchange.Seq > shown.Frame.Seq
		}
	}
}
