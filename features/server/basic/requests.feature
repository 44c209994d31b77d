@spec:basic/messages#requests @spec:2025-03-26/basic/index#requests
Feature: Legal requests

  @rule:params-optional @must @until:2025-11-25
  Scenario Outline: Optional params may be left out or be empty
    Why: clients differ in which of the two they send.
    Fix: treat missing params as {}.

    When the client sends a harmless request and each list request <form>
    Then each reply is a result, or is the error -32021 or -32042

    Examples:
      | case         | form               |
      | no-params    | without params     |
      | empty-params | with the params {} |

  @rule:params-meta-accepted @must
  Scenario Outline: Any request may carry _meta
    Why: hosts attach progress tokens and tracing keys to every kind of request.
    Fix: allow "_meta" in all params, and ignore the keys that you do not know.

    When the client sends a request of each method that has worked, adding the params {"_meta": <meta>}
    Then each reply is a result, or is the error -32021 or -32042

    Examples:
      | case         | meta                             |
      | string-token | {"progressToken": "mcp-conform"} |

    @until:2025-03-26
    Examples:
      | case            | meta                 |
      | zero-token-only | {"progressToken": 0} |

    @since:2025-06-18
    Examples:
      | case       | meta                                         |
      | zero-token | {"progressToken": 0, "com.example/trace": 1} |

  @rule:params-extensible @advice
  Scenario: Unknown members of params are ignored
    Why: no sentence demands it, but the schema does not forbid them, and each revision adds some.
    Fix: turn off your decoder's check for unknown fields.

    When the client sends a request of each method that has worked, adding the params {"laterAddition": true}
    Then each reply is a result, or is the error -32021 or -32042

  @rule:request-large @must
  Scenario: A large request is served or refused, but not dropped
    Why: tool arguments carry whole files. A reader with a fixed buffer hangs or crashes on them,
    and JSON-RPC owes every request a response. Any limit on the size is legal.
    Fix: read each message to its end. If you set a limit, answer with an error or HTTP 413.

    When a new client sends a harmless request padded to 1 MiB
    Then it gets a result, an error or HTTP 4xx, or has its upload cut off

  @rule:request-size-usual @advice @http @sse
  Scenario Outline: A request of 128 KiB reaches the server
    Why: any limit is legal, but a model that writes a file sends as much. The refusal of a web framework is no message, so the model cannot learn to send less.
    Fix: raise the limit on the size of a body, or refuse with a JSON-RPC error that names it.
    In short: refuses a request of 128 KiB without an MCP message
    Breaks claude-code: https://github.com/supercorp-ai/supergateway/issues/163 (2026-09-09)
    Fix in typescript-1: express.json() takes 100 kB unless you give it a limit, and createMcpExpressApp has no option for that: make the app yourself.

    When a new client sends a harmless request padded to <KiB> KiB
    Then the reply is a result, or is an error, unless it does not have the status 413

    Examples:
      | KiB |
      | 64  |
      | 128 |

  @rule:user-agent-optional @advice @http @sse
  Scenario: A request without a User-Agent is served
    Why: the header is optional, and Codex leaves it out of some requests. Firewalls often refuse those.
    Fix: exempt the MCP endpoint and the well-known paths from the rule that demands the header.
    In short: refuses a request without a User-Agent
    Breaks codex: https://github.com/openai/codex/issues/12859 (2026-02-26)

    When the client sends a harmless request with the header "User-Agent: "
    Then the reply is a result

  @rule:request-large-error-code @advice
  Scenario: A large request is not taken for broken JSON
    Why: no sentence says how to refuse it, but a parse error sends the client's author looking for a bug that is not there.
    Fix: read each message to its end. If you set a limit, answer -32600 with a message that names it, or HTTP 413.

    When a new client sends a harmless request padded to 1 MiB
    Then it is not the error -32700, other than with HTTP 413

  @rule:requests-concurrent @must
  Scenario: Concurrent requests each get their own response
    Why: hosts send the list requests together, and call tools in parallel.
    Fix: keep a request's id and its reply stream with that request, not in a shared variable.

    When the client sends 8 requests of mixed methods without waiting
    Then each gets the result of its own method

  @rule:clients-concurrent @must @http @sse @spec:basic/transports#http-with-sse @spec:2025-03-26/basic/transports#streamable-http @spec:2026-07-28/basic/transports/streamable-http
  Scenario: Two clients are served side by side
    Why: an HTTP server has many clients, and they all number their requests alike.
    Fix: make a server and a transport object for each session, or for each request if you keep no sessions.

    When a second client opens a conversation
    Then the reply is a result
    When the two clients send different requests with the same ids at the same time
    Then each gets the result of its own method
    And once the second client has left, a harmless request of the first gets a result

  @rule:batch-accepted @must @since:2025-03-26 @until:2025-03-26 @spec:2025-03-26/basic/index#batching
  Scenario: A batch of requests is answered
    Why: this revision, and no other, lets a client send an array of messages.
    Fix: handle each message of the array, or do not negotiate 2025-03-26.
    No option in typescript-1, typescript-2, python, python-fastmcp, mcp-go.
    In short: does not answer a batch, which 2025-03-26 allows

    Given a disposable connection
    When the client sends 2 harmless requests in one batch, with another request behind it
    Then each reply is a result
