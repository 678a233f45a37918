"""What GitHub's REST and GraphQL shapes share on their way to records."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, get_args

from ingest.forges import building
from ingest.forges.github import keys
from ingest.forges.shapes import clean, one_line
from ingest.records import Action, Association, Code, Link, LinkKind, Message, MessageKind, Person, State, StateReason
from ingest.text import markdown, times

_WEB_URL = re.compile(rf"(https?://)([\w.:-]++)/({keys.REPOSITORY})/(pull|issues)/(\d{{1,9}})(?!\d)", re.ASCII)
_API_URL = re.compile(
    rf"(https?://)(?:api\.)?([\w.:-]++)(?:/api/v3)?/repos/({keys.REPOSITORY})/(pull(?=s)|issues)s?/(\d{{1,9}})(?!\d)",
    re.ASCII,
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
_STATE_REASONS: dict[str, StateReason] = {reason: reason for reason in get_args(StateReason)}
_SIDES: dict[str, Literal["old", "new"]] = {"LEFT": "old", "RIGHT": "new"}
_ANCHORS = {"comment": "issuecomment-", "review": "pullrequestreview-", "inline": "discussion_r"}


@dataclass(frozen=True)
class Address:
    """Where a pull request or an issue is."""

    kind: Literal["pull_request", "issue"]
    project: str
    number: int
    url: str

    @property
    def key(self) -> str:
        return keys.key(self.project, self.number)

    def of_message(self, kind: MessageKind, identifier: int | None, given: str | None = None) -> str | None:
        """A comment's own URL. One that is `given` without an anchor is only the page's, which others share."""
        if given and "#" in given:
            return given
        return f"{self.url}#{_ANCHORS[kind]}{identifier}" if identifier else None


def address(urls: Iterable[str | None]) -> Address | None:
    """The pull request that any of these web or API URLs belongs to, else the issue: a pull request has both kinds."""
    issue = None
    for url in urls:
        if found := _WEB_URL.match(url or "") or _API_URL.match(url or ""):
            scheme, host, repository, section, number = found.groups()
            page = f"{scheme}{host}/{repository}/{section}/{number}"
            if section == "pull":
                return Address("pull_request", keys.project(host, repository), int(number), page)
            issue = issue or Address("issue", keys.project(host, repository), int(number), page)
    return issue


def links(kind: LinkKind, urls: Iterable[str | None]) -> tuple[Link, ...]:
    """A link to each pull request or issue at these URLs."""
    return tuple(Link(kind, target.key) for url in urls if (target := address([url])))


def state_reason(reason: str | None) -> StateReason | None:
    return _STATE_REASONS.get((reason or "").lower())


# Most comments were never edited, and give one time twice.
@lru_cache(maxsize=16)
def time(value: str | None) -> str | None:
    """The time in the records' form. GitHub's are all in UTC, though exports of them may drop the zone."""
    if not value:
        return None
    value = value.removesuffix(" UTC")
    return times.utc(value + "Z" if value[-1:] != "Z" and _ZONELESS.fullmatch(value) else value)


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
    text, url = clean(body), one_line(url)
    return Message(
        kind=kind,
        ref=one_line(ref) if ref else url,
        url=url,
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
