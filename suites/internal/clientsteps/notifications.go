package clientsteps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func (w *World) notificationSteps() phrases {
	o := &w.clientOptions
	return phrases{
		"the host listens for progress": func() {
			o.OnProgress = func(p protocol.Progress) { w.hear("progress %v", p.Progress) }
		},
		"the host listens for log messages": func() {
			o.OnLog = func(m protocol.LogMessage) { w.hear("%s %s", m.Level, string(m.Data)) }
		},
		"the host listens for list changes": func() {
			o.OnToolsChanged = func() { w.hear("tools changed") }
			o.OnPromptsChanged = func() { w.hear("prompts changed") }
			o.OnResourcesChanged = func() { w.hear("resources changed") }
		},
		"the host listens for resource updates": func() {
			o.OnResourceUpdated = func(uri string) { w.hear("%s updated", uri) }
		},
		"the host listens for warnings": func() {
			o.OnWarning = func(err error) { w.hear("warning: %v", err) }
		},
		"the host hears: {text}": func(want string) error {
			return w.eventually(func() error { return expectList(w.heardSoFar(), want) })
		},
		"the host had heard, when the call returned: {text}": func(want string) error { return expectList(w.last.heard, want) },
		"the host has been warned about {string}": func(subject string) error {
			if heard := strings.Join(w.heardSoFar(), ", "); !strings.Contains(heard, subject) {
				return scenario.Expected("a warning about "+subject, fmt.Sprintf("%q", heard))
			}
			return nil
		},
	}
}

func (w *World) hear(format string, args ...any) {
	w.note(func() { w.heard = append(w.heard, fmt.Sprintf(format, args...)) })
}

func (w *World) heardSoFar() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clip(w.heard)
}
