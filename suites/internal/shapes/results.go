package shapes

import "github.com/mcpconform/mcp-conform/protocol"

// results holds each method's result, less what anyResult has.
var results = []field{
	when(protocol.MethodInitialize, object(
		must("protocolVersion", str),
		must("capabilities", serverCapabilities),
		must("serverInfo", implementation),
		may("instructions", str),
	)).until(november2025),
	when(protocol.MethodDiscover, all(cacheable, object(
		must("supportedVersions", stringArray),
		must("capabilities", serverCapabilities),
		may("instructions", str),
	))).since(july2026),
	when(protocol.MethodPing, anyObject).until(november2025),
	when(protocol.MethodSetLogLevel, anyObject).until(november2025),

	when(protocol.MethodListTools, page("tools", listed("tool", "name", tool))),
	when(protocol.MethodCallTool, toolOutput),

	when(protocol.MethodListPrompts, page("prompts", listed("prompt", "name", prompt))),
	when(protocol.MethodGetPrompt, object(
		description,
		must("messages", arrayOf(called("a message", must("role", role), must("content", contentBlock)))),
	)),

	when(protocol.MethodListResources, page("resources", listed("resource", "uri", named("Resource", object(resourceFields...))))),
	when(protocol.MethodListResourceTemplates, page("resourceTemplates", listed("template", "uriTemplate", resourceTemplate))),
	when(protocol.MethodReadResource, all(cacheable, object(must("contents", arrayOf(resourceContents))))),
	when(protocol.MethodSubscribe, anyObject).until(november2025),
	when(protocol.MethodUnsubscribe, anyObject).until(november2025),
	when(protocol.MethodListen, typed("an object", subscriptionMeta.form, subscriptionEnd)).since(july2026),

	when(protocol.MethodComplete, object(must("completion", object(
		must("values", atMost(100, stringArray)),
		may("total", integer),
		may("hasMore", boolean),
	)))),

	when("tasks/get", task).onlyNovember2025(),
	when("tasks/cancel", task).onlyNovember2025(),
	when("tasks/list", page("tasks", task)).onlyNovember2025(),
	when("tasks/result", anyObject).onlyNovember2025(), // the rest depends on the request that made the task
}

var (
	anyResult     = object(must("resultType", str).since(july2026).as(ResultType), resultMeta)
	taskCreated   = object(must("task", task))
	inputRequired = object(may("inputRequests", mapOf(inputRequest)), may("requestState", str))

	cacheable = object(
		must("ttlMs", limited("an integer, 0 or more", func(v any) bool {
			return isInteger(v) && v.(float64) >= 0
		})).since(july2026).as(CacheHint),
		must("cacheScope", enum("public", "private")).since(july2026).as(CacheHint),
	)

	subscriptionMeta = object(must("_meta", object(must(protocol.MetaSubscriptionID, identifier))))
)

// page puts the list last, so that its flaws cannot crowd out the others.
func page(member string, item shape) shape {
	return all(cacheable, object(may("nextCursor", str), must(member, arrayOf(item))))
}

func subscriptionEnd(w *walker, result map[string]any) {
	// anyResult has already reported a _meta that is not an object.
	if value, present := result["_meta"]; !present || is[map[string]any](value) {
		subscriptionMeta.check(w, result)
	}
}

// errorData holds the data of the errors that prescribe any.
var errorData = map[int]field{
	protocol.CodeUnsupportedVersion: must("data", object(
		must("supported", stringArray),
		must("requested", str),
	)).since(july2026),
	protocol.CodeMissingCapability:      must("data", object(must("requiredCapabilities", clientCapabilities))).since(july2026),
	protocol.CodeURLElicitationRequired: must("data", object(must("elicitations", arrayOf(urlElicitation)))).onlyNovember2025(),
}
