@passive @spec:server/tools#tool-result
Feature: Content

  @rule:content-base64 @must @spec:server/resources#security-considerations
  Scenario: Binary data is base64
    Why: clients decode it as it stands, and fail on a data: URL, on base64url or on raw bytes.
    Fix: send standard base64 with nothing in front of it.

    Then every result, request or notification has a valid "base64" wherever its shape has one

  @rule:content-uri @must @spec:server/resources#resource @spec:2025-06-18/server/resources#custom-uri-schemes
  Scenario: URIs are URIs
    Why: a client that parses each one refuses the whole result over a bare path or a space.
    Fix: give each URI a scheme, and percent-encode what RFC 3986 does not allow.

    Then every result, request or notification has a valid "RFC 3986 URI" wherever its shape has one

  @rule:content-uri-template @must @spec:server/resources#resource-templates
  Scenario: URI templates follow RFC 6570
    Why: clients expand the template with a library that refuses other syntax.
    Fix: write variables as {name}, with letters, digits and "_". Use {+path} for a value with slashes.

    Then every result, request or notification has a valid "RFC 6570 URI template" wherever its shape has one

  @rule:content-mime-type @must @spec:server/prompts#image-content
  Scenario: Images and sounds have a media type
    Why: hosts pass it to model APIs, which refuse "png" where "image/png" belongs.
    Fix: set mimeType to a type and a subtype.

    Then every result, request or notification has a valid "media type" wherever its shape has one

  @rule:content-timestamp @advice @since:2025-06-18 @spec:server/resources#annotations
  Scenario: Timestamps are ISO 8601, with seconds and a time zone
    Why: the schema asks for this without a MUST, but clients built on the TypeScript SDK refuse the whole result over another format.
    Fix: write times as 2025-01-12T15:00:58Z. Python's isoformat() leaves the zone out unless the datetime has one.

    Then every result, request or notification has a valid "ISO 8601 timestamp" wherever its shape has one

  @rule:embedded-resource-capability @should @since:2025-06-18 @spec:server/tools#embedded-resources
  Scenario: A server whose tools embed resources declares resources
    Why: hosts offer to open the resource, and cannot without the capability.
    Fix: declare "resources" and answer "resources/read", or return plain text.

    Then every success of "tools/call" that has "$.result.content[*].type" that is "resource" comes from a server that declares "resources"

  @rule:prompt-resource-mime-type @advice @spec:server/prompts#embedded-resources
  Scenario: A resource in a prompt has a mimeType
    Why: the prose makes this a MUST and the schema makes it optional, so it is downgraded. Hosts go by it to choose how to show the resource.
    Fix: set mimeType on the embedded resource.

    Then every "$.result.messages[*].content.resource" in a success of "prompts/get" has "$.mimeType", unless it is not an object
