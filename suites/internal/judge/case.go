// Package judge is what a server's steps work with: the state of the run and of one test case,
// and the tally that turns what they see into findings.
package judge

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/contract"
	"github.com/mcpconform/mcp-conform/suites/internal/exercise"
	"github.com/mcpconform/mcp-conform/suites/internal/explore"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/observed"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// Run is what the test cases of one revision have in common.
type Run struct {
	*conns.Pool
	// Traffic and Coverage are set by Observe.
	Traffic  *observed.Traffic
	Coverage *inventory.Coverage

	// Comparison is nil in a run without a contract.
	Comparison *contract.Comparison

	inventory *inventory.Inventory
	exercise  *exercise.Exercise
	topics    sync.Map

	// Fuzzing is how an exploration goes on. Set it before the first test case.
	Fuzzing   explore.Fuzzing
	exploring conns.Memo[*explore.Outcome]
	explored  *explore.Outcome
}

// NewRun returns the state of one revision.
func NewRun(pool *conns.Pool, offered *inventory.Inventory) *Run {
	return &Run{Pool: pool, inventory: offered, exercise: exercise.New(pool, offered), explored: new(explore.Outcome)}
}

// Observe hands the traffic to the passive steps, once every test case that sends something has ended.
func (r *Run) Observe(view *traffic.View) {
	r.Traffic, r.Coverage = observed.New(view, r.Revision), r.inventory.CoverageOf(view)
}

// Offered returns the inventory that the built-in scenarios share.
func (r *Run) Offered() *inventory.Inventory { return r.inventory }

// Explore looks for the bugs in the server's own code, once for all the rules that ask.
func (r *Run) Explore(ctx context.Context) (*explore.Outcome, error) {
	return r.exploring.Get(func() (found *explore.Outcome, err error) {
		found, err = explore.Run(ctx, r.Pool, r.inventory, r.exercise, r.Fuzzing)
		r.explored = cmp.Or(found, r.explored)
		return found, err
	})
}

// Explored returns what Explore has found, which is nothing if no rule has asked.
func (r *Run) Explored() *explore.Outcome { return r.explored }

// PrepareCalls opens the connection that will list the tools with every extension, and call them. Whoever needs it later meets any error.
func (r *Run) PrepareCalls(ctx context.Context) {
	if r.inventory.Declares("tools") == nil {
		_, _ = r.exercise.CapableClient(ctx)
	}
}

// Case is the state of one run of a scenario. Call Finish afterwards.
type Case struct {
	*Run
	Places
	Ctx  context.Context
	Conn *conns.Conn
	// Custom is set in a user's scenario.
	Custom bool
	// Replies are what the latest step that sends something has given.
	Replies []conns.Reply
	// Postponed is the first obstacle that was given to Postpone.
	Postponed error

	evidence []traffic.Evidence
	cited    []traffic.Evidence // the part of it that shows findings
	remarks  []string
	// These say what kinds of finding there are.
	provoked, unprovoked bool
	topics               sync.Map
	cleanups             []func()
}

// Step is a step that judges a server.
type Step = scenario.Definition[*Case]

// NewCase returns the state for one test case.
func (r *Run) NewCase(ctx context.Context) *Case { return &Case{Run: r, Ctx: ctx, Conn: r.Conn(ctx)} }

// PerRun returns a topic's own state for the revision, which starts as the zero value.
func PerRun[T any](c *Case) *T { return stateIn[T](&c.Run.topics) }

// PerCase returns a topic's own state for the test case, which starts as the zero value.
func PerCase[T any](c *Case) *T { return stateIn[T](&c.topics) }

func stateIn[T any](topics *sync.Map) *T {
	state, _ := topics.LoadOrStore(reflect.TypeFor[T](), new(T))
	return state.(*T)
}

// Inventory returns what the server offers. A user's scenario may have changed that, so there it is read anew.
func (c *Case) Inventory() *inventory.Inventory {
	if c.Custom {
		return c.inventory.Afresh(c.Conn)
	}
	return c.inventory
}

// Exercise returns the replies of the server's own code. In a user's scenario they are asked for anew.
func (c *Case) Exercise() *exercise.Exercise {
	if c.Custom {
		return exercise.New(c.Pool, c.Inventory())
	}
	return c.exercise
}

// Cite adds replies to the evidence.
func (c *Case) Cite(replies ...probe.Reply) {
	for _, reply := range replies {
		if reply.Exchange != nil {
			c.CiteTraffic(reply.Exchange)
		}
	}
}

// CiteTraffic adds to the evidence.
func (c *Case) CiteTraffic(evidence ...traffic.Evidence) {
	c.evidence = append(c.evidence, evidence...)
}

// ForgetEvidence drops what was cited so far, which was only preparation.
func (c *Case) ForgetEvidence() { c.evidence = nil }

// Remark qualifies a pass, such as by saying that only a sample was checked.
func (c *Case) Remark(remarks ...string) {
	for _, remark := range remarks {
		if remark != "" && !slices.Contains(c.remarks, remark) {
			c.remarks = append(c.remarks, remark)
		}
	}
}

// Postpone takes an obstacle to a part of what a rule is about. The rest is still judged, and if it
// has no flaw, the obstacle is the outcome. A user's scenario stops at once, with the error returned.
func (c *Case) Postpone(obstacle error) error {
	if c.Custom {
		return obstacle
	}
	c.Postponed = cmp.Or(c.Postponed, obstacle)
	return nil
}

// OnFinish has Finish call cleanup, while the connections are still open.
func (c *Case) OnFinish(cleanup func()) { c.cleanups = append(c.cleanups, cleanup) }

// Finish ends what the test case started. It returns the traffic that the verdict rests on, and the remarks.
func (c *Case) Finish() (evidence []traffic.Evidence, remark string) {
	for _, cleanup := range slices.Backward(c.cleanups) {
		cleanup()
	}
	c.Conn.Close()
	return c.evidence, strings.Join(c.remarks, "; ")
}
