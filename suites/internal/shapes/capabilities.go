package shapes

var (
	implementation = named("Implementation", object(
		must("name", str), must("version", str), title, icons,
		description.since(november2025),
		may("websiteUrl", uri).since(november2025),
	))

	listChanged  = may("listChanged", boolean)
	experimental = may("experimental", mapOf(anyObject))

	serverCapabilities = named("Server capabilities", object(
		experimental, extensions,
		may("logging", anyObject),
		may("completions", anyObject).since(march2025),
		may("prompts", object(listChanged)),
		may("resources", object(listChanged, may("subscribe", boolean))),
		may("tools", object(listChanged)),
		may("tasks", object(
			may("list", anyObject),
			may("cancel", anyObject),
			may("requests", object(may("tools", object(may("call", anyObject))))),
		)).onlyNovember2025(),
	))

	// A server sends these only from 2026-07-28, to say which it misses.
	clientCapabilities = object(
		experimental, extensions,
		may("roots", anyObject),
		may("sampling", object(may("context", anyObject), may("tools", anyObject))),
		may("elicitation", object(may("form", anyObject), may("url", anyObject))),
	)
)
