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
    Breaks claude-code: https://github.com/anthropics/claude-code/issues/92900 (2026-09-08)
    Breaks claude: https://github.com/anthropics/claude-code/issues/82949 (2026-07-31)

    Then every result of "tools/list" has the shape that the revision defines

  @rule:tool-name-format @should @since:2025-11-25 @spec:server/tools#tool-names
  Scenario: Tool names are short and plain
    Why: hosts pass the name to model APIs that refuse the whole request over one bad name.
    Fix: use 1 to 128 of the characters A-Z, a-z, 0-9, "_", "-" and ".".
    In short: has a name that is not plain
    Breaks claude: https://github.com/NetApp/netapp-dataops-toolkit/issues/38 (2026-03-18)
    Breaks claude-code: https://github.com/microsoft/wassette/issues/56 (2025-08-03)
    Breaks openai: https://github.com/openai/codex/issues/8174 (2025-12-17)
    Breaks cursor: https://github.com/webstudio-is/webstudio/issues/5960 (2026-07-30)

    Given the server answers "tools/list"
    Then every tool name matches "^[A-Za-z0-9_.-]{1,128}$"

  @rule:tool-name-portable @advice @spec:server/tools#tool
  Scenario: Tool names suit every host
    Why: a dot or more than 64 characters is legal, but Claude Desktop, OpenAI's API and Cursor refuse such a name. Claude Code
    and Claude's API take 128 characters, and Cursor counts the server's name into a limit of 60.
    A name that the revision itself speaks against is left to tool-name-format.
    Fix: use at most 64 of the characters A-Z, a-z, 0-9, "_" and "-". For Cursor, leave room for the server's name within 60.
    In short: has a dot or over 64 characters in its name
    Breaks claude: https://github.com/hostinger/api-mcp-server/issues/51 (2026-07-09)
    Breaks openai: https://github.com/openai/codex/issues/8174 (2025-12-17)
    Breaks cursor: https://github.com/webstudio-is/webstudio/issues/5960 (2026-07-30)

    Given the server answers "tools/list"
    Then every tool name matches "^[A-Za-z0-9_-]{1,64}$", unless it is sent in "2025-11-25" or later and does not match "^[A-Za-z0-9_.-]{1,128}$"

  @rule:tool-name-unique @should @since:2025-11-25 @spec:server/tools#tool-names
  Scenario: No two tools have the same name
    Why: only one of them can be called, and model APIs refuse a list with both.
    Fix: give each tool its own name, and start each page after the last entry of the page before.
    In short: is listed twice
    Breaks claude-code: https://github.com/baguskto/threads-mcp/issues/2 (2026-02-23)

    Given the server answers "tools/list"
    Then no two entries have the same name or URI

  @rule:tool-description-length @advice @spec:server/tools#tool
  Scenario: A tool's description has at most 2,048 characters
    Why: any length is legal, but Claude Code cuts it there, or in its newest versions at twice that, and the model never sees the rest.
    Fix: put what matters first, and move the rest to the descriptions of the arguments, or to a resource.
    In short: has a description of over 2,048 characters
    Breaks claude-code: https://github.com/anthropics/claude-code/issues/87650 (2026-08-18)

    Given the server answers "tools/list"
    Then no tool has "$.description" that does not have at most 2048 characters, unless it has no "$.description" that is a string

  @rule:tools-count @advice
  Scenario: A server lists at most 128 tools
    Why: any number is legal, but Copilot fails each prompt that offers more, counted over all of a user's servers.
    Fix: merge tools that differ in one argument, or let users choose the sets that they need.
    In short: lists more than 128 tools
    Breaks vscode: https://github.com/microsoft/copilot-intellij-feedback/issues/1842 (2026-06-21)

    Given the server answers "tools/list"
    Then the list has at most 128 entries

  @rule:tools-one-page @advice @spec:server/utilities/pagination#response-format
  Scenario: All tools are on the first page
    Why: paging is legal, but several hosts never follow nextCursor, and lose the other tools without a word.
    A page of one or two is taken for a test of the client.
    Fix: send the whole list of tools in one result.
    Fix in python-fastmcp: leave list_page_size out.
    Fix in go: raise ServerOptions.PageSize.
    Fix in mcp-go: leave server.WithPaginationLimit out.
    In short: has tools beyond the first page
    Breaks claude: https://github.com/anthropics/claude-ai-mcp/issues/87 (2026-03-09)
    Breaks codex: https://github.com/openai/codex/issues/28858 (2026-06-18)

    Given the server answers "tools/list"
    Then the first page has every entry, or fewer than 3
