"""Which server a source means, and which token is meant for that server."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from urllib.parse import parse_qs

from ingest.forges import tokens
from ingest.forges.github import keys
from ingest.items import BadInput
from ingest.text.decoding import decode

_PATH = re.compile(
    r"/([\w.-]+)/([\w.-]+?)(?:\.git)?(?:/(?:pull|issues)/(\d{1,9})(?:[/.].*)?|/(pulls|issues)|#(\d{1,9}))?/?", re.ASCII
)
_GENERAL_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN")
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_GH_SECONDS = 10


@dataclass(frozen=True)
class Target:
    host: str
    rest: str
    graphql: str
    owner: str
    name: str
    number: int | None
    # "pulls" or "issues", if the URL is of that list alone.
    section: str | None
    # Whether the environment, rather than the source, named the API.
    configured: bool

    @property
    def repository(self) -> str:
        return f"{self.owner}/{self.name}"

    @property
    def is_cloud(self) -> bool:
        return _is_cloud(self.host)

    def location(self, number: int) -> str:
        return keys.key(keys.project(self.host, self.repository), number)


def target(source: str) -> Target:
    """Reads `github:OWNER/REPO`, `github:OWNER/REPO#N`, or the URL of a repository, pull request or issue."""
    if source.lower().startswith("github:"):
        scheme, host = tokens.origin(_named_server() or _configured_api() or keys.PUBLIC_HOST)
        host, path = host.removeprefix("api."), "/" + source.partition(":")[2].strip()
    else:
        scheme, host = tokens.origin(source)
        path = "/" + re.split("[?#]", source.partition("://")[2])[0].partition("/")[2]
    if not (parts := _PATH.fullmatch(path)):
        raise BadInput("expected github:OWNER/REPO, or the URL of a repository, a pull request or an issue")
    if parts[4] and _is_filtered(source):
        raise BadInput(f"this is a filtered list: give github:{parts[1]}/{parts[2]}, with --topic, --path or --since")
    configured = _is_configured(host)
    rest, graphql = _configured_urls() if configured else _usual_urls(scheme, host)
    number = parts[3] or parts[5]
    return Target(host, rest, graphql, parts[1], parts[2], int(number) if number else None, parts[4], configured)


def token(target: Target) -> str | None:
    for name in _token_names(target):
        if value := os.environ.get(name, "").strip():
            return value
    return _token_of_gh(target.host) if tokens.is_secure(target.graphql) else None


def how_to_sign_in(target: Target) -> str:
    if target.configured or _is_cloud(target.host):
        return "set GITHUB_TOKEN or run `gh auth login`"
    return f"set GH_HOST={target.host} and GH_ENTERPRISE_TOKEN, or run `gh auth login --hostname {target.host}`"


def _is_filtered(url: str) -> bool:
    query = parse_qs(url.partition("?")[2].partition("#")[0])
    terms = " ".join(query.pop("q", ())).split()
    is_searched = any(term not in ("is:pr", "is:issue") and not term.startswith("sort:") for term in terms)
    return is_searched or not query.keys().isdisjoint(("labels", "milestone", "state"))


def _token_names(target: Target) -> tuple[str, ...]:
    named = _named_server()
    is_named = named is not None and tokens.origin(named)[1] == target.host
    if target.configured:
        return _GENERAL_TOKENS if _is_cloud(target.host) else _ENTERPRISE_TOKENS + _GENERAL_TOKENS
    if _is_cloud(target.host):
        # Where the environment names another API, as in a workflow on Enterprise, its token is for that.
        return _GENERAL_TOKENS if not _configured_api() and (is_named or target.host == keys.PUBLIC_HOST) else ()
    return _ENTERPRISE_TOKENS if is_named and tokens.is_secure(target.graphql) else ()


def _token_of_gh(host: str) -> str | None:
    if not (program := shutil.which("gh")):
        return None
    # With these set, gh would give the same token for any host.
    hidden = _GENERAL_TOKENS + _ENTERPRISE_TOKENS
    try:
        done = subprocess.run(
            [program, "auth", "token", f"--hostname={host}"],
            env={name: value for name, value in os.environ.items() if name not in hidden},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GH_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return decode(done.stdout).strip() or None


def _named_server() -> str | None:
    return os.environ.get("GH_HOST") or os.environ.get("GITHUB_SERVER_URL") or None


def _configured_api() -> str | None:
    return os.environ.get("GITHUB_API_URL") or os.environ.get("GITHUB_GRAPHQL_URL") or None


def _is_configured(host: str) -> bool:
    if not (api := _configured_api()):
        return False
    api_host = tokens.origin(api)[1]
    if host == api_host.removeprefix("api."):
        return True
    # An API on this machine is a tunnel or a proxy, and stands in for the default server.
    return tokens.is_loopback(api_host) and host == tokens.origin(_named_server() or keys.PUBLIC_HOST)[1]


def _configured_urls() -> tuple[str, str]:
    rest = os.environ.get("GITHUB_API_URL", "").rstrip("/")
    graphql = os.environ.get("GITHUB_GRAPHQL_URL", "").rstrip("/") or f"{rest.removesuffix('/v3')}/graphql"
    root = graphql.removesuffix("/graphql")
    return rest or (f"{root}/v3" if root.endswith("/api") else root), graphql


def _usual_urls(scheme: str, host: str) -> tuple[str, str]:
    if _is_cloud(host):
        return f"https://api.{host}", f"https://api.{host}/graphql"
    return f"{scheme}://{host}/api/v3", f"{scheme}://{host}/api/graphql"


def _is_cloud(host: str) -> bool:
    return host == keys.PUBLIC_HOST or host.endswith(".ghe.com")
