package suites

import (
	"cmp"
	"slices"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/reports"
	"github.com/mcpconform/mcp-conform/suites/internal/explore"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
)

// usage is how the entries of a server's lists have fared, over all revisions: by method, and then by subject.
type usage map[string]map[string]*reports.Tool

// add takes a revision whose traffic has been observed.
func (u usage) add(state *judge.Run) {
	explored := state.Explored()
	for _, method := range inventory.OfferLists {
		entries, read := state.Coverage.Listed(method)
		if read && u[method] == nil {
			u[method] = map[string]*reports.Tool{}
		}
		for _, entry := range entries {
			all := cmp.Or(u[method][entry.Subject], &reports.Tool{Name: entry.ID})
			use := *cmp.Or(explored.Uses[entry.Subject], &explore.Use{})
			called, succeeded := state.Coverage.Fared(entry)
			use.Called, use.Succeeded = use.Called || called, use.Succeeded || succeeded
			if !all.Called || use.Succeeded && !all.Succeeded || all.Reason == inventory.OnlyAsTask && use.Called {
				all.Reason = ""
				if method == protocol.MethodListTools {
					all.Reason = reasonFor(state, entry, use)
				}
			}
			all.Called, all.Succeeded = all.Called || use.Called, all.Succeeded || use.Succeeded
			for _, kind := range use.Tried {
				if !slices.Contains(all.Tried, string(kind)) {
					all.Tried = append(all.Tried, string(kind))
				}
			}
			u[method][entry.Subject] = all
		}
	}
}

// reasonFor says why a tool was not called, has not succeeded, or has not had all its inputs.
func reasonFor(state *judge.Run, tool inventory.Entry, use explore.Use) string {
	why := state.Offered().WhyNotCalled(tool)
	switch _, explored := state.Explored().Uses[tool.Subject]; {
	case !state.IsLive() && !use.Called:
		return "not called in the recording"
	case !state.IsLive():
		return ""
	case !use.Called && why != "", why == inventory.KeptForRole, why == inventory.OnlyAsTask:
		return why
	case !use.Called && use.Hindrance == "":
		return "left out by the rules that were run"
	case !explored && why != "":
		return "called only by your own features"
	case !explored:
		return "given few inputs by the rules that were run"
	case !use.Succeeded && use.Called:
		return cmp.Or(use.Failure, use.Hindrance)
	case state.Offered().Hints.FewInputs != "":
		return "given few inputs, as " + state.Offered().Hints.FewInputs
	}
	return use.Hindrance
}

// coverage returns nil if no list was read.
func (u usage) coverage(export exporter) (coverage *reports.Coverage, tools []reports.Tool) {
	if len(u) == 0 {
		return nil, nil
	}
	count := func(method string) *reports.Count {
		if u[method] == nil {
			return nil
		}
		count := &reports.Count{Listed: len(u[method])}
		for _, entry := range u[method] {
			if entry.Called {
				count.Called++
			}
			if entry.Succeeded {
				count.Succeeded++
			}
		}
		return count
	}
	for _, tool := range u[protocol.MethodListTools] {
		slices.Sort(tool.Tried)
		tool.Name = export.text(tool.Name)
		tools = append(tools, *tool)
	}
	slices.SortFunc(tools, func(a, b reports.Tool) int { return cmp.Compare(a.Name, b.Name) })
	return &reports.Coverage{
		Tools: count(protocol.MethodListTools), Resources: count(protocol.MethodListResources),
		Templates: count(protocol.MethodListResourceTemplates), Prompts: count(protocol.MethodListPrompts),
	}, tools
}
