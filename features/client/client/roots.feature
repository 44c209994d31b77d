Feature: Roots

  @rule:client-roots-listed @advice @spec:client/roots#listing-roots
  Scenario: The server is told the host's roots
    Why: they tell it where to work.
    Fix: answer roots/list from Options.Roots, in either era.

    Given the host has the root "file:///project"
    And on "tools/call" the server asks for "roots/list"
    When the caller calls the tool "motto"
    Then the client has answered the server with {"roots": [{"uri": "file:///project"}]}

  @rule:client-roots-changed @must @until:2025-11-25 @spec:client/roots#root-list-changes
  Scenario: A legacy server hears that the roots have changed
    Why: it keeps the roots until it is told otherwise.
    Fix: declare roots.listChanged, and send the notification from NotifyRootsChanged.

    Given the host has the root "file:///project"
    When the caller announces that its roots have changed
    Then the client has declared the capabilities {"roots": {"listChanged": true}}
    And the client has sent "notifications/roots/list_changed" once

  @rule:client-roots-unsupported @should @driven @until:2025-11-25 @spec:client/roots#error-handling
  Scenario: A client without roots says so
    Why: a server that asks anyway would wait for ever.
    Fix: answer a request that has no handler with -32601.

    Given the client reads event streams
    And the client does not declare "roots"
    And on the first "tools/call" the server asks, whatever the client declared, for "roots/list"
    When the client goes through its routine
    And the server has asked
    Then the client has answered the server with the error {"code": -32601}
