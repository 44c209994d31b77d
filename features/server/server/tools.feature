@spec:server/tools#listing-tools
Feature: Tools

  @rule:tools-list-answered @must @since:2026-07-28 @spec:server/tools#capabilities
  Scenario: A server that declares tools lists them, on every page
    Why: hosts ask for the list as soon as they see the capability, and show the server as broken when that fails.
    Fix: answer "tools/list" and each cursor that it hands out, with an empty list if need be, or do not declare "tools".

    Given the server declares "tools"
    When the client reads every page of "tools/list"
    Then every page is a result

  @rule:tools-list-offered @advice @until:2025-11-25 @spec:server/tools#capabilities
  Scenario: A server that declares tools answers "tools/list"
    Why: this became a MUST only in 2026-07-28, but every host asks for the list as soon as it sees the capability.
    Fix: answer "tools/list", with an empty list if need be, or do not declare "tools".

    Given the server declares "tools"
    When the client reads every page of "tools/list"
    Then every page is a result

  @rule:tools-list-shape @must @passive
  Scenario: The list of tools is well formed
    Why: clients validate the whole page, so one bad entry hides all the others.
    Fix: give each tool a name and an inputSchema of type "object". Leave optional fields out instead of sending null.

    Then every "tools/list" result has the shape that the revision defines
