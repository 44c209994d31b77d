@since:2026-07-28 @spec:server/discover
Feature: Discovery

  @rule:discover-answered @must
  Scenario: server/discover gets a result
    Why: clients that speak both eras open with it, and fall back to a handshake when it fails.
    Fix: answer "server/discover" with your supportedVersions and capabilities.

    When the client opens the conversation with "server/discover"
    Then the reply is a result

  @rule:discover-shape @must @passive @spec:server/discover#discoverresult
  Scenario: The discovery result is well formed
    Why: a client that cannot read it takes the server for one of the handshake era.
    Fix: send supportedVersions as an array of strings, and capabilities as an object of objects.

    Then every result of "server/discover" has the shape that the revision defines

  @rule:discover-lists-revision @must @spec:server/discover#discoverresult
  Scenario: The server lists the revision that it serves
    Why: clients choose from supportedVersions, and give up or fall back when theirs is not there.
    Fix: list every revision that you serve in supportedVersions.

    Then the declared "supportedVersions" lists the revision under test
