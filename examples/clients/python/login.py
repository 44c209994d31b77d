# OAuth without a browser: the login page redirects at once.
import httpx
from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import OAuthClientMetadata


class Memory:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def login(server):
    back = {}

    async def visit(page):
        async with httpx.AsyncClient() as browser:
            back.update(httpx.URL((await browser.get(page)).headers["location"]).params)

    async def come_back():
        return back["code"], back.get("state")

    metadata = OAuthClientMetadata(client_name="python-driver", redirect_uris=["http://127.0.0.1/callback"])
    return OAuthClientProvider(server, metadata, Memory(), visit, come_back)
