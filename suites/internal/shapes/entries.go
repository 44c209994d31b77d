package shapes

// What a server lists.
var (
	description = may("description", str)

	tool = named("Tool", object(
		must("name", str), title, description, icons, meta,
		must("inputSchema", objectSchema),
		may("outputSchema", objectSchema).since(june2025).until(november2025),
		may("outputSchema", object(dialect)).since(july2026),
		may("annotations", object(
			may("title", str),
			may("readOnlyHint", boolean),
			may("destructiveHint", boolean),
			may("idempotentHint", boolean),
			may("openWorldHint", boolean),
		)).since(march2025),
		may("execution", object(may("taskSupport", enum("forbidden", "optional", "required")))).onlyNovember2025(),
	))

	dialect      = may("$schema", str).since(november2025)
	objectSchema = object(
		dialect,
		must("type", enum("object")),
		may("properties", mapOf(anyObject)).until(november2025),
		may("required", stringArray).until(november2025),
	)

	prompt = named("Prompt", object(
		must("name", str), title, description, icons, meta,
		may("arguments", arrayOf(called("an argument", must("name", str), title, description, may("required", boolean)))),
	))

	resourceFields = []field{
		must("uri", uri), must("name", str), title, description, icons, annotations, meta,
		may("mimeType", str),
		may("size", integer),
	}

	resourceTemplate = named("Resource template", object(
		must("uriTemplate", uriTemplate), must("name", str), title, description, icons, annotations, meta,
		may("mimeType", str),
	))

	task = named("Task", object(
		must("taskId", str),
		must("status", enum("working", "input_required", "completed", "failed", "cancelled")),
		may("statusMessage", str),
		must("createdAt", timestamp),
		must("lastUpdatedAt", timestamp),
		must("ttl", scalar("an integer or null", func(v any) bool { return v == nil || isInteger(v) })),
		may("pollInterval", integer),
	))
)
