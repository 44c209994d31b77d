// Package checks joins the general vocabulary with the topics, which hold what it cannot say.
package checks

import (
	"slices"
	"sync"

	"github.com/mcpconform/mcp-conform/suites/internal/checks/auth"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/bugs"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/cancellation"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/contracts"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/cors"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/extapps"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/exttasks"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/framing"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/headers"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/inputs"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/lifecycle"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/lists"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/messages"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/notifications"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/resources"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/sessions"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/streams"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/subscriptions"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/tasks"
	"github.com/mcpconform/mcp-conform/suites/internal/checks/tools"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
	"github.com/mcpconform/mcp-conform/suites/internal/steps"
)

// Language returns the steps and terms of all topics.
var Language = sync.OnceValue(func() *grammar.Language {
	language := new(grammar.Language)
	language.Add(
		steps.Vocabulary(language),
		lifecycle.Topic(), sessions.Topic(), messages.Topic(), framing.Topic(), streams.Topic(), cors.Topic(), headers.Topic(), notifications.Topic(),
		inputs.Topic(), lists.Topic(), tools.Topic(), resources.Topic(), auth.Topic(), tasks.Topic(),
		subscriptions.Topic(), cancellation.Topic(), bugs.Topic(), contracts.Topic(),
		exttasks.Topic(), extapps.Topic(),
	)
	return language
})

// Catalogue returns the steps of the built-in rules.
var Catalogue = sync.OnceValue(func() *scenario.Registry[*judge.Case] { return registryOf(Language().Steps()) })

// ForUsers returns the steps that have help, behind those of a user's own.
func ForUsers(own []judge.Step) *scenario.Registry[*judge.Case] {
	return registryOf(slices.DeleteFunc(Language().Steps(), func(step judge.Step) bool { return step.Help == "" }), own...)
}

func registryOf(builtIn []judge.Step, own ...judge.Step) *scenario.Registry[*judge.Case] {
	all := slices.Concat(own, builtIn)
	return scenario.NewRegistry(slices.Concat(all, steps.WithNames(all))...)
}
