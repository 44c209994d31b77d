@http @since:2026-07-28 @spec:basic/transports/streamable-http#standard-request-headers
Feature: Headers that mirror the body

  @rule:client-standard-headers @must @passive
  Scenario: The revision, the method and the name are repeated in headers
    Why: gateways route by them, and the server refuses a request without them.
    Fix: derive MCP-Protocol-Version, Mcp-Method and Mcp-Name from the body of each POST.

    Then each request repeats its revision, its method and its name in headers

  @rule:client-name-header-base64 @must @driven
  Scenario: A name that is not plain ASCII is wrapped in base64
    Why: a header cannot carry it as it is.
    Fix: send =?base64?…?= around its UTF-8 bytes.

    Given on "tools/list" the server answers {"tools": [{"name": "größe", "inputSchema": {"type": "object"}}]}
    When the client goes through its routine
    Then the client has called "größe"

  @rule:client-param-headers @must @passive @spec:basic/transports/streamable-http#custom-headers-from-tool-parameters
  Scenario: Arguments marked x-mcp-header are repeated in headers
    Why: the server refuses a call whose headers and arguments differ.
    Fix: note the marks when tools are listed, and send Mcp-Param-NAME for each argument that is present.

    Then each call repeats the arguments that are marked x-mcp-header, and no others

  @rule:client-param-headers-of-caller @advice @spec:basic/transports/streamable-http#custom-headers-from-tool-parameters
  Scenario: The caller need not know of the marks
    Why: they are a matter of the transport.
    Fix: derive the headers from the listed schema and the caller's arguments.

    Given the server offers the tool "route" with the input schema {"type": "object", "properties": {"shard": {"type": "integer", "x-mcp-header": "Shard"}, "zone": {"type": "string", "x-mcp-header": "Zone"}}}
    When the caller lists the tools
    And the caller calls the tool "route" with {"shard": 7}
    Then the first "tools/call" has the header "Mcp-Param-Shard: 7"
    And the first "tools/call" has no header "Mcp-Param-Zone"

  @rule:client-header-mismatch-relists @should @spec:basic/transports/streamable-http#client-behavior
  Scenario: After -32020 the client reads the tool's schema and calls again
    Why: it cannot know the marks of a tool that it has not listed, or that has changed.
    Fix: list the tools, and repeat the call once.

    Given the server offers the tool "route" with the input schema {"type": "object", "properties": {"zone": {"type": "string", "x-mcp-header": "Zone"}}}
    When the caller calls the tool "route" with {"zone": "west"}
    Then the call succeeds
    And the client has sent exactly: server/discover, tools/call, tools/list, tools/call
    And the last "tools/call" has the header "Mcp-Param-Zone: west"

  @rule:client-invalid-header-mark @must @driven @spec:basic/transports/streamable-http#schema-extension
  Scenario: A tool with an invalid x-mcp-header is left out
    Why: no valid request could call it, and the other tools should stay usable.
    Fix: check each mark when tools are listed, and drop only the tool that has a bad one.

    Given on "tools/list" the server answers {"tools": [{"name": "good", "inputSchema": {"type": "object", "properties": {"a": {"type": "string", "x-mcp-header": "Zone"}}}}, {"name": "spaced", "inputSchema": {"type": "object", "properties": {"a": {"type": "string", "x-mcp-header": "Two Words"}}}}]}
    When the client goes through its routine
    Then the client has called "good"
    And the client has not called "spaced"

  @rule:client-invalid-header-mark-warned @should @spec:basic/transports/streamable-http#schema-extension
  Scenario: The host hears of a tool that is left out
    Why: it would otherwise seem not to exist.
    Fix: tell Options.OnWarning.

    Given the host listens for warnings
    And on "tools/list" the server answers {"tools": [{"name": "good", "inputSchema": {"type": "object"}}, {"name": "spaced", "inputSchema": {"type": "object", "properties": {"a": {"type": "string", "x-mcp-header": "Two Words"}}}}]}
    When the caller lists the tools
    Then the result lists: good
    And the host has been warned about "spaced"
