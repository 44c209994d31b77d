package protocol

import "github.com/go-json-experiment/json/jsontext"

// The ids of the official extensions, as keys of a capability's Extensions.
const (
	ExtensionTasks = "io.modelcontextprotocol/tasks"
	ExtensionApps  = "io.modelcontextprotocol/ui"
)

// The methods of the Tasks extension. 2025-11-25 has the first and the third too, with other results.
const (
	MethodGetTask    = "tasks/get"
	MethodUpdateTask = "tasks/update"
	MethodCancelTask = "tasks/cancel"
	NotifyTask       = "notifications/tasks"
)

// NamesTask reports whether a request with that method is about the task in its taskId.
func NamesTask(method string) bool {
	return method == MethodGetTask || method == MethodUpdateTask || method == MethodCancelTask
}

// TaskStatus says how far a task has come.
type TaskStatus string

// The statuses. A tool that reports an error has completed: only a protocol error makes a task fail.
const (
	TaskWorking    TaskStatus = "working"
	TaskNeedsInput TaskStatus = "input_required"
	TaskCompleted  TaskStatus = "completed"
	TaskFailed     TaskStatus = "failed"
	TaskCancelled  TaskStatus = "cancelled"
)

// HasEnded reports whether the status is final.
func (s TaskStatus) HasEnded() bool {
	return s == TaskCompleted || s == TaskFailed || s == TaskCancelled
}

// Task is a tool call that goes on after its response, in the Tasks extension.
type Task struct {
	ID            string     `json:"taskId"`
	Status        TaskStatus `json:"status"`
	StatusMessage string     `json:"statusMessage,omitzero"`
	// CreatedAt and LastUpdatedAt are in ISO 8601.
	CreatedAt     string `json:"createdAt"`
	LastUpdatedAt string `json:"lastUpdatedAt"`
	// TTLMillis is how long after its creation the server keeps the task, and nil for no limit.
	TTLMillis          *float64 `json:"ttlMs"`
	PollIntervalMillis float64  `json:"pollIntervalMs,omitzero"`
	// The answer to tasks/get has one of these, unless the task is working or cancelled.
	InputRequests map[string]InputRequest `json:"inputRequests,omitzero"`
	Result        jsontext.Value          `json:"result,omitzero"`
	Error         *Error                  `json:"error,omitzero"`
}

// InputRequest is a request to the client that comes inside a result.
type InputRequest struct {
	Method string         `json:"method"`
	Params jsontext.Value `json:"params,omitzero"`
}
