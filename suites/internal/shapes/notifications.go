package shapes

import "github.com/mcpconform/mcp-conform/protocol"

// notifications holds the params of what a server may announce. A required field has required params.
var notifications = []field{
	must(protocol.NotifyCancelled, object(noticeMeta,
		must("requestId", identifier).until(june2025),
		may("requestId", identifier).onlyNovember2025(),
		must("requestId", identifier).since(july2026),
		may("reason", str),
	)),
	must(protocol.NotifyProgress, object(noticeMeta,
		must("progressToken", identifier),
		must("progress", number),
		may("total", number),
		may("message", str).since(march2025),
	)),
	must(protocol.NotifyLog, object(noticeMeta,
		must("level", logLevel),
		must("data", anything),
		may("logger", str),
	)),
	may(protocol.NotifyToolsChanged, object(noticeMeta)),
	may(protocol.NotifyPromptsChanged, object(noticeMeta)),
	may(protocol.NotifyResourcesChanged, object(noticeMeta)),
	must(protocol.NotifyResourceUpdated, object(noticeMeta, must("uri", uri))),
	must("notifications/tasks/status", all(object(noticeMeta), task)).onlyNovember2025(),
	must("notifications/elicitation/complete", object(must("elicitationId", str))).onlyNovember2025(),
	must(protocol.NotifyAcknowledged, object(noticeMeta,
		must("notifications", object(
			may("toolsListChanged", boolean),
			may("promptsListChanged", boolean),
			may("resourcesListChanged", boolean),
			may("resourceSubscriptions", stringArray),
		)),
	)).since(july2026),
}

var logLevel = enum("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")
