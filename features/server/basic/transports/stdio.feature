@stdio @spec:basic/transports#stdio @spec:2026-07-28/basic/transports/stdio
Feature: stdio

  @rule:stdout-only-messages @must @passive
  Scenario: Nothing but messages is written to stdout
    Why: the client parses every line. A banner or a log line is a parse error, and some hosts disconnect on it.
    Fix: send logs and banners to stderr. Look for print calls, in your dependencies too. If the line is a reply, look for NaN or Infinity, which are not JSON.
    In short: writes other text than messages to stdout

    Then every line on stdout holds nothing but JSON-RPC

  @rule:stdout-one-per-line @must @passive
  Scenario: Each message is one line
    Why: clients split stdout at newlines, and parse each piece alone.
    Fix: serialize without indentation, and end every message with a newline.

    Then every line on stdout holds at most one message and is whole and terminated

  @rule:stdout-blank-lines @advice @passive
  Scenario: No blank lines are written to stdout
    Why: a blank line is no message, but this is downgraded because most clients skip it. Those built on version 1 of the TypeScript SDK report a parse error.
    Fix: end each message with exactly one newline.

    Then no line on stdout is blank

  @rule:stdin-split-message @must
  Scenario: A message that arrives in two pieces is put together
    Why: a pipe delivers bytes, not messages. Long lines are cut anywhere, even inside a character.
    Fix: collect bytes until a newline, and only then decode and parse them.

    Given a new connection
    When the client sends a harmless request in two writes, with the id "split 世界"
    Then the response has the id "split 世界"

  @rule:stdin-coalesced-messages @must
  Scenario: Messages that arrive in one piece are all handled
    Why: a pipe joins the writes of a client that is faster than the server.
    Fix: after each read, handle every complete line in your buffer.

    Given a new connection
    When the client sends 24 harmless requests in one write
    Then each reply is a result

  @rule:stdin-eof-exit @should @since:2026-07-28 @spec:2026-07-28/basic/transports/stdio#shutdown
  Scenario: The process exits when its stdin closes
    Why: this is the only way to stop a server that works on every platform. Without it, each restart of the host leaves a process behind.
    Fix: treat end-of-file on stdin as the order to shut down, and stop timers and listeners that keep the process alive.
    In short: outlives its stdin
    Breaks claude-code: https://github.com/ProxymanApp/Proxyman/issues/2727 (2026-07-29)

    When the client closes the stdin of a new process, and waits up to 5 seconds
    Then the process has exited

  @rule:stdin-eof-exit-legacy @advice @until:2025-11-25 @spec:basic/lifecycle#stdio
  Scenario: The process does not outlive its stdin
    Why: this became a SHOULD only in 2026-07-28. A host's signal may reach only a wrapper, such as a shell, and the process then stays behind.
    Fix: treat end-of-file on stdin as the order to shut down, and stop timers and listeners that keep the process alive.
    In short: outlives its stdin
    Breaks claude-code: https://github.com/ProxymanApp/Proxyman/issues/2727 (2026-07-29)

    When the client closes the stdin of a new process, and waits up to 5 seconds
    Then the process has exited
