@spec:server/resources#reading-resources
Feature: Resources

  @rule:client-resource-contents @advice
  Scenario: A resource is read as text or as bytes
    Why: one read may return several parts, of either kind.
    Fix: decode text and blob for each part.

    Given on "resources/read" the server answers {"contents": [{"uri": "file:///a", "text": "é"}, {"uri": "file:///b", "blob": "AAH+/w=="}]}
    When the caller reads the resource "file:///"
    Then the last "resources/read" has the params {"uri": "file:///"}
    And the result has {"contents": [{"text": "é", "blob": null}, {"blob": "AAH+/w==", "text": null}]}

  @rule:client-resource-missing @advice @spec:server/resources#error-handling
  Scenario: An unknown resource is an error with the server's code
    Why: the caller has to tell it from an empty one.
    Fix: return the error response as a *protocol.Error.

    Given on "resources/read" the server answers with the error -32002
    When the caller reads the resource "file:///missing"
    Then the call fails with the MCP error -32002
