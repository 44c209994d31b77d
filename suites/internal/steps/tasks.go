package steps

import "github.com/mcpconform/mcp-conform/suites/internal/scenario"

func (w *World) taskSteps(*scenario.Vocabulary) {}
