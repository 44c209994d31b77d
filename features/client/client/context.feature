@spec:client/sampling#creating-messages @spec:2026-07-28/client/sampling#context-inclusion
Feature: Context in sampling

  Background:
    Given the host calls this server "files", and knows "a draft" from it
    And the host calls a second server "mail", and knows "a letter" from it
    And the host has a model that says "Noted"
    And the host approves each response

  @rule:client-context-scope @advice
  Scenario Outline: The approver and the model get the context that was asked for, and no more
    Why: one server must not draw on another's data, unless it asks for that and the host sees it.
    Fix: gather context by the names in the Host, ahead of the approval.

    Given the host approves each request
    And on "tools/call" the server asks for "sampling/createMessage" with {"messages": [], "maxTokens": 20, "includeContext": "<asked>"}
    When the caller calls the tool "motto"
    Then the request approver was given {"server": "files", "context": <context>}
    And the model was given {"context": <context>}

    Examples:
      | asked      | context                              |
      | none       | []                                   |
      | thisServer | ["files: a draft"]                   |
      | allServers | ["files: a draft", "mail: a letter"] |

  @rule:client-context-narrowed @advice
  Scenario: The approver can narrow the context
    Why: a user may want the answer without sharing everything for it.
    Fix: apply IncludeContext again after the approval.

    Given the host edits each request to have {"includeContext": "thisServer"}
    And on "tools/call" the server asks for "sampling/createMessage" with {"messages": [], "maxTokens": 20, "includeContext": "allServers"}
    When the caller calls the tool "motto"
    Then the model was given {"context": ["files: a draft"]}

  @rule:client-context-declared @advice @since:2025-11-25 @spec:client/sampling#capabilities
  Scenario: A host that provides context declares it
    Why: servers ask for context only where sampling.context is declared.
    Fix: declare it when Sampling.Context is set.

    When the client connects
    Then the client has declared the capabilities {"sampling": {"context": {}}}
