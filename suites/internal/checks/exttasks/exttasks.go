// Package exttasks judges the Tasks extension. To the other topics, a task's outcome is just the reply to its call.
package exttasks

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/conns"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

// Topic returns the steps and terms.
func Topic() grammar.Topic {
	return grammar.Topic{
		Steps:      slices.Concat(startSteps(), listenSteps(), trafficSteps()),
		Requests:   []grammar.Request{callOfEach()},
		Subjects:   slices.Concat(startedSubjects(), trafficSubjects()),
		Predicates: slices.Concat(callPredicates(), startedPredicates(), trafficPredicates()),
		Extensions: map[string]func(*judge.Case) (bool, error){protocol.ExtensionTasks: isUsed},
	}
}

type triedCalls struct{ conns.Memo[bool] }

// isUsed holds for a server that declares the extension, or makes a task without that.
func isUsed(c *judge.Case) (bool, error) {
	switch {
	case c.Capabilities().Has("extensions", protocol.ExtensionTasks):
		return true, nil
	case c.Traffic != nil:
		return slices.ContainsFunc(c.Traffic.Messages, (*traffic.Message).HandsOverTask), nil
	case c.Custom || c.Unusable() != nil:
		return len(tasksSoFar(c)) > 0, c.Unusable()
	}
	return judge.PerRun[triedCalls](c).Get(func() (bool, error) {
		_, _ = c.Exercise().Calls(c.Ctx) // the rules on tools report what goes wrong
		return len(tasksSoFar(c)) > 0, nil
	})
}

func tasksSoFar(c *judge.Case) (tasks []*traffic.Task) {
	c.Server.Log.Inspect(func() { tasks = c.Server.Log.Tasks(c.Revision) })
	return tasks
}
