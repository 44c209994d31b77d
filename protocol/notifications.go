package protocol

import "github.com/go-json-experiment/json/jsontext"

// Progress is the params of notifications/progress. Total is zero if it is unknown.
type Progress struct {
	Token    ID      `json:"progressToken"`
	Progress float64 `json:"progress"`
	Total    float64 `json:"total,omitzero"`
	Message  string  `json:"message,omitzero"`
}

// LogLevel is a syslog severity.
type LogLevel string

// The log levels, least severe first.
const (
	LogDebug     LogLevel = "debug"
	LogInfo      LogLevel = "info"
	LogNotice    LogLevel = "notice"
	LogWarning   LogLevel = "warning"
	LogError     LogLevel = "error"
	LogCritical  LogLevel = "critical"
	LogAlert     LogLevel = "alert"
	LogEmergency LogLevel = "emergency"
)

// Known reports whether l is one of the eight levels.
func (l LogLevel) Known() bool {
	switch l {
	case LogDebug, LogInfo, LogNotice, LogWarning, LogError, LogCritical, LogAlert, LogEmergency:
		return true
	}
	return false
}

// LoggingConfig is the params of logging/setLevel.
type LoggingConfig struct {
	// Level is the least severe level to send.
	Level LogLevel `json:"level"`
}

// LogMessage is the params of notifications/message.
type LogMessage struct {
	Level  LogLevel       `json:"level"`
	Logger string         `json:"logger,omitzero"`
	Data   jsontext.Value `json:"data"`
}

// SubscriptionFilter is what subscriptions/listen asks for, and what its acknowledgment grants.
type SubscriptionFilter struct {
	ToolsListChanged      bool     `json:"toolsListChanged,omitzero"`
	PromptsListChanged    bool     `json:"promptsListChanged,omitzero"`
	ResourcesListChanged  bool     `json:"resourcesListChanged,omitzero"`
	ResourceSubscriptions []string `json:"resourceSubscriptions,omitzero"`
}
