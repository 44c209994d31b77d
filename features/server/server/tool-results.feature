@passive @spec:server/tools#tool-result
Feature: Results in hosts
  What is legal in the result of a tool, and does not reach the model in some host.

  @rule:tool-content-present @advice
  Scenario: A success has some content
    Why: an empty list is legal, but Anthropic's connector turns it into an error, and the model cannot tell "nothing found" from a fault.
    Fix: return a text block that says that there is nothing.
    In short: returns "content": []
    Breaks claude: https://github.com/outline/outline/issues/12864 (2026-06-30)

    Then no success of "tools/call" has "$.result.content" that is [], unless it has "$.result.structuredContent"

  @rule:tool-structured-complete @advice @since:2025-06-18 @spec:server/tools#structured-content
  Scenario: Structured content holds all that the text says
    Why: where a result has structuredContent, Claude Code and Codex show the model nothing else.
    Fix: put what the text says into structuredContent too, or leave structuredContent and the outputSchema out.
    In short: has less in its structuredContent than in its text
    Breaks claude-code: https://github.com/browseros-ai/BrowserOS/issues/1560 (2026-07-16)
    Breaks codex: https://github.com/openai/codex/issues/38287 (2026-08-13)

    Then no success of "tools/call" that has "$.result.structuredContent" says more in its text than in its structuredContent

  @rule:tool-result-text-size @advice
  Scenario: A result has at most 100,000 characters of text
    Why: that is about 25,000 tokens. Claude Code refuses more or puts it in a file, and Codex cuts it.
    Fix: return a page or a summary by default, with an argument that asks for more.
    In short: returns over 100,000 characters of text
    Breaks claude-code: https://github.com/jamubc/gemini-mcp-tool/issues/6 (2025-07-11)
    Breaks codex: https://github.com/openai/codex/issues/14466 (2026-03-12)

    Then every success of "tools/call" has at most 100000 characters of text

  @rule:tool-result-size @advice
  Scenario: A result takes at most 1 MiB
    Why: Claude Desktop refuses a larger one.
    Fix: scale images down, and link to large files instead of embedding them.
    In short: returns over 1 MiB
    Breaks claude: https://github.com/CursorTouch/Windows-MCP/issues/155 (2026-03-28)

    Then every success of "tools/call" takes at most 1048576 bytes

  @rule:image-type-true @advice
  Scenario: An image is of the type that it names
    Why: Claude's API checks the bytes, and refuses every later turn of a conversation that holds such an image.
    Fix: take mimeType from the data, and not from a file's name or a default.
    In short: returns an image of another type than it names
    Breaks claude-code: https://github.com/llmsresearch/paperbanana/issues/58 (2026-02-26)

    Then no "$.result.content[?@.type=='image']" in a success of "tools/call" holds an image of another type than it names

  @rule:image-type-portable @advice
  Scenario: An image is PNG, JPEG, GIF or WebP
    Why: any type is legal, but Claude's API takes only these. Claude Code lost the whole session over another, up to its version 2.1.143.
    Fix: convert the image, or return SVG as text.
    In short: returns an image that is not PNG, JPEG, GIF or WebP
    Breaks claude-code: https://github.com/anthropics/claude-code/issues/58330 (2026-05-12)

    Then every "$.result.content[?@.type=='image'].mimeType" in a success of "tools/call" matches "^image/(png|jpeg|gif|webp)$", unless it does not contain "/"

  @rule:image-size-portable @advice
  Scenario: An image is at most 8,000 pixels wide and high
    Why: Claude's API refuses every later turn of a conversation that holds a larger one. A screenshot of a whole page often is.
    Fix: scale the image down, or cut it into parts.
    In short: returns an image of over 8,000 pixels on a side
    Breaks claude-code: https://github.com/ChromeDevTools/chrome-devtools-mcp/issues/879 (2026-02-03)

    Then no "$.result.content[?@.type=='image']" in a success of "tools/call" holds an image with a side of over 8000 pixels

  @rule:content-blob-portable @advice
  Scenario: A file that a result embeds is text or an image
    Why: any blob is legal, but Claude fails the call over a PDF or a CSV file in one.
    Fix: embed it as text, or return a link to it. Return an image as an image block, with a type such as image/png.
    In short: embeds a blob that is no image
    Breaks claude: https://github.com/anthropics/claude-code/issues/94746 (2026-09-16)

    Then every "$.result.content[?@.resource.blob].resource" in a success of "tools/call" has "$.mimeType" that matches "^image/"

  @rule:text-whole-characters @advice
  Scenario: No text is cut in the middle of a character
    Why: JSON can carry half of a surrogate pair, but Claude's API refuses every later turn of a conversation that holds one.
    Fix: cut strings by code points. In JavaScript, call toWellFormed() on what you have cut.
    In short: returns half of a surrogate pair
    Breaks claude: https://github.com/microsoft/playwright-mcp/issues/1410 (2026-02-17)

    Then no result has half of a surrogate pair
