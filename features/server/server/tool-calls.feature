@spec:server/tools#calling-tools
Feature: Tool calls

  @rule:tool-callable @advice
  Scenario: A listed tool can be called
    Why: no sentence demands it, but the model is shown every listed tool, and wastes a turn on one that does not exist.
    Fix: register a handler for "tools/call" and for every name that you list.
    In short: is listed, but refused as unknown

    When the client calls each tool that it may call
    Then no reply is the error -32601, or says that its tool is unknown

  @rule:tool-result-shape @must @passive @spec:server/tools#tool-result
  Scenario: Tool results are well formed
    Why: clients validate the result, and the model gets a protocol error instead of your answer.
    Fix: send "content" as an array of the blocks that the revision has. Put JSON in a text block or in structuredContent.

    Then every result of "tools/call" has the shape that the revision defines

  @rule:content-fits-older-session @must @since:2025-03-26 @until:2025-11-25 @spec:server/tools#tool-result
  Scenario: An older session gets only the content that its revision has
    Why: a client refuses the whole result over a block that it does not know. Audio came in 2025-03-26, and resource_link in 2025-06-18.
    Fix: go by the negotiated version and send an older client text instead, or stop accepting that revision.
    In short: gives an older session content that its revision lacks

    Then each tool or prompt with content that an older revision lacks gives that revision's shape in a session of it

  @rule:tool-output-matches-schema @must @passive @since:2025-06-18 @spec:server/tools#output-schema
  Scenario: A tool keeps to its outputSchema
    Why: the TypeScript SDK's client validates structuredContent, and fails the call when it is missing or does not match.
    Fix: return structuredContent that matches the schema on every success, or correct the schema.
    In short: breaks its outputSchema

    Then every success of a tool with an outputSchema has structuredContent that matches it

  @rule:tool-structured-as-text @should @passive @since:2025-06-18 @spec:server/tools#structured-content
  Scenario: Structured content also comes as text
    Why: many hosts show the model only "content". For those that show only structuredContent, see tool-structured-complete.
    Fix: add a text block that holds structuredContent as JSON.
    In short: has its structuredContent in no text block

    Then every success with structuredContent has a text block with the same JSON, or with its only member

  @rule:tool-arguments-optional @must
  Scenario: A tool that requires nothing can be called without "arguments"
    Why: the member is optional, and clients leave it out when the model passes nothing.
    Fix: treat missing arguments as {}.

    When the client calls each tool that it may call
    And the client sends each request again that succeeded with the arguments {}, without the param "arguments"
    Then each reply is a success

  @rule:tool-input-validated @must @spec:server/tools#security-considerations
  Scenario: A tool refuses arguments that break its inputSchema
    Why: models do send such arguments. Only an error lets them correct the call.
    Fix: validate arguments against inputSchema before you run the tool.
    Fix in mcp-go: pass server.WithInputSchemaValidation() to NewMCPServer.
    In short: accepts arguments that break its inputSchema

    When the client calls each tool that it may call, without a required argument or with one of the wrong type
    Then no reply is a success

  @rule:tool-input-error-visible @advice @since:2025-11-25 @spec:server/tools#error-handling
  Scenario: Invalid arguments are reported in the result
    Why: hosts need not show a protocol error to the model, which then cannot correct its call.
    Fix: return a result with "isError": true and a text that says what is wrong.

    When the client calls each tool that it may call, without a required argument or with one of the wrong type
    Then each reply is a tool error, or is a result, or is the error -32601, -32020, -32021 or -32042

  @rule:tool-unknown-refused @must @spec:server/tools#security-considerations
  Scenario Outline: A call of no tool does not succeed
    Why: the model takes a success for a deed done.
    Fix: answer -32602 when the name is missing or not one of your tools.
    In short: answers a call of no tool with a success

    Given the server declares "tools"
    When the client sends "tools/call" with the <params>
    Then the reply is not a success

    Examples:
      | case         | params                                                   |
      | unknown-name | params {"name": "mcp-conform-unknown", "arguments": {}}  |
      | no-name      | invalid params {"arguments": {}}                         |

  @rule:tool-unknown-protocol-error @advice @spec:server/tools#error-handling
  Scenario: An unknown tool gets error -32602
    Why: the specification lists this as a protocol error, without a MUST. An isError result
    reaches the model as if the tool had run, and the host cannot tell that its list is stale.
    Fix: answer with a JSON-RPC error whose code is -32602.
    No option in typescript-1, python, python-fastmcp.
    In short: does not answer an unknown tool with error -32602

    Given the server declares "tools"
    When the client sends "tools/call" with the params {"name": "mcp-conform-unknown", "arguments": {}}
    Then the reply is the error -32602, unless it is a success
