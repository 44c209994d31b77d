@since:2025-06-18 @spec:client/elicitation#response-actions
Feature: Elicitation

  @rule:client-form-defaults @should @since:2025-11-25 @spec:client/elicitation#requested-schema
  Scenario: A form is answered, with defaults for what the user leaves out
    Why: the server expects a value for each field that has a default.
    Fix: show the defaults, and fill them into an accepted form.

    Given the user answers each form with {"action": "accept", "content": {"city": "Oslo"}}
    And on "tools/call" the server asks for "elicitation/create" with {"message": "Where to?", "requestedSchema": {"type": "object", "properties": {"city": {"type": "string", "default": "Rome"}, "nights": {"type": "integer", "default": 2}}}}
    When the caller calls the tool "motto"
    Then the user was given {"message": "Where to?", "defaults": {"city": "Rome", "nights": 2}}
    And the client has answered the server with {"action": "accept", "content": {"city": "Oslo", "nights": 2}}

  @rule:client-form-declined @advice
  Scenario Outline: What was typed into a form that is not accepted stays with the host
    Why: the user has chosen not to share it.
    Fix: send the action alone.

    Given the user answers each form with {"action": "<action>", "content": {"city": "Oslo"}}
    And on "tools/call" the server asks for "elicitation/create" with {"message": "Where to?", "requestedSchema": {"type": "object", "properties": {"city": {"type": "string"}}}}
    When the caller calls the tool "motto"
    Then the client has answered the server with {"action": "<action>"}
    And the client's answer has no "$.content"

    Examples:
      | action  |
      | decline |
      | cancel  |

  @rule:client-url-not-fetched @must @since:2025-11-25 @spec:client/elicitation#safe-url-handling
  Scenario: A URL is shown to the user in full, and not fetched
    Why: a visit can have effects, so it needs the user's consent.
    Fix: hand the URL to Elicitation.URL, and send only the action.

    Given the user agrees to open each URL
    And on "tools/call" the server asks for "elicitation/create" with {"mode": "url", "message": "Pay here", "url": "https://shop.invalid/pay?order=7"}
    When the caller calls the tool "motto"
    Then the user was given {"message": "Pay here", "url": "https://shop.invalid/pay?order=7"}
    And the client has answered the server with {"action": "accept"}
    And the client's answer has no "$.content"
    And the client has sent "shop.invalid" nowhere

  @rule:client-url-scheme @advice @since:2025-11-25 @spec:client/elicitation#safe-url-handling
  Scenario Outline: A URL that is not http or https reaches no user
    Why: the system's opener runs other schemes as programs.
    Fix: refuse the request as invalid.

    Given the user agrees to open each URL
    And on "tools/call" the server asks for "elicitation/create" with {"mode": "url", "message": "Look", "url": "file:///notes.txt"}
    When the caller calls the tool "motto"
    Then <outcome>
    And the user was given nothing

    @until:2025-11-25
    Examples:
      | outcome                                                            |
      | the client has answered the server with the error {"code": -32602} |

    @since:2026-07-28
    Examples:
      | outcome                       |
      | the call fails as "malformed" |
