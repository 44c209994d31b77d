package observed

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
)

// Answers reports whether m is the response to a request with one of the methods.
func Answers(m *traffic.Message, methods ...string) bool {
	return m.Answers != nil && slices.Contains(methods, m.Answers.Method)
}

// TaskStatesIn returns the tasks that a message describes.
func TaskStatesIn(m *traffic.Message) []tree.Object {
	switch {
	case m.Method == "notifications/tasks/status", m.Method == protocol.NotifyTask, Answers(m, "tasks/get", "tasks/cancel"):
		return []tree.Object{m.Payload()}
	case Answers(m, "tasks/list"):
		return m.Result().Objects("tasks")
	case Answers(m, protocol.MethodCallTool) && IsTaskHandle(m):
		return []tree.Object{m.Result().Object("task")}
	}
	return nil
}

// IsTerminal reports whether a task with that status has ended.
func IsTerminal(status string) bool {
	return status == "completed" || status == "failed" || status == "cancelled"
}
