// Package notifications judges the progress and the log messages that come with a server's work.
package notifications

import (
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

// Topic returns the steps.
func Topic() grammar.Topic {
	return grammar.Topic{Steps: []judge.Step{
		judge.PassiveStep("every progressToken in a notification is that of an earlier request in the session", progressTokensAreKnown),
		judge.PassiveStep("each progress value is greater than the one before it, for the same request on the same stream", progressIncreases),
		judge.PassiveStep("no progress follows the response to its request, or the end of its task, on the same stream or over 250 ms later on another", progressStops),
		judge.PassiveStep("no log message is less severe than every level that may have been in force", logLevelsAreRespected),
		judge.PassiveStep("every log message comes during a request that set a log level and is no subscription, and on HTTP in the reply to it", logsAreAskedFor),
	}}
}
