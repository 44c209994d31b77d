@spec:server/resources#listing-resources
Feature: Resources

  @rule:resources-list-answered @must @since:2026-07-28 @spec:server/resources#capabilities
  Scenario: A server that declares resources lists them, on every page
    Why: hosts ask for the list as soon as they see the capability, and show the server as broken when that fails.
    Fix: answer "resources/list" and each cursor that it hands out, with an empty list if need be, or do not declare "resources".

    Given the server declares "resources"
    When the client reads every page of "resources/list"
    Then every page is a result

  @rule:resources-list-offered @advice @until:2025-11-25 @spec:server/resources#capabilities
  Scenario: A server that declares resources answers "resources/list"
    Why: this became a MUST only in 2026-07-28, but every host asks for the list as soon as it sees the capability.
    Fix: answer "resources/list", with an empty list if need be, or do not declare "resources".

    Given the server declares "resources"
    When the client reads every page of "resources/list"
    Then every page is a result

  @rule:resources-list-shape @must @passive
  Scenario: The list of resources is well formed
    Why: clients validate the whole page, so one bad entry hides all the others.
    Fix: give each resource a uri and a name. Leave optional fields out instead of sending null.

    Then every "resources/list" result has the shape that the revision defines

  @rule:templates-list-answered @advice @spec:server/resources#resource-templates
  Scenario: A server that declares resources lists its templates
    Why: no sentence demands it, but templates have no capability of their own, so hosts such as the
    MCP Inspector ask every server that declares resources.
    Fix: answer "resources/templates/list", with an empty list if you have none.

    Given the server declares "resources"
    When the client reads every page of "resources/templates/list"
    Then every page is a result

  @rule:templates-list-shape @must @passive @spec:server/resources#resource-templates
  Scenario: The list of resource templates is well formed
    Why: clients validate the whole page, so one bad entry hides all the others.
    Fix: give each template a uriTemplate and a name. Leave optional fields out instead of sending null.

    Then every "resources/templates/list" result has the shape that the revision defines
