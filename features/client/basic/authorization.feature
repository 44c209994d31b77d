@http @since:2025-11-25 @spec:basic/authorization#authorization-flow-steps @spec:2026-07-28/basic/authorization/index#authorization-flow-steps
Feature: Authorization
  ORIGIN stands for the server's own, such as http://127.0.0.1:40123. The server's metadata lists
  the scope "read", and its challenge says where that is. The issuer's login page redirects at once,
  and it gives no token for a code without its PKCE verifier.

  Background:
    Given the server takes only tokens of the issuer "ORIGIN/tenant"

  @rule:client-oauth-login @must @driven
  Scenario: A 401 leads to a login with PKCE, for this resource
    Why: PKCE makes a stolen code useless, and the resource makes the token useless elsewhere.
    Fix: send an S256 challenge, and the resource exactly as its metadata spells it, in both requests.

    Given the client can log in
    When the client goes through its routine
    Then the login page was given {"code_challenge_method": "S256", "resource": "ORIGIN/mcp"}
    And the login leads back to a registered address, on loopback or https
    And the token endpoint was given {"resource": "ORIGIN/mcp"}
    And the client has called each tool that it was sent

  @rule:client-oauth-scope @should @driven @spec:basic/authorization#scope-selection-strategy @spec:2026-07-28/basic/authorization/index#scope-selection-strategy
  Scenario: The login asks for the scopes that the server lists
    Why: a token without them opens nothing.
    Fix: take the scope from the challenge, and otherwise from scopes_supported.

    Given the client can log in
    When the client goes through its routine
    Then the login has asked for the scope "read"

  @rule:client-oauth-application-type @must @driven @since:2026-07-28 @spec:2026-07-28/basic/authorization/client-registration#application-type-and-redirect-uri-constraints
  Scenario: A registration says what kind of application the client is
    Why: an OpenID provider otherwise takes it for a web site, and refuses a redirect to loopback.
    Fix: send application_type, as "native" for a program on the user's machine.

    Given the client looks for OAuth metadata
    When the client goes through its routine
    And the client registers itself
    Then the registration has the member "application_type"

  @rule:client-oauth-registration @advice
  Scenario: A client without an id registers under the host's name
    Why: the user sees that name on the login page.
    Fix: register with Options.ClientName and the address of Options.Login.

    When the client connects
    Then the registration endpoint was given {"client_name": "scenario-host", "redirect_uris": ["http://127.0.0.1/callback"]}
    And the login page was given {"client_id": "registered-client", "scope": "read"}

  @rule:client-oauth-discovery @must @driven @spec:basic/authorization#authorization-server-discovery @spec:2026-07-28/basic/authorization/authorization-server-discovery
  Scenario: Metadata is looked for where the challenge says, and then in the prescribed order
    Why: an issuer with a path publishes its metadata at any one of three places.
    Fix: follow resource_metadata, then try RFC 8414, OpenID with the path inserted, and OpenID with the path in front.

    Given the client looks for OAuth metadata
    And the server's challenge names its metadata, at "/about.json"
    And the issuer's metadata is only at "/tenant/.well-known/openid-configuration"
    When the client goes through its routine
    Then the client has fetched, in this order: /about.json, /.well-known/oauth-authorization-server/tenant, /.well-known/openid-configuration/tenant, /tenant/.well-known/openid-configuration

  @rule:client-oauth-well-known @must @driven @spec:basic/authorization#authorization-server-discovery @spec:2026-07-28/basic/authorization/authorization-server-discovery
  Scenario: Without a hint, the server's metadata is looked for under its path, and then at the root
    Why: a server need not name its metadata in the challenge.
    Fix: try /.well-known/oauth-protected-resource with the path of the endpoint behind it, and then without.

    Given the client looks for OAuth metadata
    And the server's challenge does not name its metadata, which is at "/.well-known/oauth-protected-resource"
    When the client goes through its routine
    Then the client has fetched, in this order: /.well-known/oauth-protected-resource/mcp, /.well-known/oauth-protected-resource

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

  @rule:client-oauth-step-up @should @driven @spec:basic/authorization#step-up-authorization-flow @spec:2026-07-28/basic/authorization/index#step-up-authorization-flow
  Scenario: A 403 for want of a scope leads to a login for more
    Why: servers ask for a scope only when a call needs it.
    Fix: log in for the scopes of the challenge, and repeat the request.

    Given the client can log in
    And "tools/call" needs the scope "write"
    When the client goes through its routine
    Then the login has asked for the scope "write"
    And the client has called each tool that it was sent

  @rule:client-oauth-scopes-kept @advice @spec:basic/authorization#step-up-authorization-flow @spec:2026-07-28/basic/authorization/index#step-up-authorization-flow
  Scenario: A login for more keeps the old scopes
    Why: a challenge may name only the scope that is missing.
    Fix: log in for the old scopes and the new.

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

  @rule:client-oauth-needs-pkce @must @driven @spec:basic/authorization#authorization-code-protection @spec:2026-07-28/basic/authorization/security-considerations#authorization-code-protection
  Scenario: An issuer that does not say that it has PKCE gets no login
    Why: it may ignore the challenge, and leave the code unprotected.
    Fix: give up if its metadata has no code_challenge_methods_supported.

    Given the client can log in
    And the issuer's metadata has {"code_challenge_methods_supported": null}
    When the client goes through its routine
    Then the login page was given nothing

  @rule:client-oauth-needs-s256 @advice @driven @spec:basic/authorization#authorization-code-protection @spec:2026-07-28/basic/authorization/security-considerations#authorization-code-protection
  Scenario: An issuer that does not offer S256 gets no login
    Why: it would refuse an S256 challenge, and a plain one protects little.
    Fix: give up unless code_challenge_methods_supported lists S256.

    Given the client can log in
    And the issuer's metadata has {"code_challenge_methods_supported": ["plain"]}
    When the client goes through its routine
    Then the login page was given nothing

  @rule:client-oauth-issuer-checked @must @driven @since:2026-07-28 @spec:2026-07-28/basic/authorization/index#authorization-response-validation
  Scenario Outline: Metadata or a code from another issuer is not used
    Why: redeeming the code would hand it to a party that it was not meant for.
    Fix: compare issuer in the metadata, and iss in the login's response, with the issuer that the server named.

    Given the client can log in
    And <another issuer>
    When the client goes through its routine
    Then the token endpoint was given nothing

    Examples:
      | another issuer                                                |
      | the issuer's metadata has {"issuer": "ORIGIN/another"}        |
      | the login comes back with "iss" = "https://elsewhere.invalid" |

  @rule:client-oauth-response-checked @should @driven @spec:basic/authorization#open-redirection @spec:2026-07-28/basic/authorization/security-considerations#open-redirection
  Scenario: A code from another login is not redeemed
    Why: an attacker could slip in a code for an account of their own.
    Fix: send a random state with the login, and compare it with the one that comes back.

    Given the client can log in
    And the login comes back with "state" = "another"
    When the client goes through its routine
    Then the token endpoint was given nothing

  @rule:client-oauth-client-credentials @advice
  Scenario: A client without a user gets a token for itself
    Why: a service has nobody to log in.
    Fix: use the client credentials grant when Options.Login is not set.

    Given the client has no user
    And the client has the client id "known-client" and the secret "its-secret"
    When the caller calls the tool "motto"
    Then the call succeeds
    And the token endpoint was given {"grant_type": "client_credentials", "resource": "ORIGIN/mcp"}
