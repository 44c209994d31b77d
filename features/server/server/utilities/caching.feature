@since:2026-07-28 @spec:server/utilities/caching#cacheable-results
Feature: Caching

  @rule:cache-hints-present @must @passive
  Scenario: Cacheable results carry ttlMs and cacheScope
    Why: both are required, so clients that validate results refuse the whole list or resource.
    Fix: add "ttlMs" (0 or more) and "cacheScope" ("public" or "private") to discovery, to every page of every list, and to resources/read.

    Then every result has a valid "ttlMs and cacheScope" wherever its shape has one

  @rule:cache-scope-consistent @must @spec:server/utilities/caching#interaction-with-pagination
  Scenario Outline: All pages of a list have the same cacheScope
    Why: a shared cache would otherwise hand part of one user's list to another.
    Fix: decide the scope for the list, not for the page.

    Given "<list>" has more than one page
    Then every page with a cacheScope has that of the first

    Examples:
      | list                     |
      | tools/list               |
      | prompts/list             |
      | resources/list           |
      | resources/templates/list |
