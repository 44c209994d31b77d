// OAuth without a browser: the login page redirects at once.
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const redirectUrl = "http://127.0.0.1/callback";
const state = crypto.randomUUID();
const saved = {};

export const login = (server) => ({
  redirectUrl,
  clientMetadata: { client_name: "typescript-driver", redirect_uris: [redirectUrl] },
  state: () => state,
  clientInformation: () => saved.client,
  saveClientInformation: (client) => void (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => void (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
  async redirectToAuthorization(page) {
    const back = new URL((await fetch(page, { redirect: "manual" })).headers.get("location")).searchParams;
    if (back.get("state") !== state) throw new Error("this is another login's response");
    await new StreamableHTTPClientTransport(new URL(server), { authProvider: this }).finishAuth(back);
  },
});
