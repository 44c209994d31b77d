@since:2026-07-28 @spec:basic/patterns/mrtr#client-requirements-basic-workflow
Feature: Requests of several rounds

  @rule:client-request-state-echoed @must @driven
  Scenario: The retry has a new id and the server's state, and no other call has that state
    Why: the state is all that the server knows of the earlier round.
    Fix: copy requestState unchanged into the retry alone.

    Given on the first call of "alpha" the server answers {"resultType": "input_required", "requestState": "opaque é/1"}
    When the client goes through its routine
    And the client calls "alpha" again
    Then the retry of "alpha" has a new id, and is the only call with the requestState "opaque é/1"

  @rule:client-rounds-bounded @advice
  Scenario: The rounds of one call come to an end
    Why: a server could keep a caller busy for ever.
    Fix: stop after Options.MaxRounds with ErrTooManyRounds.

    Given the client allows 3 rounds of input
    And on "tools/call" the server answers {"resultType": "input_required", "requestState": "again"}
    When the caller calls the tool "motto"
    Then the call fails as "too many rounds"
    And the client has sent "tools/call" 4 times

  @rule:client-input-undeclared @advice
  Scenario: Input that the host has no handler for fails the call
    Why: a retry without it would get the same demand.
    Fix: return ErrCapabilityMissing.

    Given on "tools/call" the server asks, whatever the client declared, for "roots/list"
    When the caller calls the tool "motto"
    Then the call fails as "capability missing"
    And the client has sent "tools/call" once
