"""The keys of GitHub's pull requests and issues, which share one series of numbers."""

import re
from functools import lru_cache

from ingest.forges.base import KeyParts

PUBLIC_HOST = "github.com"
REPOSITORY = r"[\w.-]{1,100}+/[\w.-]{1,100}+"

_PROJECT = re.compile(rf"(?:([\w.:-]++)/)?{REPOSITORY}")
_KEY = re.compile(r"([^#@\s]++)#(\d{1,9})", re.ASCII)


def project(host: str, repository: str) -> str:
    """OWNER/REPO, with the host in front off github.com."""
    host = host.lower().removeprefix("www.")
    return repository if host == PUBLIC_HOST else f"{host}/{repository}"


def key(project: str, number: int) -> str:
    return f"{project}#{number}"


@lru_cache(maxsize=256)
def host(project: str) -> str | None:
    """The server of a project, or None if it is not named as a repository is."""
    found = _PROJECT.fullmatch(project)
    return (found[1] or PUBLIC_HOST) if found else None


@lru_cache(maxsize=256)
def parse(key: str) -> KeyParts | None:
    found = _KEY.fullmatch(key)
    server = host(found[1]) if found else None
    return KeyParts(server, found[1], int(found[2])) if found and server else None
