@spec:server/tools#tool
Feature: Tool schemas

  @rule:tool-input-schema-valid @must
  Scenario: An inputSchema is JSON Schema
    Why: hosts pass it to model APIs, which refuse the whole request over one invalid schema.
    Fix: correct the schema, or name the dialect that it is written in with "$schema". From 2025-11-25 the default is 2020-12.
    In short: has an inputSchema that is not JSON Schema

    Given the server answers "tools/list"
    Then every "inputSchema" is valid in its dialect

  @rule:tool-output-schema-valid @must @since:2025-06-18
  Scenario: An outputSchema is JSON Schema
    Why: clients compile it to check each result, and cannot use the tool when that fails.
    Fix: correct the schema, or name the dialect that it is written in with "$schema". From 2025-11-25 the default is 2020-12.
    In short: has an outputSchema that is not JSON Schema

    Given the server answers "tools/list"
    Then every "outputSchema" is valid in its dialect

  @rule:tool-schema-refs-resolve @must
  Scenario: A $ref within a schema leads somewhere
    Why: no validator can compile a schema that refers to a part that it lacks.
    Fix: put "$defs" at the root of each schema that uses them. "#" is the root of that schema, not of the one it was cut from.
    In short: has a $ref that leads nowhere

    Given the server answers "tools/list"
    Then no tool schema has a $ref that leads to "nothing"

  @rule:tool-schema-self-contained @advice @spec:2026-07-28/basic#ref-resolution
  Scenario: A schema refers to no other document
    Why: this is legal, but clients of 2026-07-28 may not fetch the document by default, and should then reject the schema.
    Fix: copy what you refer to into "$defs".
    In short: refers to another document in a schema

    Given the server answers "tools/list"
    Then no tool schema has a $ref that leads to "another document"

  @rule:tool-schema-dialect-known @advice @spec:2025-11-25/basic#schema-dialect
  Scenario: A schema names a dialect that validators know
    Why: any dialect is legal, but clients need to support only 2020-12, and answer one that they do not know with an error.
    Fix: leave "$schema" out.
    In short: names a dialect that validators do not know

    Given the server answers "tools/list"
    Then every tool schema declares the dialect "draft-04", "draft-06", "draft-07", "2019-09", "2020-12" or "latest", or has no "$.$schema" that is a string

  @rule:tool-schema-patterns @advice
  Scenario: Patterns are ECMAScript regular expressions
    Why: JSON Schema only recommends this, but clients written in JavaScript cannot compile a schema with any other pattern.
    The TypeScript SDK compiles with the "u" flag, under which a needless backslash is an error too.
    Fix: write a pattern that new RegExp(pattern, "u") takes: no (?i), (?P<name>, \A or \Z, and in a class "-" comes last.
    In short: has a pattern that JavaScript cannot compile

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
    Why: any name is legal, but one odd name fails every request to Claude that offers the tool, and Claude Code drops the tool.
    Fix: rename the argument, and map it to the odd name inside the tool.
    In short: has an argument with an odd name
    Breaks claude: https://github.com/anthropics/claude-code/issues/24272 (2026-02-08)
    Breaks claude-code: https://github.com/anthropics/claude-code/issues/92648 (2026-09-07)

    Given the server answers "tools/list"
    Then no inputSchema has "$.properties.*" that is not named like "^[A-Za-z0-9_.-]{1,64}$"

  @rule:tool-schema-array-items @advice
  Scenario: An array says what it holds
    Why: "items" is optional, but VS Code and OpenAI refuse a tool that has an array without it.
    Fix: add "items".
    Fix in python, python-fastmcp: a tuple gets only "prefixItems": take a list or a model instead.
    Fix in mcp-go: pass mcp.Items or mcp.WithStringItems to mcp.WithArray.
    In short: has an array without "items"
    Breaks vscode: https://github.com/typesense/typesense/issues/3059 (2026-09-20)
    Breaks openai: https://github.com/bnb-chain/bnbchain-mcp/issues/68 (2026-03-30)

    Given the server answers "tools/list"
    Then every subschema of an inputSchema has "$.items", or has "$.$ref", or has no "$.type" that contains "array"

  @rule:tool-schema-root-combinator @advice
  Scenario: An inputSchema has no oneOf, anyOf or allOf at its root
    Why: they are legal there, but the APIs of Claude and OpenAI refuse every request that offers such a tool.
    Fix: merge the alternatives into one object and check the combination in the tool, or move them into a property.
    In short: has oneOf, anyOf or allOf at the root of its inputSchema
    Breaks claude: https://github.com/makenotion/notion-mcp-server/issues/341 (2026-08-05)
    Breaks claude-code: https://github.com/opentokenz/mcpx/issues/28 (2026-09-21)
    Breaks openai: https://github.com/dcc-mcp/dcc-mcp-blender/issues/64 (2026-05-30)
    Breaks codex: https://github.com/openai/codex/issues/42283 (2026-09-02)

    Given the server answers "tools/list"
    Then no inputSchema has "$.oneOf", or has "$.anyOf", or has "$.allOf"

  @rule:tool-schema-type-array @advice
  Scenario: Each "type" in an inputSchema is one name
    Why: a list such as ["null", "array"] is legal, but the function declarations of Gemini take one name, and hosts that convert to them fail.
    Fix: give one type, and make the property optional instead of nullable.
    Fix in go: each pointer and slice gets such a list: set Tool.InputSchema yourself, or for slices run with JSONSCHEMAGODEBUG=typeschemasnull=1.
    In short: has a list of types
    Breaks gemini: https://github.com/google-gemini/gemini-cli/issues/21094 (2026-03-04)

    Given the server answers "tools/list"
    Then no subschema of an inputSchema has "$.type" that is an array

  @rule:tool-schema-inline @advice
  Scenario: An inputSchema has no $ref
    Why: references are legal, but Gemini refuses them, and the Cowork sessions of Claude send such an argument as a string.
    Fix: write each definition out where it is used.
    Fix in python: pydantic writes a $ref for each nested model and enum: take plain arguments and Literal.
    In short: has a $ref in its inputSchema
    Breaks gemini: https://github.com/google-gemini/gemini-cli/issues/13326 (2025-11-18)
    Breaks claude: https://github.com/anthropics/claude-code/issues/81477 (2026-07-26)

    Given the server answers "tools/list"
    Then no subschema of an inputSchema has "$.$ref"

  @rule:tool-schema-enum-empty @advice
  Scenario: No enum in an inputSchema has an empty value
    Why: "" is a legal value, but Gemini refuses it.
    Fix: take "" out, and make the property optional.
    In short: has "" in an enum
    Breaks gemini: https://github.com/sbroenne/mcp-server-excel/issues/607 (2026-04-24)

    Given the server answers "tools/list"
    Then no subschema of an inputSchema has "$.enum[*]" that is ""

  @rule:tool-output-schema-draft-07 @advice @since:2025-06-18
  Scenario: An outputSchema does not declare draft-07
    Why: the dialect is legal, but in the Cowork and Code sessions of Claude Desktop each call of such a tool fails.
    Its chat and the command line of Claude Code take it.
    Fix: write the schema in 2020-12.
    Fix in typescript-1: McpServer declares draft-07 and has no option for it: move to @modelcontextprotocol/server 2.
    In short: declares draft-07 in its outputSchema
    Breaks claude: https://github.com/anthropics/claude-code/issues/90245 (2026-09-21)

    Given the server answers "tools/list"
    Then no outputSchema declares the dialect "draft-07"

  @rule:tool-output-schema-tuple @advice @since:2025-06-18
  Scenario: An outputSchema has no closed tuple
    Why: a validator of draft-07 ignores "prefixItems" and reads "items": false as "no items", so Cursor refuses correct results.
    Fix: leave "items": false out, and give the length with "minItems" and "maxItems".
    In short: has a closed tuple in its outputSchema
    Breaks cursor: https://github.com/ScriptedAlchemy/agent-bundle/issues/563 (2026-09-04)

    Given the server answers "tools/list"
    Then no subschema of an outputSchema has "$.prefixItems" and has "$.items" that is false

  @rule:tool-schema-tuple @advice
  Scenario: An array in an inputSchema has one schema for its items
    Why: a list under "items" is a tuple in draft-07. Claude's API reads every schema as 2020-12, and refuses each request that offers the tool.
    Fix: give one schema under "items", with "minItems" and "maxItems", or take an object instead.
    In short: has a list under "items"
    Breaks claude-code: https://github.com/AlexGladkov/claude-in-mobile/issues/55 (2026-08-13)

    Given the server answers "tools/list"
    Then no subschema of an inputSchema has "$.items" that is an array

  @rule:tool-schema-enum-strings @advice
  Scenario: An enum in an inputSchema holds strings
    Why: any value is legal, but Gemini's function declarations take only strings there.
    Fix: write the values as strings, or give numbers by "minimum" and "maximum".
    In short: has an enum of numbers or booleans
    Breaks gemini: https://github.com/kensho-technologies/kfinance/issues/128 (2026-05-21)

    Given the server answers "tools/list"
    Then no subschema of an inputSchema has "$.enum[*]" that is a number or a boolean

  @rule:tool-schema-required-defined @advice
  Scenario: An inputSchema defines the properties that it requires
    Why: this is legal, but the model is not told what to send, and Gemini refuses the request.
    Fix: add the property, or take its name out of "required".
    In short: requires a property that it does not define
    Breaks gemini: https://github.com/google-gemini/gemini-cli/issues/1458 (2025-06-25)

    Given the server answers "tools/list"
    Then every subschema of an inputSchema defines each property that it requires, or has no "$.properties", or has "$['$ref','allOf','anyOf','oneOf','patternProperties']"

  @rule:tool-schema-pattern-unicode @advice
  Scenario: No pattern in an inputSchema has a Unicode property
    Why: \p{L} is legal, but OpenAI and Vertex AI cannot compile it, and refuse each request that offers the tool.
    Fix: leave the pattern out of the schema, and check it in the tool.
    In short: has \p{…} in a pattern
    Breaks openai, gemini: https://github.com/langfuse/langfuse/issues/14770 (2026-07-03)

    Given the server answers "tools/list"
    Then no subschema of an inputSchema has "$.pattern" that matches "\\[pP]\{"

  @rule:tool-schema-pattern-lookaround @advice
  Scenario: No pattern in an inputSchema looks ahead or behind
    Why: (?=…) and (?!…) are legal, but OpenAI's API refuses each request that offers the tool.
    Fix: leave the pattern out of the schema, and check it in the tool.
    Fix in typescript-1, typescript-2: z.email() writes such a pattern: use z.string() with a refinement.
    In short: has a lookahead or lookbehind in a pattern
    Breaks openai: https://github.com/cline/cline/issues/14019 (2026-09-10)

    Given the server answers "tools/list"
    Then no subschema of an inputSchema has "$.pattern" that matches "(^|[^\\])\(\?<?[=!]"

  @rule:tool-schema-bounds @advice
  Scenario: No bound in an inputSchema is the limit of a 64-bit integer
    Why: JavaScript rounds it to a number that is too large for one, and Claude then refuses each request that offers the tool.
    Fix: leave such a bound out, or keep it within 9007199254740991.
    In short: has a bound at the limit of a 64-bit integer
    Breaks claude, claude-code: https://github.com/RevenueCat/ai-toolkit/issues/26 (2026-06-20)

    Given the server answers "tools/list"
    Then no subschema of an inputSchema has "$['maximum','exclusiveMaximum']" that is from 9.2e18 to 1.9e19, or has "$['minimum','exclusiveMinimum']" that is from -9.3e18 to -9.2e18

  @rule:tool-schema-size @advice
  Scenario: An inputSchema takes at most 16 KiB
    Why: any size is legal, but Claude drops a tool with a larger one and tells nobody, and Codex cuts its structure down.
    Fix: split the tool, or take a loose object and check it in the tool.
    In short: has an inputSchema of over 16 KiB
    Breaks claude: https://github.com/anthropics/claude-code/issues/77296 (2026-07-13)
    Breaks codex: https://github.com/openai/codex/issues/43902 (2026-09-11)

    Given the server answers "tools/list"
    Then every inputSchema takes at most 16384 bytes
