@until:2025-11-25 @spec:basic/lifecycle#initialization
Feature: The handshake

  @rule:client-handshake @must
  Scenario: The client introduces itself, and confirms before its first call
    Why: a server may refuse everything until the handshake is complete.
    Fix: send initialize with a version and clientInfo, await the result, then send notifications/initialized.

    When the caller pings
    Then the call succeeds
    And the last "initialize" has the params {"protocolVersion": "2025-11-25", "clientInfo": {"name": "scenario-host", "version": "1.0"}}
    And the client has sent "notifications/initialized" once
    And the client speaks this revision

  @rule:client-handshake-order @must @http @stdio
  Scenario: Nothing comes between the steps of the handshake
    Why: a request that overtakes notifications/initialized reaches a server that is not yet serving.
    Fix: return from Initialize only when the notification has been delivered.

    Given the client is pinned to 2025-11-25
    And the server speaks 2025-11-25
    When the caller pings
    Then the client has sent exactly: initialize, notifications/initialized, ping

  @rule:client-older-revision @should @spec:basic/lifecycle#version-negotiation
  Scenario: The client follows a server to an older revision
    Why: many servers in use never moved past their first revision.
    Fix: take the revision from the result of initialize, if it is one that the client speaks.

    Given the server speaks 2025-03-26
    When the client connects
    Then the client speaks 2025-03-26

  @rule:client-unknown-revision @should @spec:basic/lifecycle#version-negotiation
  Scenario: The client gives up on a revision that it does not know
    Why: it would misread whatever that revision has changed.
    Fix: close the connection, and return ErrUnsupportedRevision.

    Given on "initialize" the server answers {"protocolVersion": "2019-01-01", "capabilities": {}, "serverInfo": {"name": "old", "version": "1"}}
    When the client connects
    Then the call fails as "unsupported revision"
    And the client has not sent "notifications/initialized"

  @rule:client-not-ready @should @stdio
  Scenario: A call before the handshake is not sent
    Why: the server has not said yet what it speaks or offers.
    Fix: return ErrNotReady until Initialize has finished.

    Given the client has been created, but not initialized
    When the caller lists the tools
    Then the call fails as "not ready"
    And the client is not ready
    And the client has not sent "tools/list"
