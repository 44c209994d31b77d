@spec:server/utilities/pagination#implementation-guidelines
Feature: Lists and pages

  @rule:cursor-invalid-error @should @spec:server/utilities/pagination#error-handling
  Scenario Outline: An invalid cursor gets error -32602
    Why: a client that is given the first page again collects every entry twice, or never stops.
    Fix: answer -32602 to a cursor that you did not issue, even if your lists have one page.
    Fix in typescript-1, typescript-2, python: the high-level server ignores cursors and has no option for this; only a list handler of your own can check them.
    Fix in python-fastmcp: cursors are checked only with list_page_size set.
    In short: does not answer an invalid cursor with error -32602

    Given the server answers "<list>"
    When the client sends "<list>" with the params {"cursor": "not a cursor of this server"}
    Then the reply is the error -32602

    Examples:
      | list                     |
      | tools/list               |
      | prompts/list             |
      | resources/list           |
      | resources/templates/list |

  @rule:cursor-stable @should
  Scenario Outline: A cursor that the server issued works, and works again
    Why: clients send a cursor again after a timeout or when a cached page expires.
    Fix: put the position in the cursor itself, and keep no state that one use consumes.

    Given "<list>" has more than one page
    Then every page is a result
    And the second page holds the same entries when the client asks for it again

    Examples:
      | list                     |
      | tools/list               |
      | prompts/list             |
      | resources/list           |
      | resources/templates/list |

  @rule:paging-ends @advice @spec:server/utilities/pagination#response-format
  Scenario Outline: Following the cursors leads to a last page
    Why: no sentence demands it, but hosts follow nextCursor until it is missing, and hang when it never is.
    Fix: advance the cursor with each page, and leave nextCursor out of the last. An empty string is a cursor too.
    In short: has a list whose cursors lead to no last page
    Breaks claude-code: https://github.com/DeusData/codebase-memory-mcp/issues/1247 (2026-07-24)

    Given "<list>" has more than one page
    Then the cursors lead to a page without a nextCursor

    Examples:
      | list                     |
      | tools/list               |
      | prompts/list             |
      | resources/list           |
      | resources/templates/list |

  @rule:list-entries-unique @advice @spec:server/utilities/pagination#pagination-model
  Scenario Outline: No entry is listed twice
    Why: hosts key entries by name or URI, so one of the two is lost or the whole list is refused.
    Fix: give each entry its own name or URI, and start each page after the last entry of the page before.
    In short: is listed twice

    Given the server answers "<list>"
    Then no two entries have the same name or URI

    Examples:
      | list           |
      | prompts/list   |
      | resources/list |

    @until:2025-06-18
    Examples:
      | list       |
      | tools/list |

  @rule:list-same-for-all @must @since:2026-07-28 @spec:server/tools#capabilities
  Scenario: Lists do not depend on the connection or on earlier requests
    Why: clients and gateways cache a list and use it on any connection.
    Fix: derive each list from the request's credentials alone.

    When two clients in turn read each list again
    Then they see the same entries, unless the list has changed over time

  @rule:list-later-session @advice @until:2025-11-25 @spec:server/tools#listing-tools
  Scenario: A later session gets the lists that the first did
    Why: these revisions let lists differ, but a host that connects again, or a second user, expects the same tools.
    This usually means that handlers are registered on only one server object, or again for every session.
    Fix: build each session's lists from the same definitions, and do not change those in place.

    When two clients in turn read each list again
    Then they see the same entries, unless the list has changed over time

  @rule:tools-order-stable @should @since:2026-07-28 @spec:server/tools#capabilities
  Scenario: Tools come in the same order every time
    Why: the list is part of the model's prompt, so a new order defeats the prompt cache.
    Fix: sort the tools, or keep them in an ordered collection.

    Given the server declares "tools"
    When two clients in turn read each list again
    Then they see the tools in the same order
