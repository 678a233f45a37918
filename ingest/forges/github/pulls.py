"""What GitHub's REST and GraphQL shapes share on their way to records."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ingest.forges import building
from ingest.forges.github import keys
from ingest.forges.shapes import clean, one_line
from ingest.records import Action, Association, Code, Message, MessageKind, Person, State
from ingest.text import markdown, times

_WEB_URL = re.compile(rf"(https?://)([\w.:-]++)/({keys.REPOSITORY})/pull/(\d{{1,9}})(?!\d)", re.ASCII)
_API_URL = re.compile(
    rf"(https?://)(?:api\.)?([\w.:-]++)(?:/api/v3)?/repos/({keys.REPOSITORY})/pulls/(\d{{1,9}})(?!\d)", re.ASCII
)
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
        if found := _WEB_URL.match(url or "") or _API_URL.match(url or ""):
            scheme, host, repository, number = found.groups()
            project, page = keys.project(host, repository), f"{scheme}{host}/{repository}/pull/{number}"
            return Address(keys.key(project, int(number)), project, int(number), page)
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


def code(path: str | None, line: int | None, hunk: str | None, side: str | None) -> Code | None:
    return building.code(path, line, hunk, _SIDES.get((side or "").upper()))


def is_about_file(subject_type: str | None) -> bool:
    """Whether a comment is on a whole file. GitHub gives such a comment the line 1."""
    return (subject_type or "").lower() == "file"


def hidden(reason: str | None) -> str:
    """Why a minimized comment is hidden, in the words of `Message.hidden`."""
    return (one_line(reason) or "hidden").lower().replace("-", "_")


def platform_id(kind: str, database_id: int | None) -> str | None:
    """The id with its kind, since GitHub counts issues and pull requests apart."""
    return f"{kind}/{database_id}" if database_id else None


def state(name: str | None, merged: bool) -> State | None:
    states: dict[str, State] = {"open": "open", "closed": "closed", "merged": "merged"}
    return "merged" if merged else states.get((name or "").lower())


def is_pending(verdict: str | None) -> bool:
    """A pending review is a draft that only its writer can see."""
    return (verdict or "").upper() == "PENDING"


commit = building.commit
