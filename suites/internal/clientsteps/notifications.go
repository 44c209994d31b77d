package clientsteps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

func notificationSteps() []definition {
	return []definition{
		listens("progress", func(w *World) {
			w.clientOptions.OnProgress = func(p protocol.Progress) { w.hear("progress %v", p.Progress) }
		}),
		listens("log messages", func(w *World) {
			w.clientOptions.OnLog = func(m protocol.LogMessage) { w.hear("%s %s", m.Level, string(m.Data)) }
		}),
		listens("list changes", func(w *World) {
			w.clientOptions.OnToolsChanged = func() { w.hear("tools changed") }
			w.clientOptions.OnPromptsChanged = func() { w.hear("prompts changed") }
			w.clientOptions.OnResourcesChanged = func() { w.hear("resources changed") }
		}),
		listens("resource updates", func(w *World) {
			w.clientOptions.OnResourceUpdated = func(uri string) { w.hear("%s updated", uri) }
		}),
		listens("warnings", func(w *World) {
			w.clientOptions.OnWarning = func(err error) { w.hear("warning: %v", err) }
		}),
		needs(hasListener, awaits("the host hears: {text}", do1(asText, func(w *World, want string) error {
			return w.eventually(func() error { return expectList(w.heardSoFar(), want) })
		}))),
		needs(hasListener, checksOutcome("the host had heard, when the call returned: {text}", do1(asText, func(w *World, want string) error {
			return expectList(w.last.heard, want)
		}))),
		needs(hasListener, checks("the host has been warned about {string}", do1(asText, func(w *World, subject string) error {
			if heard := strings.Join(w.heardSoFar(), ", "); !strings.Contains(heard, subject) {
				return scenario.Expected("a warning about "+subject, fmt.Sprintf("%q", heard))
			}
			return nil
		}))),
	}
}

func listens(topic string, install func(*World)) definition {
	return gives(hasListener, acts("the host listens for "+topic, set(install)))
}

func (w *World) hear(format string, args ...any) {
	w.note(func() { w.heard = append(w.heard, fmt.Sprintf(format, args...)) })
}

func (w *World) heardSoFar() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clip(w.heard)
}
