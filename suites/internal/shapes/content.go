package shapes

import "github.com/mcpconform/mcp-conform/internal/flaw"

var (
	role  = enum("user", "assistant")
	title = may("title", str).since(june2025)

	icons = may("icons", arrayOf(named("Icon", called("an icon",
		must("src", uri),
		may("mimeType", str),
		may("sizes", stringArray),
		may("theme", enum("light", "dark")),
	)))).since(november2025)

	annotations = may("annotations", named("Annotations", object(
		may("audience", arrayOf(role)),
		may("priority", fraction),
		may("lastModified", dateTime).since(june2025),
	)))
)

// Content blocks.
var (
	textBlock  = when("text", called("text content", must("text", str), annotations, meta))
	imageBlock = when("image", media("an image"))
	audioBlock = when("audio", media("audio")).since(march2025)

	contentBlock = named("Content block", union("type", textBlock, imageBlock, audioBlock,
		when("resource_link", called("a resource link", resourceFields...)).since(june2025),
		when("resource", called("an embedded resource", must("resource", resourceContents), annotations, meta)),
	))

	// toolOutput is what a tool's result has in common with its retelling to a model.
	toolOutput = object(
		must("content", arrayOf(contentBlock)),
		may("structuredContent", anyObject).since(june2025).until(november2025), // any value after that
		may("isError", boolean),
	)
)

func media(noun string) shape {
	return called(noun, must("data", base64Text), must("mimeType", mediaType), annotations, meta)
}

var resourceContents = named("Resource contents", all(
	object(must("uri", uri), may("mimeType", str), meta),
	typed("an object", form{members: describeTextOrBlob}, textOrBlob),
))

// textOrBlob needs only one of the two to be right: the other is then an unknown member.
func textOrBlob(w *walker, members map[string]any) {
	text, hasText := members["text"]
	blob, hasBlob := members["blob"]
	switch {
	case is[string](text):
	case hasBlob:
		w.member("blob", base64Text, blob)
	case hasText:
		w.member("text", str, text)
	default:
		w.report(Structure, flaw.Missing.At(".text"), "text or blob", "has neither text nor blob")
	}
}

func describeTextOrBlob(d describer) {
	d.where("blob", "is absent").member(must("text", str))
	d.where("text", "is absent").member(must("blob", base64Text))
}
