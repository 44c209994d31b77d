@spec:basic/lifecycle#capability-negotiation @spec:2026-07-28/server/discover
Feature: Capabilities

  @rule:client-server-description @advice
  Scenario: The caller learns what the server says about itself
    Why: hosts show the name, and give the instructions to their model.
    Fix: keep the result of initialize or server/discover, and return it from Server.

    Given the server's instructions are "Be brief."
    And the server declares only {"tools": {}}
    When the client connects
    Then the result has {"serverInfo": {"name": "fakeserver"}, "instructions": "Be brief.", "capabilities": {"tools": {}, "prompts": null}}
    And the client is ready
    When the caller asks whether the server supports tools, and prompts
    Then the result has {"tools": true, "prompts": false}

  @rule:client-capability-negotiated @must @passive @since:2025-06-18 @until:2025-11-25 @spec:basic/lifecycle#operation
  Scenario: Only negotiated capabilities are used
    Why: a server need not answer what it has not offered, and some end the session over it.
    Fix: look at the capabilities in the result of initialize before each kind of request.

    Then each request is for a capability that the server has declared

  @rule:client-capability-missing @advice
  Scenario: What the server has not declared is not requested
    Why: the server's own refusal could be anything, and would not name the cause.
    Fix: check the capability first, and return ErrCapabilityMissing.

    Given the server declares only {"tools": {}}
    When the caller lists the prompts
    Then the call fails as "capability missing"
    And the client has not sent "prompts/list"

  @rule:client-declares-nothing-idle @advice
  Scenario: A client without handlers declares no capability
    Why: a server that believes a declaration waits for answers that never come.
    Fix: derive the capabilities from the handlers that are set.

    When the client connects
    Then the client's capabilities have no "$.sampling"
    And the client's capabilities have no "$.elicitation"
    And the client's capabilities have no "$.roots"

  @rule:client-declares-handlers @must @since:2025-11-25 @spec:client/sampling#capabilities @spec:2026-07-28/client/sampling#capabilities
  Scenario: Each handler is declared, down to its mode
    Why: a server asks only for what the client has declared.
    Fix: declare sampling, roots and each mode of elicitation that has a handler.

    Given the host has a model that says "Hello"
    And the host has the root "file:///project"
    And the user agrees to open each URL
    When the client connects
    Then the client has declared the capabilities {"sampling": {}, "roots": {}, "elicitation": {"url": {}}}
    And the client's capabilities have no "$.sampling.context"
    And the client's capabilities have no "$.sampling.tools"
    And the client's capabilities have no "$.elicitation.form"
