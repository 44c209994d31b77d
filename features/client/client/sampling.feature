@spec:client/sampling#user-interaction-model
Feature: Sampling, with double approval
  A legacy server asks in a request of its own, and a modern one in an input_required result.

  Background:
    Given the host has a model that says "Lisbon"

  @rule:client-sampling-approved @should
  Scenario: The host sees the request before the model, and the response before the server
    Why: the server spends the user's money, and reads what the user's model says.
    Fix: run ApproveRequest, CreateMessage and ApproveResponse, in that order.

    Given the host approves each request
    And the host approves each response
    And on "tools/call" the server asks for "sampling/createMessage" with {"messages": [{"role": "user", "content": {"type": "text", "text": "Name a city"}}], "maxTokens": 20}
    When the caller calls the tool "motto"
    Then the request approver was given {"messages": [{"content": {"text": "Name a city"}}]}
    And the response approver was given {"content": {"text": "Lisbon"}}
    And the client has answered the server with {"role": "assistant", "model": "scripted", "content": {"type": "text", "text": "Lisbon"}}

  @rule:client-sampling-parameters @advice @spec:client/sampling#creating-messages
  Scenario: Every parameter reaches the model
    Why: the host picks and steers its model by them.
    Fix: decode them all, and tell a zero from an absent value.

    Given the host approves each request
    And the host approves each response
    And on "tools/call" the server asks for "sampling/createMessage" with {"messages": [], "maxTokens": 20, "systemPrompt": "Be brief", "temperature": 0, "stopSequences": ["END"], "modelPreferences": {"hints": [{"name": "small"}], "costPriority": 1, "speedPriority": 0.5, "intelligencePriority": 0}}
    When the caller calls the tool "motto"
    Then the model was given {"maxTokens": 20, "systemPrompt": "Be brief", "temperature": 0, "stopSequences": ["END"]}
    And the model was given {"modelPreferences": {"hints": [{"name": "small"}], "costPriority": 1, "speedPriority": 0.5, "intelligencePriority": 0}}

  @rule:client-sampling-edited @should
  Scenario: The host's edits are what the model and the server get
    Why: a user who takes something out relies on its being gone.
    Fix: pass on what each approver leaves.

    Given the host edits each request to have {"maxTokens": 5}
    And the host edits each response to say "Somewhere"
    And on "tools/call" the server asks for "sampling/createMessage" with {"messages": [{"role": "user", "content": {"type": "text", "text": "Name a city"}}], "maxTokens": 20}
    When the caller calls the tool "motto"
    Then the model was given {"maxTokens": 5}
    And the client has answered the server with {"content": {"text": "Somewhere"}}
    And the client has sent "Lisbon" nowhere

  @rule:client-sampling-request-refused @should
  Scenario Outline: A refused request never reaches the model, and the reason stays with the host
    Why: a refusal has to cost nothing and tell nothing.
    Fix: send a legacy server error -1; in 2026-07-28 do not retry, and return a *RefusalError.

    Given the host refuses each request, because "over budget"
    And the host approves each response
    And on "tools/call" the server asks for "sampling/createMessage" with {"messages": [{"role": "user", "content": {"type": "text", "text": "Name a city"}}], "maxTokens": 20}
    When the caller calls the tool "motto"
    Then <outcome>
    And the model was given nothing
    And the client has sent "over budget" nowhere
    And the client has sent "tools/call" once

    @until:2025-11-25
    Examples:
      | outcome                                                        |
      | the client has answered the server with the error {"code": -1} |

    @since:2026-07-28
    Examples:
      | outcome                              |
      | the call fails as "sampling refused" |

  @rule:client-sampling-response-refused @should
  Scenario Outline: A refused response never reaches the server
    Why: the model may have said something that the server must not learn.
    Fix: refuse exactly as for a request, with nothing of the response or the reason.

    Given the host approves each request
    And the host refuses each response, because "my home town"
    And on "tools/call" the server asks for "sampling/createMessage" with {"messages": [{"role": "user", "content": {"type": "text", "text": "Name a city"}}], "maxTokens": 20}
    When the caller calls the tool "motto"
    Then <outcome>
    And the client has sent "Lisbon" nowhere
    And the client has sent "my home town" nowhere
    And the client has sent "tools/call" once

    @until:2025-11-25
    Examples:
      | outcome                                                        |
      | the client has answered the server with the error {"code": -1} |

    @since:2026-07-28
    Examples:
      | outcome                              |
      | the call fails as "sampling refused" |

  @rule:client-sampling-needs-both-approvers @advice
  Scenario Outline: A missing approver refuses
    Why: a host that forgets one must not approve everything by accident.
    Fix: refuse unless both approvers are set.

    Given the host approves each <step>
    And on "tools/call" the server asks for "sampling/createMessage" with {"messages": [{"role": "user", "content": {"type": "text", "text": "Name a city"}}], "maxTokens": 20}
    When the caller calls the tool "motto"
    Then <outcome>
    And the model was given nothing

    @until:2025-11-25
    Examples:
      | step     | outcome                                                        |
      | request  | the client has answered the server with the error {"code": -1} |
      | response | the client has answered the server with the error {"code": -1} |

    @since:2026-07-28
    Examples:
      | step     | outcome                              |
      | request  | the call fails as "sampling refused" |
      | response | the call fails as "sampling refused" |

  @rule:client-sampling-priority-range @advice @spec:client/sampling#capability-priorities
  Scenario Outline: A priority outside 0..1 reaches nobody
    Why: a host weighs models by these numbers, and relies on their range.
    Fix: check the request ahead of its approval.

    Given the host approves each request
    And the host approves each response
    And on "tools/call" the server asks for "sampling/createMessage" with {"messages": [], "maxTokens": 20, "modelPreferences": {"costPriority": 1.5}}
    When the caller calls the tool "motto"
    Then <outcome>
    And the request approver was given nothing

    @until:2025-11-25
    Examples:
      | outcome                                                            |
      | the client has answered the server with the error {"code": -32602} |

    @since:2026-07-28
    Examples:
      | outcome                       |
      | the call fails as "malformed" |

  @rule:client-sampling-tools @must @since:2025-11-25 @spec:client/sampling#tools-in-sampling
  Scenario: A model that can use tools is declared, and given them
    Why: a server offers tools only to a client that declares sampling.tools.
    Fix: declare it when Sampling.Tools is set, and pass on tools and toolChoice.

    Given the model can use tools
    And the host approves each request
    And the host approves each response
    And on "tools/call" the server asks for "sampling/createMessage" with {"messages": [], "maxTokens": 20, "tools": [{"name": "atlas", "inputSchema": {"type": "object"}}], "toolChoice": {"mode": "auto"}}
    When the caller calls the tool "motto"
    Then the client has declared the capabilities {"sampling": {"tools": {}}}
    And the model was given {"tools": [{"name": "atlas"}], "toolChoice": {"mode": "auto"}}
