"""What a discussion's key tells: its host and its repository. And the same record under another key."""

import re
from functools import lru_cache

from msgspec.structs import replace

from ingest.records import Discussion, Person

GITHUB = "github.com"

_IN_REPOSITORY = re.compile(r"([^\s#!@/]++(?:/[^\s#!@/]++)++)([#!]\d{1,12})")
_HOST_OF_KEY = re.compile(r"((?:[\w-]++(?:\.[\w-]++)++|localhost)(?::\d++)?)/[^@]++")
_HOST_OF_URL = re.compile(r"https?://(?:[^/@]++@)?(?:www\.)?([\w.:-]++)", re.IGNORECASE)


def split(key: str | None) -> tuple[str, str] | None:
    """The repository and the rest, as in `("example/wren", "#7")`; None for a key of another shape."""
    found = _IN_REPOSITORY.fullmatch(key or "")
    return (found[1], found[2]) if found else None


def host_of(record: Discussion) -> str | None:
    """The server that a discussion lives on, by its key, else by its URL, else by its writers' logins."""
    if found := _HOST_OF_KEY.fullmatch(record.key or ""):
        return found[1].lower()
    # A mail's URL is that of an archive.
    if not record.envelope and (found := _HOST_OF_URL.match(record.url or "")):
        return found[1].lower()
    if split(record.key):
        return GITHUB
    return next((message.author.host for message in record.messages if message.author and message.author.host), None)


def with_hosts(record: Discussion) -> Discussion:
    """The record, with its own host for each login that has none."""
    host = host_of(record)
    if not host:
        return record
    return replace(
        record,
        author=_on_host(record.author, host),
        closed_by=_on_host(record.closed_by, host),
        messages=tuple(replace(message, author=_on_host(message.author, host)) for message in record.messages),
    )


@lru_cache(maxsize=1 << 14)
def _on_host(person: Person | None, host: str) -> Person | None:
    return replace(person, host=host) if person and person.login and not person.host else person


def platform_name(record: Discussion) -> str | None:
    """A name for the discussion that outlasts a rename or a transfer, if the platform gave its id."""
    return f"id {host_of(record)} {record.kind} {record.platform_id}" if record.platform_id else None


def repository(record: Discussion) -> str:
    """The host and id of the discussion's repository; empty if the platform did not give it."""
    return f"{host_of(record)} {record.repository_id}" if record.repository_id else ""


def moved(record: Discussion, key: str) -> Discussion:
    """The record as it would have been under `key`: with that project and number, and its URLs changed to match."""
    old, before, after = record.key or "", split(record.key), split(key)
    if old == key or not before or not after:
        return record if old == key else replace(record, key=key)

    def url(text: str | None) -> str | None:
        return text and moved_url(text, old, key)

    project = {before[0]: after[0], _path(before[0]): _path(after[0])}.get(record.project or "", record.project)
    messages = tuple(replace(m, ref=url(m.ref), parent=url(m.parent), url=url(m.url)) for m in record.messages)
    return replace(record, key=key, project=project, number=int(after[1][1:]), url=url(record.url), messages=messages)


def moved_url(url: str, key: str, other_key: str) -> str:
    """A URL within the discussion `key`, as it is under `other_key`. Any other text is returned as it is."""
    before, after = split(key), split(other_key)
    if not before or not after or "://" not in url:
        return url
    pattern = rf"/{re.escape(_path(before[0]))}((?:/-)?/\w+/){before[1][1:]}(?!\d)"
    return re.sub(pattern, lambda found: f"/{_path(after[0])}{found[1]}{after[1][1:]}", url, count=1, flags=re.I)


def _path(repository: str) -> str:
    return repository.partition("/")[2] if _HOST_OF_KEY.fullmatch(repository) else repository
