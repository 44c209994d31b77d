@stdio @spec:basic/transports#stdio @spec:2026-07-28/basic/transports/stdio
Feature: stdio

  @rule:stdout-only-messages @must @passive
  Scenario: Nothing but messages is written to stdout
    Why: the client parses every line. A banner or a log line is a parse error, and some hosts disconnect on it.
    Fix: send logs and banners to stderr. Look for print calls, in your dependencies too.

    Then every line on stdout is a JSON-RPC message

  @rule:stdout-one-per-line @must @passive
  Scenario: Each message is one line
    Why: clients split stdout at newlines, and parse each piece alone.
    Fix: serialize without indentation, and end every message with a newline.

    Then every message on stdout fills exactly one line
