package observed

import (
	"slices"

	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

// Shaped is a message, with the ways in which it departs from its shape.
type Shaped struct {
	*traffic.Message
	Flaws []shapes.Flaw
}

// IsTaskHandle reports whether a result hands over a task: of the extension, or one that its request asked for.
func IsTaskHandle(m *traffic.Message) bool {
	return m.Carrier == nil && m.Answers.Task != nil && m.Answers.Task.Call == m.Answers || m.Answers.Params().Has("task") && m.Result().Has("task")
}

// Shape checks a result, an error's data, or the params of a request or a notification.
func Shape(revision protocol.Revision, m *traffic.Message) Shaped {
	switch {
	case !m.IsResponse():
		flaws, _ := shapes.Params(revision, m.Method, m.Params())
		return Shaped{m, flaws}
	case m.IsError():
		return Shaped{m, shapes.ErrorData(revision, m.ErrorCode(), m.Body.Get("error", "data"))}
	case m.Answers == nil:
		return Shaped{Message: m}
	case m.Answers.Method == "tasks/result": // a server's tasks are all tool calls
		return Shaped{m, shapes.Result(revision, protocol.MethodCallTool, m.Result())}
	case IsTaskHandle(m):
		return Shaped{m, shapes.TaskCreated(revision, m.Result())}
	}
	return Shaped{m, shapes.Result(revision, m.Answers.Method, m.Result())}
}

func (t *Traffic) shapedResults() (results []Shaped) {
	for _, m := range t.Messages {
		// A result with another's id may be another's result.
		if m.Result() != nil && m.Answers != nil && m.Answers.IsRequest() && !m.Excused() && (m.Answers.ID == m.ID || m.Answers.Response == m) {
			results = append(results, Shape(t.revision, m))
			for _, later := range behind(m) {
				results = append(results, Shape(t.revision, later))
			}
		}
	}
	return results
}

// behind returns the results of the task that a result hands over.
func behind(m *traffic.Message) (results []*traffic.Message) {
	if final := m.Final(); final != m {
		if results = slices.Clone(m.Answers.Task.Rounds); final.Result() != nil {
			results = append(results, final)
		}
	}
	return results
}

func (t *Traffic) shapedInitiatives() (messages []Shaped) {
	for _, m := range t.Initiated() {
		if flaws, defined := shapes.Params(t.revision, m.Method, m.Params()); defined {
			messages = append(messages, Shaped{m, flaws})
		}
	}
	return messages
}
