@since:2026-07-28 @spec:basic/index#_meta
Feature: Stateless requests

  @rule:meta-capabilities-required @must
  Scenario: A request without client capabilities is refused with -32602
    Why: a server that guesses them may ask for input which the client cannot give.
    Fix: require io.modelcontextprotocol/clientCapabilities in _meta, and answer -32602, on HTTP with status 400.

    When the client sends a list request without "io.modelcontextprotocol/clientCapabilities" in _meta
    Then the reply is the error -32602
    And on HTTP the status is 400

  @rule:meta-version-required @must
  Scenario Outline: A request without a protocol version is refused
    Why: nothing may be carried over from earlier requests, so this one has no revision.
    Fix: require io.modelcontextprotocol/protocolVersion in _meta, and answer -32602, on HTTP with status 400.

    Given the server is on HTTP, or has no handshake
    When the client sends a list request <lack>
    Then the reply is the error -32602, or is the error -32020 and came over HTTP
    And on HTTP the status is 400

    Examples:
      | case       | lack                                                       |
      | no-version | without "io.modelcontextprotocol/protocolVersion" in _meta |
      | no-params  | without params                                             |

  @rule:meta-client-info-optional @must
  Scenario: A request without clientInfo is served
    Why: clients may be configured not to identify themselves.
    Fix: treat io.modelcontextprotocol/clientInfo as optional.

    When the client sends a harmless request without "io.modelcontextprotocol/clientInfo" in _meta
    Then the reply is a result

  @rule:meta-capabilities-extensible @must @spec:basic/versioning#extension-negotiation
  Scenario: Client capabilities that the server does not know are ignored
    Why: the set of capabilities is open, and every new client brings some that you have not heard of.
    Fix: read the capabilities that you need, and leave the others alone.

    When the client sends a list request with the params {"_meta": {"io.modelcontextprotocol/clientCapabilities": {"extensions": {"com.example/unknown": {}}, "laterAddition": {}}}}
    Then the reply is a result

  @rule:version-unsupported-error @must @spec:basic/versioning#protocol-version-negotiation
  Scenario Outline: An unsupported version is refused with -32022
    Why: this error, with its list of versions, is all the negotiation that there is.
    Fix: check the version of every request, not only of the first. Answer -32022, on HTTP with status 400.
    No option in typescript-2.

    When the client sends <request> in version "2099-01-01"
    Then the reply is the error -32022
    And on HTTP the status is 400
    And the reply that is the error -32022 has "$.error.data.requested" that is "2099-01-01" and has "$.error.data.supported" that lists the revision under test

    Examples:
      | case     | request            |
      | harmless | a harmless request |
      | list     | a list request     |

  @rule:version-older-unsupported-error @must @spec:basic/versioning#protocol-version-negotiation
  Scenario: A published version that the server lacks is refused with -32022 too
    Why: a client that is served takes the answer for one of the revision that it named.
    Fix: look the version up in the list that you support, instead of comparing dates.

    Given the server has no handshake
    And the declared "supportedVersions" does not contain "2025-11-25", or else skip with "the server lists 2025-11-25"
    When the client sends a list request in version "2025-11-25"
    Then the reply is the error -32022
    And on HTTP the status is 400

  @rule:first-request-served @must @stdio @spec:basic/index#statelessness
  Scenario: Any request may be the first
    Why: "server/discover" is optional, and a client that has cached its result starts a new process without it.
    Fix: take the version and the capabilities from each request's _meta, and keep nothing for the connection.

    Given a new client that has sent nothing
    When the client sends a list request
    Then the reply is a result

  @rule:result-type-present @must @passive @spec:basic/index#resulttype
  Scenario: Every result says what kind it is
    Why: resultType is how a client tells a final result from a request for input.
    Fix: put "resultType": "complete" on every final result, the empty ones too.

    # An extension that the client declares may add types. The rules of Tasks say where "task" may come.
    Then every result has "$.result.resultType" that is "complete", "input_required" or "task", or answers a request that has "$.params._meta['io.modelcontextprotocol/clientCapabilities'].extensions.*" and has "$.result.resultType" that is a string

  @rule:server-info-present @should @passive
  Scenario: Every result names the server
    Why: without a handshake, this is the only place where a client learns whom it talks to.
    The specification excuses a server that is configured to withhold it: skip this rule for one.
    Fix: put io.modelcontextprotocol/serverInfo in the _meta of every result.

    Then every result of any method has "$.result._meta['io.modelcontextprotocol/serverInfo']", unless it answers "subscriptions/listen"

  @rule:server-sends-no-requests @must @passive @spec:basic/patterns/index
  Scenario: The server sends no requests
    Why: clients of this revision never send a response, so the request hangs.
    Fix: ask for sampling, elicitation and roots in a result with the resultType "input_required".

    Then the server sends no request, apart from a "notifications/…" with an id

  @rule:removed-methods-refused @advice @spec:changelog#major-changes
  Scenario Outline: Methods that this revision removed do not succeed in it
    Why: a client that gets a result believes that a setting or a subscription holds, though nothing is kept between requests.
    Fix: serve these methods only after "initialize", and answer -32601 otherwise.

    When the client sends "<method>" with the invalid params <params>
    Then the reply is not a result

    Examples:
      | method           | params            |
      | ping             | {}                |
      | logging/setLevel | {"level": "info"} |

  @rule:initialize-refusal-names-versions @should @spec:basic/versioning#backward-compatibility-with-initialization-based-versions
  Scenario: A server without the handshake tells older clients what it speaks
    Why: this error is all that the user of an older client gets to see.
    Fix: name your supported versions in the error with which you refuse "initialize".

    Given the server has no handshake
    When the client opens the conversation with "initialize"
    Then the reply mentions the revision under test
