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
    Why: this became a MUST only in 2026-07-28, but hosts ask for the list as soon as they see the capability.
    Fix: answer "tools/list", with an empty list if need be, or do not declare "tools".

    Given the server declares "tools"
    When the client reads every page of "tools/list"
    Then every page is a result

  @rule:tools-list-shape @must @passive
  Scenario: The list of tools is well formed
    Why: clients validate the whole page, so one bad entry hides all the others.
    Fix: give each tool a name and an inputSchema of type "object". Leave optional fields out instead of sending null.

    Then every result of "tools/list" has the shape that the revision defines

  @rule:tool-name-format @should @since:2025-11-25 @spec:server/tools#tool-names
  Scenario: Tool names are short and plain
    Why: hosts pass the name to model APIs that refuse the whole request over one bad name.
    Fix: use 1 to 128 of the characters A-Z, a-z, 0-9, "_", "-" and ".".

    Given the server answers "tools/list"
    Then every tool name matches "^[A-Za-z0-9_.-]{1,128}$"

  @rule:tool-name-portable @advice @spec:server/tools#tool
  Scenario: Tool names suit every host
    Why: a dot or more than 64 characters is legal, but Claude, OpenAI and Cursor refuse such a name.
    A name that the revision itself speaks against is left to tool-name-format.
    Fix: use at most 64 of the characters A-Z, a-z, 0-9, "_" and "-".

    Given the server answers "tools/list"
    Then every tool name matches "^[A-Za-z0-9_-]{1,64}$", unless it is sent in "2025-11-25" or later and does not match "^[A-Za-z0-9_.-]{1,128}$"

  @rule:tool-name-unique @should @since:2025-11-25 @spec:server/tools#tool-names
  Scenario: No two tools have the same name
    Why: only one of them can be called, and model APIs refuse a list with both.
    Fix: give each tool its own name, and start each page after the last entry of the page before.

    Given the server answers "tools/list"
    Then no two entries have the same name or URI
