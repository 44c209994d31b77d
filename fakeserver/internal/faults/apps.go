package faults

import (
	"strings"

	"github.com/mcpconform/mcp-conform/fakeserver/internal/server"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
)

const viewURI = "ui://fake/chart.html"

func appFaults() []Fault {
	where := anywhere
	reading, charting := callsFor(protocol.MethodReadResource, viewURI), callsTool("chart")
	link := func(edit func(meta, ui object)) mutator {
		return editingTool("chart", func(tool object) {
			if meta, linked := tool["_meta"].(object); linked {
				edit(meta, meta["ui"].(object))
			}
		})
	}
	view := func(name string, value any) mutator { return setting(reading, value, "result", "contents", name) }
	settings := func(ui object) mutator { return view("_meta", object{"ui": ui}) }
	const cdn = "https://cdn.charts.invalid"
	all := []Fault{
		{"ext-apps-visibility-text", "ext-apps-tool-meta", where, "Gives a tool's visibility as a string.", link(func(_, ui object) { ui["visibility"] = "model" })},
		{"ext-apps-link-flat", "ext-apps-link-nested", where, `Links to the view by "ui/resourceUri" alone.`,
			link(func(meta, _ object) { delete(meta, "ui"); meta["ui/resourceUri"] = viewURI })},
		{"ext-apps-tool-hidden", "ext-apps-tool-visible", where, "Makes a tool visible to nobody.", link(func(_, ui object) { ui["visibility"] = []any{} })},
		{"ext-apps-unasked", "ext-apps-negotiated", where, "Lists the link to a view for any client.",
			editingTool("chart", func(tool object) { tool["_meta"] = object{"ui": object{"resourceUri": viewURI}} })},
		{"ext-apps-no-content", "ext-apps-content-meaningful", where, "Returns only structuredContent to a host with views.",
			setting(func(c server.Call) bool { return charting(c) && c.Declares(protocol.ExtensionApps) }, []any{}, "result", "content")},
		{"ext-apps-view-needed", "ext-apps-fallback", where, "Refuses the tool to a host without views.",
			intercept(func(c server.Call) bool { return charting(c) && !c.Declares(protocol.ExtensionApps) },
				func(c server.Call, _ server.Handler) {
					c.Succeed(server.ToolError("This tool needs a host with views"))
				})},

		{"ext-apps-link-to-web", "ext-apps-uri-scheme", where, "Links a tool to a web page.", link(func(_, ui object) { ui["resourceUri"] = "https://charts.invalid/chart.html" })},
		{"ext-apps-link-dangling", "ext-apps-view-exists", where, "Links a tool to a view that it does not have.", link(func(_, ui object) { ui["resourceUri"] = "ui://fake/old.html" })},
		{"ext-apps-view-empty", "ext-apps-view-exists", where, "Returns no contents for a view.", setting(reading, []any{}, "result", "contents")},
		{"ext-apps-view-plain-html", "ext-apps-view-type", where, "Returns a view as text/html.", view("mimeType", "text/html")},
		{"ext-apps-listed-plain-html", "ext-apps-listed-type", where, "Lists a view as text/html.",
			editingResult(calls(protocol.MethodListResources), func(_ server.Call, result object) {
				for _, resource := range result["resources"].([]any) {
					if resource.(object)["uri"] == viewURI {
						resource.(object)["mimeType"] = "text/html"
					}
				}
			})},
		{"ext-apps-view-fragment", "ext-apps-view-html", where, "Returns a piece of HTML as a view.", view("text", "<canvas></canvas>")},
		{"ext-apps-view-with-extra", "ext-apps-view-plain", where, "Returns a style sheet beside a view.",
			editingResult(reading, func(_ server.Call, result object) {
				result["contents"] = append(result["contents"].([]any), object{"uri": strings.Replace(viewURI, ".html", ".css", 1), "mimeType": "text/css", "text": "canvas {}"})
			})},
		{"ext-apps-view-other-uri", "ext-apps-view-plain", where, "Returns a view under another URI.", view("uri", viewURI+"?v=2")},
		{"ext-apps-view-type-spaced", "ext-apps-view-plain", where, "Writes a space into a view's type.", view("mimeType", "text/html; profile=mcp-app")},
		{"ext-apps-view-not-bundled", "ext-apps-view-self-contained", where, "Returns a view whose script is a file beside it.", view("text", `<!DOCTYPE html><script src="/assets/index.js"></script>`)},
		{"ext-apps-permission-true", "ext-apps-view-meta", where, "Asks for a permission with true.",
			settings(object{"csp": object{"resourceDomains": []any{cdn}}, "permissions": object{"camera": true}})},
		{"ext-apps-csp-on-tool", "ext-apps-settings-placed", where, "Puts a CSP on the tool.", link(func(_, ui object) { ui["csp"] = object{"connectDomains": []any{cdn}} })},
		{"ext-apps-link-misspelled", "ext-apps-settings-placed", where, "Links to the view by resourceURI.",
			link(func(_, ui object) { delete(ui, "resourceUri"); ui["resourceURI"] = viewURI })},
		{"ext-apps-csp-outside-ui", "ext-apps-settings-placed", where, "Puts a view's CSP straight into its _meta.", view("_meta", object{"csp": object{"resourceDomains": []any{cdn}}})},
		{"ext-apps-csp-on-result", "ext-apps-settings-placed", where, "Puts a view's settings beside its contents.",
			both(removing(reading, "result", "contents", "_meta"), editingResult(reading, func(_ server.Call, result object) {
				meta, _ := result["_meta"].(object)
				result["_meta"] = map[string]any(tree.Object(meta).With("ui", object{"prefersBorder": true}))
			}))},
		{"ext-apps-csp-snake-case", "ext-apps-settings-placed", where, "Writes connect_domains in a CSP.",
			settings(object{"csp": object{"resourceDomains": []any{cdn}, "connect_domains": []any{cdn}}})},
		{"ext-apps-csp-keyword", "ext-apps-csp-origins", where, "Puts 'unsafe-eval' among the origins of a CSP.", settings(object{"csp": object{"resourceDomains": []any{cdn, "'unsafe-eval'"}}})},
		{"ext-apps-csp-wrong-list", "ext-apps-csp-declared", where, "Declares the origin of a script under connectDomains.", settings(object{"csp": object{"connectDomains": []any{cdn}}})},
	}
	for i := range all {
		all[i].where.app = true
	}
	return all
}
