@extension:io.modelcontextprotocol/ui
Feature: Apps extension: tools

  @rule:ext-apps-tool-meta @must @spec:apps#resource-discovery
  Scenario: A tool's _meta.ui is well formed
    Why: a host that cannot read it shows no view, or offers the model a tool that was meant for the view alone.
    Fix: give resourceUri as a string, and visibility as an array of "model" and "app".

    Then every "$._meta.ui" in a tool of an app fits the schema:
      """
      {
        "type": "object",
        "properties": {"resourceUri": {"type": "string"}, "visibility": {"type": "array", "items": {"enum": ["model", "app"]}}}
      }
      """

  @rule:ext-apps-link-nested @advice @spec:apps#resource-discovery
  Scenario: The link to a view is in _meta.ui
    Why: the flat key "ui/resourceUri" is deprecated. Hosts differ in which of the two they read.
    Fix: set _meta.ui.resourceUri. If you keep the flat key for older hosts, give it the same URI.
    In short: links to its view by the deprecated "ui/resourceUri", and not alike in _meta.ui

    Then every tool of an app has any flat link in _meta.ui too

  @rule:ext-apps-tool-visible @advice @spec:apps#visibility
  Scenario: Somebody may call each tool
    Why: an empty visibility is legal, but hosts then keep the tool from the model and from the view.
    Fix: name "model", "app" or both, or leave visibility out.
    In short: is visible to nobody

    Then no tool of an app has "$._meta.ui.visibility" that is []

  @rule:ext-apps-negotiated @advice @spec:apps#server-behavior
  Scenario: Views are offered to the hosts that ask for them
    Why: a server SHOULD check the client's capabilities first. Whether it has does not show from outside, so this is advice.
    A host without the extension ignores the link, but also the visibility: its model is offered the tools that are for the view alone.
    Fix: add _meta.ui, and the tools for the view alone, only if the client declares io.modelcontextprotocol/ui with your view's type in mimeTypes.
    In short: is listed with its _meta.ui to a host that has no views

    Then every tool of an app is offered so only to a host with views

  @rule:ext-apps-content-meaningful @must @spec:apps#server-behavior
  Scenario: A tool with a view says its result in content too
    Why: the model sees only the content, and a host need not show the view, least of all for an error.
    Fix: return a text block that sums the result up, beside the structuredContent for the view.
    In short: returns no content, which leaves the model with nothing

    Then every result for a view has content that says something

  @rule:ext-apps-fallback @should @spec:apps#server-behavior
  Scenario: A tool with a view works without it
    Why: many hosts show no views, and their users lose the tool.
    Fix: offer such hosts the same tool without _meta.ui, and answer them in text.
    In short: does not work in a host without views

    Then every tool of an app works for a host without views
