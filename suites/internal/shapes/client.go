package shapes

import (
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

// ClientParams is [Params] for a client's request or notification.
func ClientParams(rev protocol.Revision, method string, params map[string]any) (flaws []Flaw, defined bool) {
	message, defined := find(clientMessages, rev, method)
	if !defined {
		return nil, false
	}
	return paramsFlaws(rev, message, params), true
}

// ClientResult returns the flaws in a client's answer to a server, or nil if the revision has no such method.
func ClientResult(rev protocol.Revision, method string, result map[string]any) []Flaw {
	answer, defined := find(clientResults, rev, method)
	if !defined {
		return nil
	}
	return flawsOf(rev, "$.result", answer.shape, result)
}

var (
	// clientMeta leaves the members that 2026-07-28 requires to a rule of their own.
	clientMeta = may("_meta", all(metaKeys, object(
		may(protocol.MetaProgressToken, identifier),
		may(protocol.MetaClientInfo, implementation).since(july2026),
		may(protocol.MetaClientCapabilities, clientCapabilities).since(july2026),
		may(protocol.MetaLogLevel, logLevel).since(july2026),
	)))

	bare     = object(clientMeta)
	paged    = object(clientMeta, may("cursor", str))
	resource = object(clientMeta, must("uri", str))
	retried  = object(may("requestState", str).since(july2026), may("inputResponses", mapOf(anyObject)).since(july2026))
)

// clientMessages holds the params of what a client may send. A required field has required params.
var clientMessages = []field{
	must(protocol.MethodInitialize, object(
		clientMeta, must("protocolVersion", str), must("capabilities", clientCapabilities), must("clientInfo", implementation),
	)).until(november2025),
	may(protocol.MethodDiscover, bare).since(july2026),
	may(protocol.MethodPing, bare).until(november2025),
	may(protocol.MethodListTools, paged),
	may(protocol.MethodListPrompts, paged),
	may(protocol.MethodListResources, paged),
	may(protocol.MethodListResourceTemplates, paged),
	must(protocol.MethodCallTool, all(retried, object(clientMeta, asTask, must("name", str), may("arguments", anyObject)))),
	must(protocol.MethodGetPrompt, all(retried, object(clientMeta, must("name", str), may("arguments", mapOf(str))))),
	must(protocol.MethodReadResource, all(retried, resource)),
	must(protocol.MethodSubscribe, resource).until(november2025),
	must(protocol.MethodUnsubscribe, resource).until(november2025),
	must(protocol.MethodListen, object(clientMeta, must("notifications", anyObject))).since(july2026),
	must(protocol.MethodSetLogLevel, object(clientMeta, must("level", logLevel))).until(november2025),
	must(protocol.MethodComplete, object(
		clientMeta,
		must("ref", union("type", when("ref/prompt", object(must("name", str))), when("ref/resource", object(must("uri", str))))),
		must("argument", object(must("name", str), must("value", str))),
	)),
	may(protocol.NotifyInitialized, bare).until(november2025),
	may(protocol.NotifyRootsChanged, bare).until(november2025),
	must(protocol.NotifyCancelled, object(may("requestId", identifier), may("reason", str))),
	must(protocol.NotifyProgress, object(must(protocol.MetaProgressToken, identifier), must("progress", number))).until(november2025),
}

var clientResults = []field{
	when(protocol.MethodListRoots, object(must("roots", arrayOf(called("a root", must("uri", fileURI), may("name", str)))))),
	when(protocol.MethodCreateMessage, object(
		must("role", role), must("model", str), may("stopReason", str),
		must("content", samplingBlock).until(june2025),
		must("content", oneOrMany(samplingBlock)).since(november2025),
	)),
	when(protocol.MethodElicit, object(must("action", enum("accept", "decline", "cancel")), may("content", anyObject))).since(june2025),
}

var fileURI = limited("a URI that starts with file://", func(value any) bool {
	text, _ := value.(string)
	return strings.HasPrefix(text, "file://")
})
