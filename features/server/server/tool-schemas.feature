@spec:server/tools#tool
Feature: Tool schemas

  @rule:tool-input-schema-valid @must
  Scenario: An inputSchema is JSON Schema
    Why: hosts pass it to model APIs, which refuse the whole request over one invalid schema.
    Fix: correct the schema, or name the dialect that it is written in with "$schema". From 2025-11-25 the default is 2020-12.

    Given the server answers "tools/list"
    Then every "inputSchema" is valid in its dialect

  @rule:tool-output-schema-valid @must @since:2025-06-18
  Scenario: An outputSchema is JSON Schema
    Why: clients compile it to check each result, and cannot use the tool when that fails.
    Fix: correct the schema, or name the dialect that it is written in with "$schema". From 2025-11-25 the default is 2020-12.

    Given the server answers "tools/list"
    Then every "outputSchema" is valid in its dialect

  @rule:tool-schema-refs-resolve @must
  Scenario: A $ref within a schema leads somewhere
    Why: no validator can compile a schema that refers to a part that it lacks.
    Fix: put "$defs" at the root of each schema that uses them. "#" is the root of that schema, not of the one it was cut from.

    Given the server answers "tools/list"
    Then no tool schema has a $ref that leads to "nothing"

  @rule:tool-schema-self-contained @advice @spec:2026-07-28/basic#ref-resolution
  Scenario: A schema refers to no other document
    Why: this is legal, but clients of 2026-07-28 may not fetch the document by default, and should then reject the schema.
    Fix: copy what you refer to into "$defs".

    Given the server answers "tools/list"
    Then no tool schema has a $ref that leads to "another document"

  @rule:tool-schema-dialect-known @advice @spec:2025-11-25/basic#schema-dialect
  Scenario: A schema names a dialect that validators know
    Why: any dialect is legal, but clients need to support only 2020-12, and answer one that they do not know with an error.
    Fix: set "$schema" to "https://json-schema.org/draft/2020-12/schema", or leave it out.

    Given the server answers "tools/list"
    Then every tool schema declares the dialect "draft-04", "draft-06", "draft-07", "2019-09", "2020-12" or "latest", or has no "$.$schema" that is a string

  @rule:tool-schema-patterns @advice
  Scenario: Patterns are ECMAScript regular expressions
    Why: JSON Schema only recommends this, but clients written in JavaScript cannot compile a schema with any other pattern.
    The TypeScript SDK compiles with the "u" flag, under which a needless backslash is an error too.
    Fix: write a pattern that new RegExp(pattern, "u") takes: no (?i), (?P<name>, \A or \Z, and in a class "-" comes last.

    Given the server answers "tools/list"
    Then every "pattern" and every key of "patternProperties" in a tool schema is an ECMAScript regular expression

  @rule:tool-header-annotation-valid @must @since:2026-07-28 @spec:server/tools#x-mcp-header
  Scenario: x-mcp-header annotations keep to their constraints
    Why: HTTP clients have to drop a tool with one bad annotation from the list.
    Fix: give each a header name of its own, and put it only on a string, integer or boolean that is reached through "properties" alone.

    Given the server answers "tools/list"
    Then every x-mcp-header is a unique HTTP token, on a string, a safe integer or a boolean reached through "properties" alone

  @rule:tool-header-not-secret @should @since:2026-07-28 @spec:server/tools#x-mcp-header
  Scenario: No secret is mirrored into a header
    Why: proxies and load balancers see headers, and log them.
    Fix: take x-mcp-header off the property.

    Given the server answers "tools/list"
    Then no x-mcp-header is on the format "password", or on a string named as a password, a secret, an API key or an access token

  @rule:tool-schema-property-keys @advice
  Scenario: Arguments have plain names
    Why: any name is legal, but with Claude, OpenAI and Cursor one odd name can fail every request that offers the tool.
    Fix: rename the argument, and map it to the odd name inside the tool.

    Given the server answers "tools/list"
    Then no inputSchema has "$.properties.*" that is not named like "^[A-Za-z0-9_.-]{1,64}$"

  @rule:tool-schema-array-items @advice
  Scenario: An array says what it holds
    Why: "items" is optional, but VS Code and OpenAI refuse a tool that has an array without it.
    Fix: add "items". In mcp-go, pass mcp.Items or mcp.WithStringItems to mcp.WithArray.

    Given the server answers "tools/list"
    Then every subschema of an inputSchema has "$.items", or has "$.$ref", or has no "$.type" that contains "array"

  @rule:tool-schema-root-combinator @advice
  Scenario: An inputSchema has no oneOf, anyOf or allOf at its root
    Why: they are legal there, but Claude refuses every request that offers such a tool.
    Fix: merge the alternatives into one object and check the combination in the tool, or move them into a property.

    Given the server answers "tools/list"
    Then no inputSchema has "$.oneOf", or has "$.anyOf", or has "$.allOf"

  @rule:tool-schema-type-array @advice
  Scenario: Each "type" in an inputSchema is one name
    Why: a list such as ["null", "array"] is legal, but Gemini refuses it.
    Fix: give one type, and make the property optional instead of nullable. The official Go SDK infers such a list for each
    pointer and slice: set Tool.InputSchema yourself, or for slices run with JSONSCHEMAGODEBUG=typeschemasnull=1.

    Given the server answers "tools/list"
    Then no subschema of an inputSchema has "$.type" that is an array

  @rule:tool-schema-inline @advice
  Scenario: An inputSchema has no $ref
    Why: references are legal, but Gemini refuses them.
    Fix: write each definition out where it is used.

    Given the server answers "tools/list"
    Then no subschema of an inputSchema has "$.$ref"

  @rule:tool-schema-enum-empty @advice
  Scenario: No enum in an inputSchema has an empty value
    Why: "" is a legal value, but Gemini refuses it.
    Fix: take "" out, and make the property optional.

    Given the server answers "tools/list"
    Then no subschema of an inputSchema has "$.enum[*]" that is ""

  @rule:tool-output-schema-draft-07 @advice @since:2025-06-18
  Scenario: An outputSchema does not declare draft-07
    Why: the dialect is legal, but Claude refuses a tool whose outputSchema declares it.
    Fix: write the schema in 2020-12. McpServer in @modelcontextprotocol/sdk 1.x declares draft-07 and has no option for it:
    move to @modelcontextprotocol/server 2, which writes 2020-12.

    Given the server answers "tools/list"
    Then no outputSchema declares the dialect "draft-07"
