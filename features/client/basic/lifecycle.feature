@until:2025-11-25 @spec:basic/lifecycle#initialization
Feature: The handshake

  @rule:client-handshake @must @passive
  Scenario: A session begins with initialize
    Why: a server may refuse everything until it knows the client's revision and capabilities.
    Fix: send initialize first, and again for each new session.

    Then each session begins with initialize

  @rule:client-initialized-sent @must @passive
  Scenario: The client confirms the handshake
    Why: a server may hold back its own requests, or refuse the client's, until then.
    Fix: after the result of initialize, send notifications/initialized, without an id.

    Then the client has confirmed each handshake that it went on from

  @rule:client-introduces-host @advice
  Scenario: The handshake has the host's name and the newest legacy revision
    Why: servers log the name, and choose by the revision.
    Fix: take clientInfo from Options.Name and Options.Version.

    When the caller pings
    Then the call succeeds
    And the last "initialize" has the params {"protocolVersion": "2025-11-25", "clientInfo": {"name": "scenario-host", "version": "1.0"}}
    And the client has sent "notifications/initialized" once
    And the client speaks this revision

  @rule:client-handshake-order @should @passive
  Scenario: Nothing comes between the steps of the handshake
    Why: a request that overtakes the handshake reaches a server that is not yet serving.
    Fix: await the result of initialize, deliver notifications/initialized, and only then send requests.

    Then no request but ping comes between the steps of a handshake

  @rule:client-older-revision @should @spec:basic/lifecycle#version-negotiation
  Scenario: The client follows a server to an older revision
    Why: many servers in use never moved past their first revision.
    Fix: take the revision from the result of initialize, if it is one that the client speaks.

    Given the server speaks 2025-03-26
    When the client connects
    Then the client speaks 2025-03-26

  @rule:client-unknown-revision @should @driven @spec:basic/lifecycle#version-negotiation
  Scenario: The client gives up on a revision that it does not know
    Why: it would misread whatever that revision has changed.
    Fix: compare protocolVersion in the result of initialize with those that you speak, and otherwise disconnect.

    Given on "initialize" the server answers {"protocolVersion": "2019-01-01", "capabilities": {"tools": {}}, "serverInfo": {"name": "old", "version": "1"}}
    When the client goes through its routine
    Then the client has not sent "notifications/initialized"
    And the client has not sent "tools/list"

  @rule:client-not-ready @should @stdio
  Scenario: A call before the handshake is not sent
    Why: the server has not said yet what it speaks or offers.
    Fix: return ErrNotReady until Initialize has finished.

    Given the client has been created, but not initialized
    When the caller lists the tools
    Then the call fails as "not ready"
    And the client is not ready
    And the client has not sent "tools/list"
