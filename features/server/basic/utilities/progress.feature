@passive @spec:basic/utilities/progress#behavior-requirements @spec:2026-07-28/basic/patterns/progress#behavior-requirements
Feature: Progress

  @rule:progress-token-known @must
  Scenario: Progress carries a token that the client sent
    Why: clients report progress for an unknown token as a protocol error.
    Fix: send progress only when the request has _meta.progressToken, and copy that value without converting it.
    In short: reports progress for a token that the client did not send
    Breaks cursor: https://github.com/lennix1337/Genexus18MCP/issues/44 (2026-07-23)

    Then every progressToken in a notification is that of an earlier request in the session

  @rule:progress-increases @must @spec:basic/utilities/progress#progress-flow @spec:2026-07-28/basic/patterns/progress#progress-flow
  Scenario: Progress increases with each notification
    Why: hosts draw it as a bar, and extend their timeout only while it moves.
    Fix: send a notification only when the value has grown.

    Then each progress value is greater than the one before it, for the same request on the same stream

  @rule:progress-stops @must @spec:basic/utilities/progress#implementation-notes @spec:2026-07-28/basic/patterns/progress#implementation-notes
  Scenario: Progress stops with the response
    Why: the client forgets the token when the response arrives.
    Fix: wait for your last progress notification, and stop any timer, before you return the result.

    Then no progress follows the response to its request, or the end of its task, on the same stream or over 250 ms later on another
