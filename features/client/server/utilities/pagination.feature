@spec:server/utilities/pagination#implementation-guidelines
Feature: Pagination

  @rule:client-every-page @should @passive
  Scenario: A list is read to its last page
    Why: whatever is past the first page would seem not to exist.
    Fix: send each nextCursor back as cursor, until a page has none.

    Then each list that has pages was read to its last one

  @rule:client-cursor-opaque @must @passive
  Scenario: A cursor goes back as it came
    Why: only the server knows what it means.
    Fix: send nextCursor unchanged, and no cursor for the first page.

    Then each cursor is one that the server gave

  @rule:client-pages-joined @advice
  Scenario Outline: The caller gets the entries of every page
    Why: paging is a matter of the protocol.
    Fix: follow the cursors inside each List method.

    Given on the first "<method>" the server answers {"<member>": [{"name": "a"}, {"name": "b"}], "nextCursor": "page 2"}
    And on the second "<method>" the server answers {"<member>": [{"name": "c"}]}
    When the caller lists the <things>
    Then the result lists: a, b, c
    And the second "<method>" has the params {"cursor": "page 2"}

    Examples:
      | things             | method                   | member            |
      | tools              | tools/list               | tools             |
      | resources          | resources/list           | resources         |
      | resource templates | resources/templates/list | resourceTemplates |
      | prompts            | prompts/list             | prompts           |

  @rule:client-empty-cursor @must @driven @since:2026-07-28
  Scenario: An empty cursor is a cursor
    Why: cursors are opaque, so only a missing one ends the list.
    Fix: tell "" from an absent nextCursor.

    Given the client follows cursors
    And on "tools/list" with the cursor "" the server lists the tool "hidden"
    And on "tools/list" the server answers {"tools": [], "nextCursor": ""}
    When the client goes through its routine
    Then the client has called "hidden"

  @rule:client-cursor-ends @advice
  Scenario: A null cursor ends a list, and an empty one does not
    Why: servers write either, in every revision.
    Fix: tell "" from null.

    Given on the first "prompts/list" the server answers {"prompts": [{"name": "a"}], "nextCursor": ""}
    And on the second "prompts/list" the server answers {"prompts": [{"name": "b"}], "nextCursor": null}
    When the caller lists the prompts
    Then the result lists: a, b
    And the second "prompts/list" has the params {"cursor": ""}

  @rule:client-repeated-cursor @advice
  Scenario: A cursor that comes twice ends the list with an error
    Why: a server that ignores cursors would be asked for ever.
    Fix: remember the cursors, and return ErrEndlessList.

    Given on "prompts/list" the server answers {"prompts": [{"name": "a"}], "nextCursor": "same"}
    When the caller lists the prompts
    Then the call fails as "endless list"
    And the client has sent "prompts/list" 2 times

  @rule:client-lazy-iterator @advice
  Scenario: An iterator fetches only the pages that are used
    Why: a caller who has found what it wants should not wait for the rest.
    Fix: fetch a page when the one before is used up.

    Given on "tools/list" the server answers {"tools": [{"name": "a"}, {"name": "b"}], "nextCursor": "page 2"}
    When the caller iterates over the tools, and stops after 2
    Then the result lists: a, b
    And the client has sent "tools/list" once
