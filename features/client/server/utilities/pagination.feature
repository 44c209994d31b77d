@spec:server/utilities/pagination#implementation-guidelines
Feature: Pagination

  @rule:client-every-page @should
  Scenario Outline: A list is read to its last page
    Why: whatever is past the first page would seem not to exist.
    Fix: send each nextCursor back until a page has none.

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

  @rule:client-empty-cursor @must
  Scenario: An empty cursor is a cursor
    Why: cursors are opaque, so only a missing one ends the list.
    Fix: tell "" from an absent nextCursor.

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
