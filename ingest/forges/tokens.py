"""Keeps a token to its own server. `http.Client` sends its headers only to the origin that it asks first."""

import re

from ingest.forges.shapes import one_line
from ingest.items import BadInput

_ORIGIN = re.compile(r"(?:(https?)://)?(?:[^/@]*+@)?(?:www\.)?([\w.:\[\]-]++)", re.IGNORECASE)
_LOOPBACK = re.compile(r"(?:localhost|127\.\d+\.\d+\.\d+|\[::1\])(?::\d+)?")
_CAUSE_LENGTH = 300


def origin(address: str) -> tuple[str, str]:
    """The scheme and the host, with its port, of a URL or of a bare host such as a `*_HOST` variable holds."""
    if not (parts := _ORIGIN.match(address.strip())):
        raise BadInput("the server's address, in the source or in the environment, is not valid")
    host = parts[2].lower()
    return (parts[1] or ("http" if is_loopback(host) else "https")).lower(), host


def without_login(url: str) -> str:
    """The URL without its user name and password."""
    return re.sub(r"(?<=://)[^/]*@", "", url, count=1)


def is_loopback(host: str) -> bool:
    return _LOOPBACK.fullmatch(host) is not None


def is_secure(url: str) -> bool:
    """Whether a token sent there stays off the open network."""
    scheme, host = origin(url)
    return scheme == "https" or is_loopback(host)


def redacted(said: object, token: str | None) -> str:
    """A server's words on one short line without the token, fit to print and to store."""
    text = one_line(said if isinstance(said, str) else None) or ""
    return (text.replace(token, "TOKEN") if token else text)[:_CAUSE_LENGTH]
