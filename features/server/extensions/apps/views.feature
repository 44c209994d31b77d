@extension:io.modelcontextprotocol/ui
Feature: Apps extension: views

  @rule:ext-apps-uri-scheme @must @spec:apps#content-requirements
  Scenario: A view's URI starts with ui://
    Why: hosts refuse any other link.
    Fix: register the view as ui://NAME, and return its HTML from resources/read. A web address cannot be a view.
    In short: has a view whose URI does not start with ui://

    Then every view's URI matches "^ui://"

  @rule:ext-apps-view-exists @must @spec:apps#behavior
  Scenario: A view that a tool links to can be read
    Why: the host shows an error in its place.
    Fix: register a resource under the very URI of _meta.ui.resourceUri. It need not be listed.
    In short: is a view that cannot be read

    Then every read of a view is a result
    And no read of a view has "$.result.contents" that is []

  @rule:ext-apps-view-type @must @spec:apps#content-requirements
  Scenario: A view has the type text/html;profile=mcp-app
    Why: hosts render nothing else.
    Fix: set that mimeType in the contents that resources/read returns, and not only in the list.
    In short: is a view without the type text/html;profile=mcp-app

    Then every view has "$.mimeType" that matches "(?i)^text/html\s*(;.*)?;\s*profile=.?mcp-app.?\s*(;.*)?$"

  @rule:ext-apps-listed-type @should @spec:apps#ui-resource-format
  Scenario: A view's entry in the list has the type of a view
    Why: hosts go by the list to find the views that they review or load ahead.
    Fix: register the resource with the mimeType text/html;profile=mcp-app.

    Then every listed view has "$.mimeType" that matches "(?i)^text/html\s*(;.*)?;\s*profile=.?mcp-app.?\s*(;.*)?$"

  @rule:ext-apps-view-html @must @spec:apps#content-requirements
  Scenario: A view is an HTML5 document
    Why: a host loads it into a frame as it is. Without the doctype, the browser lays it out in quirks mode.
    Fix: return the whole document, from <!DOCTYPE html> on, as text or as a blob in base64.
    In short: is a view that is no HTML5 document

    Then every view is an HTML5 document

  @rule:ext-apps-view-plain @advice @spec:apps#ui-resource-format
  Scenario: A view comes alone, under its own URI, with its type spelled as usual
    Why: the rest is legal, but a host may take the first of the contents, look for the URI, or compare the type as text.
    Fix: return one content, with the URI of the request and exactly "text/html;profile=mcp-app".

    Then no read of a view has "$.result.contents[1]"
    And every view has the URI that was asked for
    And no view has "$.mimeType" that matches "(?i)^text/html\s*(;.*)?;\s*profile=.?mcp-app.?\s*(;.*)?$" and has "$.mimeType" that is not "text/html;profile=mcp-app"

  @rule:ext-apps-view-self-contained @advice @spec:apps#content-requirements
  Scenario: A view needs no file beside it
    Why: a host has only the one document, and a relative address leads to the host's own sandbox. The view stays blank.
    Fix: inline the scripts and styles, as vite-plugin-singlefile does, or give them a full address whose origin is in resourceDomains.
    In short: is a view that loads a script or a style by a relative address

    Then every view loads no script or style by a relative address

  @rule:ext-apps-view-meta @must @spec:apps#ui-resource-format
  Scenario: A view's _meta.ui is well formed
    Why: a host that cannot read the CSP blocks all that the view loads.
    Fix: give csp arrays of strings, each permission as {}, domain as a string and prefersBorder as a boolean. That holds in the contents and in the list.

    Then every view's _meta.ui fits the schema:
      """
      {
        "type": "object",
        "properties": {
          "csp": {
            "type": "object",
            "patternProperties": {"^(connect|resource|frame|baseUri)Domains$": {"type": "array", "items": {"type": "string"}}}
          },
          "permissions": {
            "type": "object",
            "patternProperties": {"^(camera|microphone|geolocation|clipboardWrite)$": {"type": "object"}}
          },
          "domain": {"type": "string"},
          "prefersBorder": {"type": "boolean"}
        }
      }
      """

  @rule:ext-apps-settings-placed @advice @spec:apps#4-content-security-policy-enforcement
  Scenario: A view's settings are where hosts read them
    Why: other members are legal, and are ignored. The view then runs with no CSP of its own, and loads nothing.
    Fix: a tool's _meta.ui has resourceUri and visibility. Put csp, permissions, domain and prefersBorder under _meta.ui of the view's contents, with the lists of csp in camel case.
    In short: has settings for a view where no host reads them

    Then no "$._meta.ui.*" in a tool of an app is named like "^(csp|permissions|domain|prefersBorder|resource(URI|UR[Ll]|Url|[-_]?ur[il])|[Uu][Rr][IiLl])$"
    And no view has "$._meta['csp','permissions','domain','prefersBorder']"
    And no read of a view has "$.result._meta.ui" and has no "$.result.contents[0]._meta.ui"
    And every "$.csp.*" in a view's _meta.ui is named like "^(connect|resource|frame|baseUri)Domains$"

  @rule:ext-apps-csp-origins @advice @spec:apps#ui-resource-format
  Scenario: The lists of a CSP hold origins
    Why: a host writes them into its policy, and drops or refuses anything else.
    Fix: write one origin in each string, with its scheme, as in "https://cdn.example.com" or "https://*.example.com".

    Then every "$.csp.*[*]" in a view's _meta.ui that is a string matches "^([a-z][a-z0-9+.-]*://[^\s;,'/]+(/[^\s;,']*)?|data:|blob:)$"

  @rule:ext-apps-csp-declared @advice @spec:apps#host-behavior
  Scenario: A view's CSP declares what it loads
    Why: hosts block every other origin, so the view stays blank or half drawn. Whether the code that names one ever runs does not show.
    Fix: add the origin to _meta.ui.csp: resourceDomains for scripts, styles, fonts and media, connectDomains for requests, frameDomains for frames. Or inline it.
    In short: is a view that loads from an origin which its CSP does not declare

    Then every view loads only from origins that its CSP declares
