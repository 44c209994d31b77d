@spec:basic/messages#responses @spec:2025-03-26/basic/index#responses
Feature: Requests that take time

  @rule:call-survived @must
  Scenario: The server goes on answering after a tool call
    Why: one call then hangs every later request of the host.
    Fix: release locks and workers on every path out of a tool, and do not let a tool read stdin or replace stdout.

    Then each connection that has called the tools still answers a harmless request, and a quick call that it has answered before

  @rule:calls-concurrent @must
  Scenario: Requests that come during a call each get their own response
    Why: hosts ping, list and call other tools while a call runs. You may make them wait, but each needs its answer.
    Fix: keep a request's id, arguments and reply stream with that request, and queue what comes while you are busy.

    When the client sends other requests while a tool, a resource or a prompt is at work
    Then none of them loses its response, gets the result of another, or is refused for its id

  @rule:calls-isolated @must @http @sse
  Scenario: Two clients with the same request id each get their own result
    Why: all clients number their requests alike, so one user gets another's data, or waits in vain.
    Fix: look pending requests up by session and id. If you keep no sessions, make a transport object for each request.

    When a second client sends a request with the same id while a tool, a resource or a prompt is at work
    Then none of them loses its response, gets the result of another, or is refused for its id
