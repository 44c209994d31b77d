package shapes

import "github.com/mcpconform/mcp-conform/protocol"

// requests holds the params of what a server may ask of a client. A required field has required params.
var requests = []field{
	may(protocol.MethodPing, object(requestMeta)).until(november2025),
	listRoots.until(november2025),
	createMessage.until(november2025),
	elicit.since(june2025).until(november2025),
	must("tasks/get", taskReference).onlyNovember2025(),
	must("tasks/result", taskReference).onlyNovember2025(),
	must("tasks/cancel", taskReference).onlyNovember2025(),
	may("tasks/list", object(requestMeta, may("cursor", str))).onlyNovember2025(),
}

// inputRequest is how a server asks from 2026-07-28: inside a result.
var inputRequest = named("Input request", union("method", embedded(listRoots), embedded(createMessage), embedded(elicit)))

func embedded(request field) field {
	params := request
	params.name = "params"
	return when(request.name, object(params))
}

var (
	taskReference = object(must("taskId", str))
	asTask        = may("task", object(may("ttl", integer))).onlyNovember2025()

	listRoots = may(protocol.MethodListRoots, object(requestMeta))
)

// Sampling.
var (
	createMessage = must(protocol.MethodCreateMessage, named("Sampling params", object(
		requestMeta.until(november2025), asTask,
		must("messages", arrayOf(called("a message",
			must("role", role),
			must("content", samplingBlock).until(june2025),
			must("content", oneOrMany(samplingBlock)).since(november2025),
			meta.since(november2025),
		))),
		must("maxTokens", integer),
		may("systemPrompt", str),
		may("includeContext", enum("none", "thisServer", "allServers")),
		may("temperature", number),
		may("stopSequences", stringArray),
		may("metadata", anyObject),
		may("modelPreferences", object(
			may("hints", arrayOf(object(may("name", str)))),
			may("costPriority", fraction),
			may("speedPriority", fraction),
			may("intelligencePriority", fraction),
		)),
		may("tools", arrayOf(tool)).since(november2025),
		may("toolChoice", object(may("mode", enum("auto", "required", "none")))).since(november2025),
	)))

	samplingBlock = named("Sampling block", union("type", textBlock, imageBlock, audioBlock,
		when("tool_use", called("a tool use", must("id", str), must("name", str), must("input", anyObject), meta)).since(november2025),
		when("tool_result", all(called("a tool result", must("toolUseId", str), meta), toolOutput)).since(november2025),
	))
)

// Elicitation.
var (
	elicit = must(protocol.MethodElicit, named("Elicitation params", switched("mode", when("url", urlElicitation).since(november2025), formElicitation)))

	urlElicitation = object(
		requestMeta.until(november2025), asTask,
		must("mode", enum("url")),
		must("message", str),
		must("url", uri),
		must("elicitationId", str).onlyNovember2025(),
	)

	formElicitation = object(
		requestMeta.until(november2025), asTask,
		may("mode", enum("form", "url")).since(november2025), // "url" is here for the wording alone
		must("message", str),
		must("requestedSchema", object(
			dialect,
			must("type", enum("object")),
			must("properties", mapOf(formField)),
			may("required", stringArray),
		)),
	)

	formField = named("Form field", all(object(title, description), union("type",
		when("string", all(object(may("default", str).since(november2025)), stringField)),
		when("number", numberField),
		when("integer", numberField),
		when("boolean", object(may("default", boolean))),
		when("array", multiSelectField).since(november2025),
	)))

	stringField = either(when("enum", stringArray),
		either(when("oneOf", titledOptions).since(november2025),
			object(
				may("format", enum("email", "uri", "date", "date-time")),
				may("minLength", integer),
				may("maxLength", integer),
			)))

	numberField = object(may("minimum", number), may("maximum", number), may("default", number).since(november2025))

	multiSelectField = object(
		must("items", either(when("anyOf", titledOptions),
			object(must("type", enum("string")), must("enum", stringArray)))),
		may("minItems", integer),
		may("maxItems", integer),
		may("default", stringArray),
	)

	titledOptions = arrayOf(named("Titled option", called("an option", must("const", str), must("title", str))))
)
