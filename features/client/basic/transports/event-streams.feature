@http @since:2025-03-26 @spec:basic/transports#sending-messages-to-the-server @spec:2026-07-28/basic/transports/streamable-http#receiving-messages
Feature: Reading event streams
  In what the server writes, \n and \r are line ends, ${id} is the id of the request,
  and HIDDEN a list with only the tool "hidden", which a client calls if it has read that list.

  @rule:client-sse-line-ends @must @driven
  Scenario Outline: A line may end in LF, CRLF or CR
    Why: the format allows all three, and Python servers write CRLF.
    Fix: end a line at CRLF, at LF and at CR, also where the CR is the last byte of the stream.

    Given the client reads event streams
    And on "tools/list" the server writes 'event: message<end>data: {"jsonrpc":"2.0","id":${id},"result":HIDDEN}<end><end>'
    When the client goes through its routine
    Then the client has called "hidden"

    Examples:
      | end    |
      | \\r\\n |
      | \\r    |

  @rule:client-sse-split-crlf @must @driven
  Scenario: A CRLF that is split across two reads is one line end
    Why: counted as two, it ends the event in the middle of its message.
    Fix: remember across reads that the last byte was a CR.

    Given the client reads event streams
    And on "tools/list" the server writes 'data: {"jsonrpc":"2.0","id":${id},\r'
    And then it pauses for 50 ms
    And then it writes '\ndata: "result":HIDDEN}\r\n\r\n'
    When the client goes through its routine
    Then the client has called "hidden"

  @rule:client-sse-data-lines @must @driven
  Scenario: Several data lines are one message
    Why: a server that indents its JSON sends a data line for each line of it.
    Fix: join the data lines of an event with LF.

    Given the client reads event streams
    And on "tools/list" the server writes 'data: {"jsonrpc":"2.0",\ndata: "id":${id},\ndata:"result":HIDDEN}\n\n'
    When the client goes through its routine
    Then the client has called "hidden"

  @rule:client-sse-noise @must @driven
  Scenario Outline: What is no message is passed over
    Why: servers send comments to keep a connection alive, and an empty event to give it an id.
    Fix: ignore comments, unknown fields, a leading byte-order mark and events without data.

    Given the client reads event streams
    And on "tools/list" the server writes '<noise>data: {"jsonrpc":"2.0","id":${id},"result":HIDDEN}\n\n'
    When the client goes through its routine
    Then the client has called "hidden"

    Examples:
      | noise              |
      | : keep-alive\\n\\n |
      | flavour: plain\\n  |
      | \\uFEFF            |

    @since:2025-11-25 @until:2025-11-25
    Examples:
      | noise               |
      | id: 1\\ndata:\\n\\n |

  @rule:client-sse-unicode-separator @must @driven
  Scenario: U+2028 is text, and no line end
    Why: JSON may hold it unescaped, and some line splitters break there.
    Fix: split at CR and LF only.

    Given the client reads event streams
    And on "tools/list" the server lists the tool "hidden", described as 'one\u2028two'
    When the client goes through its routine
    Then the client has called "hidden"

  @rule:client-sse-ends-early @advice
  Scenario: A stream that ends without the response fails the call
    Why: waiting would hang, and repeating the call could run the tool twice.
    Fix: with no event id to resume from, return transport.ErrNoReply.

    Given on "tools/call" the server writes ': nothing more\n\n'
    When the caller calls the tool "motto"
    Then the call fails as "no reply"
    And the client has sent "tools/call" once
