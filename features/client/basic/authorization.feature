@http @since:2025-11-25 @spec:basic/authorization#authorization-flow-steps @spec:2026-07-28/basic/authorization/index#authorization-flow-steps
Feature: Authorization
  ORIGIN stands for the server's own, such as http://127.0.0.1:40123. The server's metadata lists
  the scope "read". The issuer gives no token for a code without its PKCE verifier.

  Background:
    Given the server takes only tokens of the issuer "ORIGIN/tenant"

  @rule:client-oauth-login @must
  Scenario: A 401 leads to a login with PKCE, for this resource
    Why: PKCE makes a stolen code useless, and the resource makes the token useless elsewhere.
    Fix: send an S256 challenge, and the resource exactly as its metadata spells it, in both requests.

    When the caller calls the tool "motto"
    Then the call succeeds
    And the registration endpoint was given {"client_name": "scenario-host", "redirect_uris": ["http://127.0.0.1/callback"]}
    And the login page was given {"client_id": "registered-client", "code_challenge_method": "S256", "resource": "ORIGIN/mcp", "scope": "read"}
    And the token endpoint was given {"grant_type": "authorization_code", "resource": "ORIGIN/mcp"}

  @rule:client-oauth-discovery @must @spec:basic/authorization#authorization-server-discovery @spec:2026-07-28/basic/authorization/authorization-server-discovery
  Scenario: Metadata is looked for where the challenge says, and then in the prescribed order
    Why: an issuer with a path publishes its metadata at any one of three places.
    Fix: follow resource_metadata, then try RFC 8414, OpenID with the path inserted, and OpenID with the path in front.

    Given the server's challenge names its metadata, at "/about.json"
    And the issuer's metadata is only at "/tenant/.well-known/openid-configuration"
    When the client connects
    Then the call succeeds
    And the client has fetched exactly: /about.json, /.well-known/oauth-authorization-server/tenant, /.well-known/openid-configuration/tenant, /tenant/.well-known/openid-configuration

  @rule:client-oauth-preregistered @should @spec:basic/authorization#preregistration @spec:2026-07-28/basic/authorization/client-registration#pre-registration
  Scenario: A client that has an id uses it
    Why: its grants and limits are tied to that id.
    Fix: register only as a last resort.

    Given the client has the client id "known-client" and the secret "its-secret"
    When the client connects
    Then the token endpoint was given {"client_id": "known-client", "client_secret": "its-secret"}
    And the registration endpoint was given nothing

  @rule:client-oauth-metadata-document @should @spec:basic/authorization#client-id-metadata-documents @spec:2026-07-28/basic/authorization/client-registration#client-id-metadata-documents
  Scenario: The URL of a metadata document serves as the client id
    Why: an issuer that takes such documents need not store a registration.
    Fix: prefer Options.ClientMetadataURL where the issuer supports it.

    Given the client has a metadata document at "https://client.invalid/metadata.json"
    And the issuer's metadata has {"client_id_metadata_document_supported": true}
    When the client connects
    Then the login page was given {"client_id": "https://client.invalid/metadata.json"}
    And the registration endpoint was given nothing

  @rule:client-oauth-step-up @should @spec:basic/authorization#step-up-authorization-flow @spec:2026-07-28/basic/authorization/index#step-up-authorization-flow
  Scenario: A 403 for want of a scope leads to a login for more
    Why: servers ask for a scope only when a call needs it.
    Fix: log in for the old scopes and the new, and repeat the request.

    Given "tools/call" needs the scope "write"
    When the caller calls the tool "motto"
    Then the call succeeds
    And the first "tools/call" got HTTP 403
    And the login page was given {"scope": "read write"}

  @rule:client-oauth-refresh @advice
  Scenario: A refused token is refreshed
    Why: the user should not have to log in every hour.
    Fix: try the refresh token ahead of a new login.

    When the client connects
    And the issuer revokes its access tokens
    And the caller calls the tool "motto"
    Then the call succeeds
    And the token endpoint was given {"grant_type": "refresh_token", "resource": "ORIGIN/mcp"}

  @rule:client-oauth-needs-pkce @must @spec:basic/authorization#authorization-code-protection @spec:2026-07-28/basic/authorization/security-considerations#authorization-code-protection
  Scenario: An issuer that does not offer S256 gets no login
    Why: it would ignore the challenge, and leave the code unprotected.
    Fix: check code_challenge_methods_supported first.

    Given the issuer's metadata has {"code_challenge_methods_supported": ["plain"]}
    When the client connects
    Then the call fails as "untrusted"
    And the login page was given nothing

  @rule:client-oauth-response-checked @should @since:2026-07-28 @spec:2026-07-28/basic/authorization/index#authorization-response-validation
  Scenario Outline: A code from another issuer, or from another login, is not redeemed
    Why: redeeming it would hand the code to a party that it was not meant for.
    Fix: compare iss and state with what was recorded before the login.

    Given the login comes back with "<parameter>" = "<value>"
    When the client connects
    Then the call fails as "untrusted"
    And the token endpoint was given nothing

    Examples:
      | parameter | value                 |
      | iss       | https://other.invalid |
      | state     | another               |

  @rule:client-oauth-client-credentials @advice
  Scenario: A client without a user gets a token for itself
    Why: a service has nobody to log in.
    Fix: use the client credentials grant when Options.Login is not set.

    Given the client has no user
    And the client has the client id "known-client" and the secret "its-secret"
    When the caller calls the tool "motto"
    Then the call succeeds
    And the token endpoint was given {"grant_type": "client_credentials", "resource": "ORIGIN/mcp"}
