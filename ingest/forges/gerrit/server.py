"""Asks one Gerrit server, signed in if the user's netrc file has an entry for it."""

import base64
import netrc
import os
from collections.abc import Mapping
from typing import TypeVar

import httpx

from ingest import http
from ingest.forges import tokens
from ingest.forges.shapes import decode
from ingest.items import BadInput

T = TypeVar("T")

# Every JSON answer starts so, which keeps a browser from running it as a script.
_PREFIX = b")]}'"


def find_root(client: http.Client, url: httpx.URL) -> str | None:
    """The URL of the Gerrit that serves `url`: at the top of its host, or one folder down."""
    for prefix in dict.fromkeys(["", "/".join(url.path.split("/")[:2]).rstrip("/")]):
        root = str(url.copy_with(path=prefix, query=None, fragment=None)).rstrip("/")
        if client.peek("GET", f"{root}/config/server/version")[1].startswith(_PREFIX):
            return root
    return None


def credentials(root: str) -> tuple[str, str] | None:
    """The user name and HTTP password for this very host. Never the `default` entry, which would go to any server."""
    try:
        entry = netrc.netrc(os.environ.get("NETRC")).hosts.get(httpx.URL(root).host)
    except FileNotFoundError:
        return None
    except (netrc.NetrcParseError, OSError, UnicodeError) as error:
        # The parser's own message may quote a password.
        raise BadInput("the netrc file cannot be read: check its syntax, and that only you can read it") from error
    return (entry[0], entry[2]) if entry and entry[2] and tokens.is_secure(root) else None


def authorization(login: tuple[str, str] | None) -> dict[str, str]:
    return {"Authorization": f"Basic {base64.b64encode(':'.join(login).encode()).decode()}"} if login else {}


class Server:
    def __init__(self, client: http.Client, root: str, password: str | None) -> None:
        self.root = root
        self._client = client
        self._password = password

    def get(self, path: str, shape: type[T], params: Mapping[str, object] | None = None) -> T:
        """The answer at a path of the API. Raises http.Refused for an error's status."""
        url = f"{self.root}{'/a' if self._password else ''}{path}"
        response = self._client.request("GET", url, params=params, headers={"Accept": "application/json"})
        if not response.is_success:
            raise self._refusal(response)
        if not response.content.startswith(_PREFIX):
            raise BadInput(f"{response.url.host} did not answer as Gerrit does; it may want a login: {self._sign_in()}")
        return decode(response.content.removeprefix(_PREFIX), shape)

    def _refusal(self, response: httpx.Response) -> http.Refused:
        said = "" if response.text.lstrip().startswith("<") else tokens.redacted(response.text, self._password)
        advice = self._sign_in() if response.status_code in (401, 403) else None
        return http.Refused(response, said, advice)

    def _sign_in(self) -> str:
        host = httpx.URL(self.root).host
        if self._password:
            return f"check the entry for {host} in your netrc file"
        return f"put `machine {host} login NAME password HTTP-PASSWORD` in ~/.netrc, and use https"
