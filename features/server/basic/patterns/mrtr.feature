@since:2026-07-28 @spec:basic/patterns/mrtr#server-requirements-basic-workflow
Feature: Input-required results

  @rule:input-required-methods @must @passive @spec:basic/patterns/mrtr#supported-requests
  Scenario: Only three methods ask for input
    Why: clients retry tools/call, resources/read and prompts/get with input, and nothing else.
    Fix: answer every other method with a complete result or an error.

    Then every result that asks for input answers "tools/call", "resources/read" or "prompts/get"

  @rule:input-required-shape @must @passive
  Scenario: A request for input is well formed
    Why: with neither requests nor state, the retry is the same request again, without end.
    Fix: send inputRequests, requestState or both. Each input request is elicitation/create, sampling/createMessage or roots/list,
    under a key of its own.

    Then every result that asks for input has the shape that the revision defines
    And every result that asks for input has "$.result.inputRequests", or has "$.result.requestState"
    And every result that asks for input has each key of its inputRequests once

  @rule:input-required-capability @must @passive
  Scenario: The server asks only for input that the client can give
    Why: the client has no handler for anything else, and has to fail the call.
    Fix: read clientCapabilities from each request's _meta. If one that you need is missing, answer -32021.

    Then every result that asks for input goes to a client that declares "roots", or has no "$.result.inputRequests.*.method" that is "roots/list"
    And every result that asks for input goes to a client that declares "sampling", or has no "$.result.inputRequests.*.method" that is "sampling/createMessage"
    And every result that asks for input goes to a client that declares "sampling.tools", or has no "$.result.inputRequests.*.params['tools','toolChoice']"
    And every result that asks for input goes to a client that declares "elicitation", or has no "$.result.inputRequests.*.method" that is "elicitation/create"
    And every result that asks for input goes to a client that declares "elicitation.url", or has no "$.result.inputRequests.*.params.mode" that is "url"
    # A client that names no mode takes forms.
    And every result that asks for input goes to a client that declares "elicitation.form", or has no "$.result.inputRequests[?@.method == 'elicitation/create' && @.params.mode != 'url']", or answers a request that has no "$.params._meta['io.modelcontextprotocol/clientCapabilities'].elicitation.url"

  @rule:missing-capability-400 @must @passive @http @spec:basic/index#_meta
  Scenario: A missing client capability is refused with status 400
    Why: gateways go by the status, and do not read the body.
    Fix: send error -32021 with HTTP status 400.

    Then every error -32021 that is the first message of its reply comes with the HTTP status 400

  @rule:input-missing-asked-again @should @spec:basic/patterns/mrtr#error-handling
  Scenario: Input that did not come is asked for again
    Why: an error ends the call, while a second request lets the user answer.
    Fix: when a needed key is missing from inputResponses, return "input_required" again.

    Given a tool that the client may call asks for input
    And the reply has "$.result.inputRequests.*", or else skip with "the tool asks for a retry only"
    When the client sends the call again with the param "inputResponses" set to {}
    Then the reply is a result

  @rule:request-state-verified @advice
  Scenario: A requestState that was altered is refused
    Why: this is a MUST when the state affects what the server does, which cannot be seen from outside. Any client can rewrite it.
    Fix: sign or encrypt requestState, and answer -32602 when it does not verify.

    Given a tool that the client may call asks for input
    And the reply has "$.result.requestState", or else skip with "the tool sends no requestState"
    When the client sends the call again with the param "requestState" set to "altered by mcp-conform"
    Then the reply is not a success

  @rule:input-extra-ignored @should @spec:basic/patterns/mrtr#error-handling
  Scenario: Input that was not asked for is ignored
    Why: a client may send the answers of an earlier round along.
    Fix: look up the keys that you asked for, and leave the others alone.

    Given a tool that the client may call asks for input
    And the client sends the call again
    And the reply is a result, or else skip with "the tool refuses the input that the run can give"
    And a tool that the client may call asks for input
    When the client sends the call again with the param "inputResponses/not-asked-for" set to {"action": "decline"}
    Then the reply is a result
