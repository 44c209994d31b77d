@spec:basic/utilities/cancellation#behavior-requirements @spec:2026-07-28/basic/patterns/cancellation#behavior-requirements
Feature: Cancellation

  @rule:cancel-invalid-ignored @should @spec:basic/utilities/cancellation#error-handling @spec:2026-07-28/basic/patterns/cancellation#error-handling
  Scenario Outline: A cancellation of nothing is ignored
    Why: cancellations cross responses on the wire all the time.
    Fix: look the request up, and do nothing if it is not running.

    Given a disposable connection
    When the client sends the notification "notifications/cancelled" with the params <params>
    And the client sends a harmless request
    Then the reply is a result

    Examples:
      | case       | params                      |
      | unknown-id | {"requestId": "never-sent"} |
      | no-id      | {"reason": "no id"}         |

  @rule:cancel-survived @must @spec:basic/utilities/cancellation#timing-considerations @spec:2026-07-28/basic/patterns/cancellation#timing-considerations
  Scenario: The server goes on answering after a cancellation
    Why: hosts cancel whenever the user presses stop. A server that ends on it fails every later request.
    An end that takes a rare order of events is left to cancel-burst-survived.
    Fix: catch the cancellation inside the request's handler, so that it does not reach your main loop.
    Fix in python, python-fastmcp: "Request already responded to" on stderr is a race in the SDK itself, and there is no option for it.
    In short: stops answering after a cancellation

    Given a disposable connection
    When the client calls the slowest tool that it may call, and cancels the call in flight
    Then the server still answers a harmless request, here or after the same on one of 4 new connections

  @rule:cancel-burst-survived @advice @stdio @spec:basic/utilities/cancellation#timing-considerations @spec:2026-07-28/basic/patterns/cancellation#timing-considerations
  Scenario: Cancellations that race with their responses do not end the process
    Why: this is a MUST, downgraded because it takes a burst to show it every time. A single cancellation ends such a server
    now and then, when it arrives just as the response is being sent.
    Fix: let only one of the handler and the cancellation answer a request.
    Fix in python, python-fastmcp: "Request already responded to" on stderr is a race in the SDK itself, and there is no option for it.
    In short: stops answering when cancellations race with responses

    Given a disposable connection
    When the client sends 8 list requests and their cancellations in one write, up to 4 times, with a harmless request behind each write
    Then the reply is a result

  @rule:cancel-stops-work @advice
  Scenario: A cancelled request stops, and gets no result
    Why: this is a SHOULD, and on stdio in 2026-07-28 a MUST, downgraded because a server may ignore the cancellation
    of work that it cannot stop. Clients built on the TypeScript SDK report the late result as an error.
    Fix: pass the request's cancellation signal to the work, and send nothing once it fires.

    Given a tool that the client may call takes at least 250 ms
    And a new connection
    When the client calls the slowest tool that it may call, and cancels at once
    Then no success comes later than one more round trip, within the time that the tool takes and 3 s at most

  @rule:cancel-own-requests-only @must @passive
  Scenario: The server cancels only what is its to cancel
    Why: the client looks the id up among the server's requests, or from 2026-07-28 among its subscriptions.
    Fix: to give up on a client's request, answer it with an error.

    Then every cancellation from the server names a request of its own, or from 2026-07-28 a subscription

  @rule:cancel-late-survived @must @spec:basic/utilities/cancellation#timing-considerations @spec:2026-07-28/basic/patterns/cancellation#timing-considerations
  Scenario: A cancellation that comes after the response does no harm
    Why: the two cross on the wire whenever a user presses stop at the last moment.
    Fix: forget a request once it is answered, and do nothing when a cancellation names one that you do not know.

    Given a disposable connection
    When the client sends a harmless request
    And the client cancels that request once it has arrived
    And the client sends a harmless request
    Then the reply is a result
