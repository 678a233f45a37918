"""A change as `gerrit query --format=JSON` prints it over SSH, read by way of its REST shape."""

import re

import msgspec

from ingest.forges.gerrit import parser
from ingest.forges.gerrit.shapes import Account, Approval, Change, ChangeMessage, Comment, CommitInfo, Label, PatchSet
from ingest.forges.shapes import Shape, decode
from ingest.records import Discussion
from ingest.text import times

_SITE = re.compile(r"(https?://\S+?)(?:/c/\S+/\+|/#/c)?/\d++/?")
_PATCH_SET = re.compile(r"(?:Uploaded patch set|Patch [Ss]et) (\d{1,6})\b")
_COUNT = re.compile(r"\(\d++ (?:inline )?comments?\)")
_LAST_SECOND = 1 << 34


class _QueryNote(Shape):
    timestamp: int | None = None
    reviewer: Account | None = None
    message: str | None = None
    file: str | None = None
    line: int | None = None


class _QueryFile(Shape):
    file: str


class _QueryVote(Shape, rename="camel"):
    type: str
    value: int
    granted_on: int | None = None
    by: Account | None = None


class _QueryPatchSet(Shape, rename="camel"):
    number: int
    revision: str
    created_on: int | None = None
    comments: list[_QueryNote] = msgspec.field(default_factory=list)
    approvals: list[_QueryVote] = msgspec.field(default_factory=list)
    files: list[_QueryFile] = msgspec.field(default_factory=list)


class _QueryChange(Shape, rename="camel"):
    project: str
    number: int
    subject: str
    id: str | None = None
    branch: str | None = None
    topic: str | None = None
    hashtags: list[str] | None = None
    owner: Account | None = None
    url: str | None = None
    commit_message: str | None = None
    created_on: int | None = None
    last_updated: int | None = None
    status: str | None = None
    wip: bool | None = None
    cherry_pick_of_change: int | None = None
    comments: list[_QueryNote] | None = None
    patch_sets: list[_QueryPatchSet] = msgspec.field(default_factory=list)
    current_patch_set: _QueryPatchSet | None = None


def parse(data: bytes) -> list[Discussion]:
    given = decode(data, _QueryChange)
    patch_sets = [*given.patch_sets, *filter(None, [given.current_patch_set])]
    revisions = {
        each.revision: PatchSet(each.number, _time(each.created_on), files={file.file: Shape() for file in each.files})
        for each in patch_sets
    }
    current = patch_sets[-1].revision if patch_sets else ""
    revisions.setdefault(current, PatchSet()).commit = CommitInfo(given.commit_message)
    messages = [_message(each) for each in given.comments or ()]
    site = _SITE.fullmatch(given.url or "")
    change = Change(
        number=given.number,
        project=given.project,
        branch=given.branch,
        change_id=given.id,
        subject=given.subject,
        status=given.status,
        topic=given.topic,
        hashtags=given.hashtags,
        created=_time(given.created_on),
        updated=_time(given.last_updated),
        owner=given.owner,
        work_in_progress=given.wip,
        cherry_pick_of_change=given.cherry_pick_of_change,
        labels=_labels(patch_sets[-1].approvals) if patch_sets else None,
        messages=messages or None,
        current_revision=current,
        revisions=revisions,
        site=site[1] if site else None,
        comments=_comments(given.patch_sets, messages),
    )
    # Which comments it prints depends on its flags, so it proves no deletion.
    return [msgspec.structs.replace(parser.discussion(change), complete=())]


def _message(note: _QueryNote) -> ChangeMessage:
    found = _PATCH_SET.match(note.message or "")
    number = int(found[1]) if found else None
    return ChangeMessage(author=note.reviewer, date=_time(note.timestamp), message=note.message, patch_set=number)


def _labels(votes: list[_QueryVote]) -> dict[str, Label]:
    found: dict[str, list[Approval]] = {}
    for vote in votes:
        if vote.by:
            approval = Approval(**msgspec.structs.asdict(vote.by), value=vote.value, date=_time(vote.granted_on))
            found.setdefault(vote.type, []).append(approval)
    return {name: Label(approvals) for name, approvals in found.items()}


def _comments(patch_sets: list[_QueryPatchSet], messages: list[ChangeMessage]) -> dict[str, list[Comment]]:
    """The comments by file. They have no time, so each takes that of its writer's first message that counts some."""
    found: dict[str, list[Comment]] = {}
    for patch_set in patch_sets:
        counting = [
            each for each in messages if each.patch_set == patch_set.number and _COUNT.search(each.message or "")
        ]
        for note in patch_set.comments:
            date = next((each.date for each in counting if each.author == note.reviewer), None)
            comment = Comment(patch_set=patch_set.number, line=note.line, message=note.message, author=note.reviewer)
            found.setdefault(note.file or "", []).append(msgspec.structs.replace(comment, updated=date))
    return found


def _time(seconds: int | None) -> str | None:
    return times.of_seconds(seconds) if seconds and 0 < seconds < _LAST_SECOND else None
