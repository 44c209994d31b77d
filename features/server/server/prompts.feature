@spec:server/prompts#listing-prompts
Feature: Prompts

  @rule:prompts-list-answered @must @since:2026-07-28 @spec:server/prompts#capabilities
  Scenario: A server that declares prompts lists them, on every page
    Why: hosts ask for the list as soon as they see the capability, and show the server as broken when that fails.
    Fix: answer "prompts/list" and each cursor that it hands out, with an empty list if need be, or do not declare "prompts".

    Given the server declares "prompts"
    When the client reads every page of "prompts/list"
    Then every page is a result

  @rule:prompts-list-offered @advice @until:2025-11-25 @spec:server/prompts#capabilities
  Scenario: A server that declares prompts answers "prompts/list"
    Why: this became a MUST only in 2026-07-28, but every host asks for the list as soon as it sees the capability.
    Fix: answer "prompts/list", with an empty list if need be, or do not declare "prompts".

    Given the server declares "prompts"
    When the client reads every page of "prompts/list"
    Then every page is a result

  @rule:prompts-list-shape @must @passive
  Scenario: The list of prompts is well formed
    Why: clients validate the whole page, so one bad entry hides all the others.
    Fix: give each prompt, and each of its arguments, a name. Leave optional fields out instead of sending null.

    Then every "prompts/list" result has the shape that the revision defines
