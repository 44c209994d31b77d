@http @since:2025-03-26
Feature: Authorization
  Authorization is optional. A server "uses OAuth" if it turns away a client that has no token, and
  also names OAuth metadata or a scope in its challenge, publishes such metadata, or lets a made-up bearer token in.
  A fixed key behind a plain Bearer challenge is a scheme of the server's own, which every revision allows.
  The requests that may need credentials are the opening one, each declared list, and a call of a
  tool that does not exist. The user's own token is never part of a probe.

  @rule:auth-missing-token-401 @must @sse @spec:basic/authorization#error-handling
  Scenario: A request without a token is answered with 401
    Why: only 401 makes a client start a login. With 403 or a redirect, the user sees a dead server.
    Fix: answer 401 when the Authorization header is missing. Keep 403 for a valid token that lacks a scope.
    In short: does not answer a request without a token with 401

    Given the server uses OAuth
    When the client sends each request that needs credentials with no token
    Then each reply has the status 401

  @rule:auth-bad-token-401 @must @sse @spec:basic/authorization#token-handling
  Scenario: An invalid token is answered with 401
    Why: a server that serves it is open to everyone. With any other refusal, a client does not renew an expired token.
    Fix: validate the token on every request, and answer 401 if it is unknown, expired or meant for another server.

    Given the server uses OAuth
    When the client sends each request that needs credentials with a made-up token
    Then each reply has the status 401

  @rule:auth-session-no-credential @must @sse @until:2025-11-25 @spec:basic/authorization#token-requirements
  Scenario Outline: A session id does not stand in for a token
    Why: session ids end up in logs and proxies. Whoever reads one could act as the user, even after the token has expired.
    Fix: check the token on every request, before you look the session up. On HTTP+SSE, guard the message endpoint too.

    Given the server uses OAuth
    And the server accepts the run's credentials
    And the opening request with no token gets 401
    And the opening request with <credentials> gets 401
    When the client sends a protected request inside an authorized session with <credentials>
    Then each reply has the status 401

    Examples:
      | case      | credentials     |
      | no-token  | no token        |
      | bad-token | a made-up token |

  @rule:auth-every-method @must @until:2025-11-25 @spec:basic/authorization#token-requirements
  Scenario Outline: GET and DELETE need a token too
    Why: whoever knows a session id could otherwise read the user's notifications, or end the session.
    A server that lacks the method may say so first, with 400, 404 or 405.
    Fix: put the token check in front of the whole endpoint, not only its POST route.

    Given the server uses OAuth
    And the server accepts the run's credentials
    And the opening request with no token gets 401
    And the opening request with <credentials> gets 401
    When the client sends GET and DELETE inside an authorized session with <credentials>
    Then each reply has the status 401, 400, 404 or 405

    Examples:
      | case      | credentials     |
      | no-token  | no token        |
      | bad-token | a made-up token |

  @rule:auth-enforced @advice @sse @since:2025-06-18 @spec:basic/authorization#token-handling
  Scenario: A server that calls itself protected asks for a token
    Why: serving everyone is legal, and single tools may still be guarded. But a token check that was never mounted looks
    the same, and a client that logs in on a 401 never does.
    Fix: mount the token check on the MCP endpoint, or remove the metadata.
    Breaks claude: https://github.com/anthropics/claude-ai-mcp/issues/1065 (2026-09-22)

    Given the run has a bearer token, and the metadata at a well-known URL calls this server protected
    Then some request that may need credentials is refused with no token

  @rule:auth-query-token-refused @must @sse @spec:basic/authorization#token-requirements
  Scenario: A token in the query string opens nothing
    Why: URLs are kept in logs and histories, so OAuth 2.1 has servers ignore a token there.
    Fix: take the token from the Authorization header alone.

    Given the server uses OAuth
    When the client sends each request that needs credentials with a made-up token in the query string
    Then each reply is a refusal

  @rule:auth-query-token-ignored @advice @sse @spec:basic/authorization#token-requirements
  Scenario: A token in the query string is not looked at
    Why: a server that validates access_token from the URL probably accepts a real one there, which is forbidden.
    This is only advice because the proof would put the user's token in a URL.
    Fix: take the token from the Authorization header alone.

    Given the server uses OAuth
    And no first challenge has "$.error" that is "invalid_token", or else skip with "the server calls a missing token invalid too, so its challenge tells nothing"
    When the client sends each request that needs credentials with a made-up token in the query string
    Then no challenge has "$.error" that is "invalid_token"

  @rule:auth-challenge-present @should @sse @spec:basic/authorization#protocol-requirements
  Scenario: A 401 carries a challenge
    Why: the challenge tells a client which credentials to get. HTTP asks for one on every 401.
    Fix: send WWW-Authenticate: Bearer resource_metadata="URL", or the challenge of your own scheme.
    In short: sends a 401 without a challenge
    Breaks claude: https://github.com/anthropics/claude-ai-mcp/issues/748 (2026-08-02)

    Then each 401 has a Bearer challenge or, without OAuth, any challenge, unless the run got in by a header of the server's own

  @rule:auth-bad-token-challenged @must @sse @spec:basic/authorization#token-handling
  Scenario: The 401 for an invalid token carries a Bearer challenge
    Why: the refusal has to follow OAuth 2.1, which demands the challenge. A client whose token has expired starts its next login from it.
    Fix: send the same WWW-Authenticate header as for a missing token, with error="invalid_token".

    Given the server uses OAuth
    When the client sends each request that needs credentials with a made-up token
    Then each challenge that has the status 401 is present

  @rule:auth-challenge-error @should @sse @spec:basic/authorization#token-handling
  Scenario: The challenge says that a token was invalid
    Why: the error code tells a client to renew its token.
    Fix: add error="invalid_token" to the challenge when the request had a token.

    Given the server uses OAuth
    And the challenge for a made-up token is present, or else skip with "a made-up token gets no 401 with a Bearer challenge"
    Then the challenge for a made-up token has "$.error"

  @rule:auth-challenge-names-metadata @must @sse @since:2025-06-18 @until:2025-06-18 @spec:basic/authorization#authorization-server-location
  Scenario: The challenge names the metadata
    Why: a client of this revision need not try the well-known URLs.
    Fix: add resource_metadata="URL" to the Bearer challenge of every 401.

    Given the server uses OAuth
    And the server publishes protected resource metadata
    And the first challenge has the status 401, or else skip with "the server refuses unauthenticated requests, but not with 401"
    Then the first challenge has "$.resource_metadata"
    And the challenge for a made-up token has "$.resource_metadata", or does not have the status 401

  @rule:auth-challenge-scope @should @sse @since:2025-11-25
  @spec:basic/authorization#protected-resource-metadata-discovery-requirements @spec:2026-07-28/basic/authorization#scope-selection-strategy
  Scenario: The challenge names the scopes to ask for
    Why: without them, a client asks the user for every scope that the metadata lists.
    Fix: add scope="…" to the challenge, with the scopes that the request needs.

    Given the server uses OAuth
    And the server publishes protected resource metadata
    And the first challenge is present, or else skip with "the server sends no Bearer challenge"
    And the list of scopes is not [], or else skip with "the server names no scopes anywhere"
    Then the first challenge has "$.scope"

  @rule:auth-no-offline-access @should @since:2026-07-28 @spec:basic/authorization#refresh-tokens
  Scenario: The resource does not ask for offline_access
    Why: whether to hold a refresh token is for the client and the authorization server to decide.
    Fix: list offline_access only in the authorization server's metadata.

    Given the server uses OAuth
    And the server publishes protected resource metadata
    Then the list of scopes does not contain "offline_access"

  @rule:auth-metadata-found @must @sse @since:2025-06-18
  @spec:basic/authorization#authorization-server-location @spec:2025-11-25/basic/authorization#protected-resource-metadata-discovery-requirements
  @spec:2026-07-28/basic/authorization/authorization-server-discovery#protected-resource-metadata-discovery-requirements
  Scenario: A 401 leads to protected resource metadata
    Why: the metadata is a client's only way to learn where to log in.
    Fix: serve it, without asking for a token, at /.well-known/oauth-protected-resource followed by the endpoint's path,
    and name that URL in the challenge as resource_metadata.
    In short: sends a 401 that leads to no metadata
    Breaks claude: https://github.com/anthropics/claude-ai-mcp/issues/136 (2026-04-07)
    Breaks claude-code: https://github.com/vincentmakes/turbo-ea/issues/761 (2026-07-05)

    Given the server uses OAuth
    Then the protected resource metadata is discoverable

  @rule:auth-metadata-shape @must @sse @since:2025-06-18
  @spec:basic/authorization#authorization-server-location @spec:2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-location
  Scenario: The protected resource metadata has the form of RFC 9728
    Why: clients validate the document, and give up on the login if it does not parse.
    Fix: send it as application/json, with "resource" as a URL and each list as an array.

    Given the server uses OAuth
    And the server publishes protected resource metadata
    Then the protected resource metadata has "$.resource" that is a URL and has no "$.resource" that matches "#"
    And the protected resource metadata has the media type "application/json" and fits the schema:
      """
      {"properties": {
        "scopes_supported": {"type": ["array", "null"], "items": {"type": "string"}},
        "bearer_methods_supported": {"type": ["array", "null"], "items": {"type": "string"}},
        "resource_signing_alg_values_supported": {"type": ["array", "null"], "items": {"type": "string"}}
      }}
      """

  @rule:auth-metadata-resource @must @sse @since:2025-06-18
  @spec:basic/authorization#authorization-server-location @spec:2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-location
  Scenario: The metadata is about this server
    Why: a client discards metadata for another resource, since the token that it led to would be another server's.
    Fix: set "resource" to the URL that clients connect to. Behind a proxy that is the public one, so judge the server there.

    Given the server uses OAuth
    And the server publishes protected resource metadata
    Then its "resource" is the server's URL or one above it, unless it is malformed or has another name for this machine

  @rule:auth-metadata-servers @must @sse @since:2025-06-18
  @spec:basic/authorization#authorization-server-location @spec:2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-location
  Scenario: The metadata names an authorization server
    Why: RFC 9728 makes the list optional, but an MCP client has no other place to find one.
    Fix: put your authorization server's issuer URL in the array "authorization_servers".

    Given the server uses OAuth
    And the server publishes protected resource metadata
    Then the protected resource metadata has "$.authorization_servers" that has at least 1 items
    And each "$.authorization_servers[*]" in the protected resource metadata is a URL and does not match "[?#]"

  @rule:auth-server-metadata-found @must @sse @since:2025-06-18 @spec:basic/authorization#overview
  Scenario: Each authorization server publishes metadata
    Why: a client finds the login and token endpoints there.
    Fix: list the issuer URL itself, not one of its endpoints. For the issuer https://HOST/PATH,
    serve https://HOST/.well-known/oauth-authorization-server/PATH, or OpenID Connect discovery.

    Given the server uses OAuth
    Then each authorization server is discoverable

  @rule:auth-server-metadata-at-origin @should @sse @until:2025-03-26 @spec:basic/authorization#server-metadata-discovery
  Scenario: The server's origin publishes authorization server metadata
    Why: in this revision the origin is the authorization server. Without metadata, a client guesses /authorize, /token and /register.
    Fix: serve /.well-known/oauth-authorization-server at the root of the MCP server's host.

    Given the server uses OAuth
    Then each authorization server is discoverable

  @rule:auth-server-issuer @must @sse @since:2025-06-18
  @spec:basic/authorization#overview @spec:2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery
  Scenario: An authorization server's metadata names it as the issuer
    Why: a client has to discard metadata with another issuer, even one that differs by a final slash.
    Fix: copy the "issuer" of the authorization server's metadata into "authorization_servers", unchanged.

    Given the server uses OAuth
    Then the "issuer" in each authorization server's metadata is, letter for letter, the name that it is listed by

  @rule:auth-server-endpoints @must @sse @spec:basic/authorization#overview
  Scenario: An authorization server's metadata has what RFC 8414 requires
    Why: a client cannot log in without these members.
    Fix: give "token_endpoint" and, for the authorization code grant, "authorization_endpoint" and "response_types_supported".

    Given the server uses OAuth
    Then each authorization server that is discoverable has "$.token_endpoint" that is a URL
    And each authorization server that is discoverable has "$.authorization_endpoint" that is a URL, or has no grant "authorization_code"
    And each authorization server that is discoverable has "$.response_types_supported" that is not null, or has no grant "authorization_code"
    And each authorization server that is discoverable has the media type "application/json" and fits the schema:
      """
      {"properties": {
        "response_types_supported": {"type": ["array", "null"], "items": {"type": "string"}},
        "grant_types_supported": {"type": ["array", "null"], "items": {"type": "string"}},
        "scopes_supported": {"type": ["array", "null"], "items": {"type": "string"}}
      }}
      """

  @rule:auth-server-https @must @sse
  @spec:basic/authorization#security-considerations @spec:2025-06-18/basic/authorization#communication-security
  @spec:2026-07-28/basic/authorization/security-considerations#communication-security
  Scenario: Authorization endpoints use https
    Why: over plain http, anyone on the path can read codes and tokens. Loopback is let off, for development.
    Fix: publish https URLs. Behind a proxy that ends TLS, build them from the public address.

    Given the server uses OAuth
    Then each authorization server is https or on a loopback address, and so is any URL that its metadata has as:
      | authorization_endpoint |
      | token_endpoint         |
      | registration_endpoint  |
      | revocation_endpoint    |
      | introspection_endpoint |
      | jwks_uri               |

  @rule:auth-server-pkce @must @sse @since:2025-11-25
  @spec:basic/authorization#authorization-code-protection @spec:2026-07-28/basic/authorization/security-considerations#authorization-code-protection
  Scenario: An authorization server advertises PKCE with S256
    Why: a client has to refuse the login unless the metadata promises PKCE.
    Fix: add "code_challenge_methods_supported": ["S256"] to the authorization server's metadata.
    In short: has an authorization server that does not advertise S256
    Breaks openai: https://github.com/forcedotcom/mcp-hosted/issues/47 (2026-08-29)

    Given the server uses OAuth
    Then each authorization server that has the grant "authorization_code" has "$.code_challenge_methods_supported[*]" that is "S256"

  @rule:auth-server-registration @should @sse @spec:basic/authorization#overview
  Scenario: A new client can get a client id
    Why: otherwise each user has to register a client by hand before the first login.
    Fix: support client ID metadata documents (from 2025-11-25) or dynamic client registration, and say so in the metadata.
    In short: gives a new client no way to get a client id
    Breaks claude-code: https://github.com/anthropics/claude-code/issues/38102 (2026-03-24)
    Breaks cursor: https://github.com/freema/openclaw-mcp/issues/24 (2026-04-12)

    Given the server uses OAuth
    Then each authorization server that has the grant "authorization_code" has "$.registration_endpoint" that matches ".+", or has "$.client_id_metadata_document_supported" that is not false or null

  @rule:auth-server-public-clients @advice @sse @since:2025-11-25 @spec:basic/authorization#overview
  Scenario: An authorization server that has only metadata documents takes clients without a secret
    Why: a host that is known by such a document has no secret. Claude does not try it unless the metadata allows that.
    Fix: add "none" to "token_endpoint_auth_methods_supported".
    In short: takes client ID metadata documents, but no client without a secret
    Breaks claude: https://github.com/keycloak/keycloak/issues/49730 (2026-06-05)

    Given the server uses OAuth
    Then each authorization server that is discoverable has "$.token_endpoint_auth_methods_supported[*]" that is "none", or has "$.registration_endpoint", or has no "$.client_id_metadata_document_supported" that is true

  @rule:auth-metadata-resource-exact @advice @sse @since:2025-06-18
  @spec:basic/authorization#authorization-server-location @spec:2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-location
  Scenario: The metadata names the endpoint itself
    Why: most clients take a URL above it too, but Gemini CLI and VS Code compare the whole URL, and refuse to log in.
    Fix: set "resource" to the endpoint's URL, with its path.
    In short: names only a part of its URL as the resource
    Breaks gemini: https://github.com/google-gemini/gemini-cli/issues/25508 (2026-04-16)
    Breaks vscode: https://github.com/modelcontextprotocol/python-sdk/issues/1400 (2025-09-25)

    Given the server uses OAuth
    And the server publishes protected resource metadata
    Then its "resource" is the server's whole URL, if it is that or one above it

  @rule:auth-metadata-well-known @advice @sse @since:2025-06-18
  @spec:basic/authorization#authorization-server-location @spec:2026-07-28/basic/authorization/authorization-server-discovery#authorization-server-location
  Scenario: The metadata is at a well-known URL
    Why: naming it in the challenge is enough by the specification, but the login of Codex does not read it there.
    Fix: serve it at /.well-known/oauth-protected-resource followed by the endpoint's path too.
    In short: has its OAuth metadata at no well-known URL
    Breaks codex: https://github.com/openai/codex/issues/42427 (2026-09-06)

    Given the server uses OAuth
    And the server publishes protected resource metadata
    Then the protected resource metadata is at a well-known URL too

  @rule:auth-metadata-user-agent @advice @sse @since:2025-06-18 @spec:basic/authorization#overview
  Scenario: The metadata is served without a User-Agent
    Why: some hosts send none as they look for it, and cannot log in where a firewall refuses that.
    Fix: exempt the well-known paths from the rule that demands the header.
    In short: refuses its OAuth metadata to a request without a User-Agent
    Breaks codex: https://github.com/openai/codex/issues/12859 (2026-02-26)
    Breaks claude-code: https://github.com/anthropics/claude-code/issues/47390 (2026-04-13)

    Given the server uses OAuth
    And the server publishes protected resource metadata
    Then the protected resource metadata is served without a User-Agent too

  @rule:auth-metadata-no-null @advice @sse @since:2025-06-18 @spec:basic/authorization#overview
  Scenario: OAuth metadata leaves out what it does not have
    Why: hosts that are written in TypeScript validate these documents, and give up on the login at a null.
    Fix: leave such a member out.
    In short: has null in its OAuth metadata
    Breaks claude-code: https://github.com/anthropics/claude-code/issues/38102 (2026-03-24)

    Given the server uses OAuth
    And the server publishes protected resource metadata
    Then no "$.*" in the protected resource metadata is null and is named like "_(supported|uri|documentation|name)$"
    And no authorization server has "$['registration_endpoint','revocation_endpoint','introspection_endpoint','jwks_uri','service_documentation','scopes_supported','grant_types_supported','response_modes_supported','token_endpoint_auth_methods_supported']" that is null

  @rule:well-known-absent @advice @sse @spec:basic/authorization#overview
  Scenario: A server without OAuth answers 404 at the well-known OAuth paths
    Why: hosts look there even if no token was asked for. They take a 200 for OAuth, and start a login that cannot succeed.
    Claude Code does so after a 500 too.
    Fix: exempt /.well-known/ from the route that serves your web page for every path.
    In short: answers the well-known OAuth paths with neither 404 nor metadata
    Breaks claude: https://github.com/earthobservations/wetterdienst/pull/1772 (2026-07-27)
    Breaks claude-code: https://github.com/skyhook-io/radar/pull/829 (2026-05-30)

    Then no well-known OAuth path of a server without OAuth answers 500, or 200 with something else than metadata
