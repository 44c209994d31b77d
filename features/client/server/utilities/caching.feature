@since:2026-07-28 @spec:server/utilities/caching#cacheable-results
Feature: Caching hints

  @rule:client-cache-hints @advice
  Scenario: The caller learns how long a result stays fresh
    Why: only the host can decide what to cache.
    Fix: expose ttlMs and cacheScope on the result.

    Given on "resources/read" the server answers {"contents": [], "ttlMs": 5000, "cacheScope": "public"}
    When the caller reads the resource "file:///notes"
    Then the result has {"ttlMs": 5000, "cacheScope": "public"}

  @rule:client-cache-hints-of-pages @advice @spec:server/utilities/caching#interaction-with-pagination
  Scenario: A list has the most cautious hints of its pages
    Why: the whole is stale as soon as one page is, and private if one page is.
    Fix: take the shortest ttlMs and the narrowest cacheScope.

    Given on the first "prompts/list" the server answers {"prompts": [], "ttlMs": 9000, "cacheScope": "public", "nextCursor": "page 2"}
    And on the second "prompts/list" the server answers {"prompts": [], "ttlMs": 2000, "cacheScope": "private"}
    When the caller lists the prompts
    Then the result has {"ttlMs": 2000, "cacheScope": "private"}
