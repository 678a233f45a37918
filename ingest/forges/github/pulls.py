"""What GitHub's REST and GraphQL shapes share on their way to records."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ingest.forges.shapes import clean, one_line, small
from ingest.records import Action, Association, Code, Commit, Message, MessageKind, Person, State
from ingest.references import key_of_url
from ingest.text import markdown, times

_WEB_URL = re.compile(r"(https?://[^/]++/[^/]++/[^/]++)/pull/(\d{1,9})(?!\d)")
_API_URL = re.compile(r"(https?://)(?:api\.)?([^/]++)(?:/api/v3)?/repos(/[^/]++/[^/]++)/pulls/(\d{1,9})(?!\d)")
_ZONELESS = re.compile(r"[\d-]{10}[T ][\d:.]++")
_REVIEW_ACTIONS: dict[str, Action] = {
    "APPROVED": "approved",
    "CHANGES_REQUESTED": "changes_requested",
    "DISMISSED": "dismissed",
}
_ASSOCIATIONS: dict[str, Association] = {
    "OWNER": "owner",
    "MEMBER": "member",
    "COLLABORATOR": "collaborator",
    "CONTRIBUTOR": "contributor",
    "FIRST_TIME_CONTRIBUTOR": "first_time",
    "FIRST_TIMER": "first_time",
    "NONE": "none",
}
_SIDES: dict[str, Literal["old", "new"]] = {"LEFT": "old", "RIGHT": "new"}
_ANCHORS = {"comment": "issuecomment-", "review": "pullrequestreview-", "inline": "discussion_r"}


@dataclass(frozen=True)
class Address:
    """Where a pull request is."""

    key: str
    project: str
    number: int
    url: str

    def of_message(self, kind: MessageKind, identifier: int | None) -> str | None:
        return f"{self.url}#{_ANCHORS[kind]}{identifier}" if identifier else None


def address(urls: Iterable[str | None]) -> Address | None:
    """The pull request that the first telling URL, of the web or of the API, belongs to."""
    for url in urls:
        if web := _WEB_URL.match(url or ""):
            page = f"{web[1]}/pull/{web[2]}"
        elif api := _API_URL.match(url or ""):
            page = f"{api[1]}{api[2]}{api[3]}/pull/{api[4]}"
        else:
            continue
        project, _, number = (key_of_url(page) or "").rpartition("#")
        if project:
            return Address(f"{project}#{number}", project, int(number), page)
    return None


def time(value: str | None) -> str | None:
    """GitHub's times are all in UTC, though exports of them may drop the zone."""
    if not value:
        return None
    value = value.removesuffix(" UTC")
    return times.utc(value + "Z" if _ZONELESS.fullmatch(value) else value)


def message(
    kind: MessageKind,
    *,
    url: str | None,
    ref: str | None = None,
    author: Person | None,
    body: str | None,
    created_at: str | None,
    updated_at: str | None = None,
    parent: str | None = None,
    code: Code | None = None,
    resolved: bool | None = None,
    verdict: str | None = None,
    association: str | None = None,
    sha: str | None = None,
    outdated: bool | None = None,
    hidden: str | None = None,
) -> Message:
    text = clean(body)
    return Message(
        kind=kind,
        ref=one_line(ref or url),
        url=one_line(url),
        parent=one_line(parent),
        author=author,
        created_at=time(created_at),
        updated_at=time(updated_at),
        body=text,
        markdown=True,
        remarks=markdown.remarks(text, code),
        code=code,
        resolved=resolved,
        action=_REVIEW_ACTIONS.get(verdict.upper()) if verdict else None,
        association=_ASSOCIATIONS.get(association.upper()) if association else None,
        sha=one_line(sha),
        outdated=outdated,
        hidden=hidden,
    )


def code(path: str | None, line: int | None, hunk: str | None, side: str | None = None) -> Code | None:
    """Where an inline comment is. If GitHub names no side, a hunk that ends in a removed line shows it."""
    if not (path or hunk):
        return None
    hunk, line = clean(hunk), small(line)
    side = side or ("LEFT" if hunk.rstrip("\n").rpartition("\n")[2].startswith("-") else "")
    return Code(path=clean(path) or None, line=line, hunk=hunk or None, side=_SIDES.get(side.upper()) if line else None)


def is_about_file(subject_type: str | None) -> bool:
    """Whether a comment is on a whole file. GitHub gives such a comment the line 1."""
    return (subject_type or "").lower() == "file"


def hidden(reason: str | None) -> str:
    """Why a minimized comment is hidden, in the words of `Message.hidden`."""
    return (one_line(reason) or "hidden").lower().replace("-", "_")


def platform_id(kind: str, database_id: int | None) -> str | None:
    """The id with its kind, since GitHub counts issues and pull requests apart."""
    return f"{kind}/{database_id}" if database_id else None


def commit(sha: str | None, text: str | None) -> Commit:
    subject, _, rest = clean(text).strip().partition("\n")
    return Commit(sha=one_line(sha), subject=subject.strip() or None, text=rest.strip() or None)


def state(name: str | None, merged: bool) -> State | None:
    states: dict[str, State] = {"open": "open", "closed": "closed", "merged": "merged"}
    return "merged" if merged else states.get((name or "").lower())


def is_pending(verdict: str | None) -> bool:
    """A pending review is a draft that only its writer can see."""
    return (verdict or "").upper() == "PENDING"


def names(values: Iterable[str | None]) -> tuple[str, ...]:
    """Labels or paths, once each."""
    return tuple(dict.fromkeys(name for value in values if (name := clean(value).strip())))


def in_order(messages: Iterable[Message]) -> tuple[Message, ...]:
    """Each message once: the description, then the rest by time."""
    distinct = {each.ref or number: each for number, each in enumerate(messages)}
    return tuple(sorted(distinct.values(), key=lambda each: (each.kind != "description", each.created_at or "")))
