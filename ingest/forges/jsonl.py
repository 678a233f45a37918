"""Our own JSON Lines form, for feeding in any other system: one discussion a line."""

from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from ingest.forges import building
from ingest.forges.accounts import person
from ingest.forges.shapes import clean, decode, one_line
from ingest.items import BadInput
from ingest.records import (
    Association,
    Discussion,
    DiscussionKind,
    Link,
    LinkKind,
    Message,
    Person,
    Remark,
    Revision,
    State,
    StateReason,
    Vote,
)
from ingest.text import markdown, times

_Name = Annotated[str, msgspec.Meta(pattern=r"[^\s\x00]", max_length=1000)]
_Number = Annotated[int, msgspec.Meta(ge=1, lt=2**31)]


class _Form(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """Unlike a service's answer, this is strict: a misspelt field would be lost in silence."""


class _JsonAccount(_Form):
    login: str | None = None
    name: str | None = None
    email: str | None = None
    bot: bool = False
    host: str | None = None


class _JsonVote(_Form):
    label: _Name
    value: Annotated[int, msgspec.Meta(gt=-(2**31), lt=2**31)]


class _JsonRevision(_Form):
    number: _Number | None = None
    sha: str | None = None
    created_at: str | None = None
    forced: bool = False


class _JsonCommit(_Form):
    sha: str | None = None
    message: str | None = None
    diff: str | None = None


class _JsonLink(_Form):
    kind: LinkKind
    target: _Name


class _JsonMessage(_Form):
    body: str | None = None
    id: _Name | _Number | None = None
    parent: _Name | _Number | None = None
    url: str | None = None
    author: _JsonAccount | str | None = None
    created_at: str | None = None
    verdict: Literal["approved", "changes_requested"] | None = None
    path: str | None = None
    line: _Number | None = None
    hunk: str | None = None
    side: Literal["old", "new"] | None = None
    resolved: bool | None = None
    outdated: bool | None = None
    updated_at: str | None = None
    association: Association | None = None
    revision: _Number | None = None
    sha: str | None = None
    hidden: str | None = None
    votes: tuple[_JsonVote, ...] | None = None


class _JsonDiscussion(_Form):
    # Not a Literal, which would refuse the 1.0 of a data frame's export.
    reviewkb: Annotated[int, msgspec.Meta(ge=1, le=1)]
    key: _Name
    kind: DiscussionKind = "pull_request"
    project: str | None = None
    number: _Number | None = None
    title: str | None = None
    body: str | None = None
    url: str | None = None
    author: _JsonAccount | str | None = None
    draft: bool | None = None
    created_at: str | None = None
    updated_at: str | None = None
    state: State | None = None
    closed_at: str | None = None
    closed_by: _JsonAccount | str | None = None
    base_branch: str | None = None
    merge_commit: str | None = None
    labels: tuple[str, ...] | None = None
    files: tuple[str, ...] | None = None
    association: Association | None = None
    state_reason: StateReason | None = None
    change_id: str | None = None
    platform_id: _Name | int | None = None
    repository_id: _Name | int | None = None
    revisions: tuple[_JsonRevision, ...] | None = None
    commits: tuple[_JsonCommit, ...] | None = None
    links: tuple[_JsonLink, ...] | None = None
    markdown: bool = True
    complete: bool = False
    messages: tuple[_JsonMessage, ...] | None = None


def parse(data: bytes) -> list[Discussion]:
    form = decode(data, _JsonDiscussion)
    key = one_line(form.key)
    record = Discussion(
        kind=form.kind,
        key=key,
        project=one_line(form.project),
        number=form.number,
        title=one_line(form.title),
        url=one_line(form.url),
        author=_person(form.author),
        draft=form.draft,
        created_at=_time(form.created_at, "created_at"),
        updated_at=_time(form.updated_at, "updated_at"),
        state=form.state,
        closed_at=_time(form.closed_at, "closed_at"),
        closed_by=_person(form.closed_by),
        base_branch=one_line(form.base_branch),
        merge_commit=one_line(form.merge_commit),
        labels=building.names(form.labels or ()),
        files=building.names(form.files or ()),
        messages=(*_description(form), *_messages(form)),
        complete=("comment", "review", "inline") if form.complete and form.messages is not None else (),
        state_reason=form.state_reason,
        change_id=one_line(form.change_id),
        platform_id=one_line(str(form.platform_id or "")),
        repository_id=one_line(str(form.repository_id or "")),
        revisions=tuple(_revision(each, number) for number, each in enumerate(form.revisions or ())),
        commits=tuple(
            replace(building.commit(each.sha, each.message), diff=clean(each.diff) or None)
            for each in form.commits or ()
        ),
        links=tuple(Link(each.kind, one_line(each.target) or "") for each in form.links or ()),
    )
    return [record]


def _revision(given: _JsonRevision, number: int) -> Revision:
    created_at = _time(given.created_at, f"revisions[{number}].created_at")
    return Revision(number=given.number, sha=one_line(given.sha), created_at=created_at, forced=given.forced)


def _description(form: _JsonDiscussion) -> list[Message]:
    if form.body is None:
        return []
    message = _JsonMessage(
        body=form.body, url=form.url, author=form.author, created_at=form.created_at, association=form.association
    )
    return [replace(_message(form, message, "", one_line(form.url or form.key), None), kind="description")]


def _messages(form: _JsonDiscussion) -> list[Message]:
    given, refs = form.messages or (), _refs(form)
    by_id: dict[str, str | None] = {}
    for number, message in enumerate(given):
        if message.id is not None:
            if str(message.id) in by_id:
                raise _invalid(f"another message has the id {message.id!r}", f"messages[{number}].id")
            by_id[str(message.id)] = refs[number]
    messages = []
    for number, message in enumerate(given):
        if message.parent is not None and str(message.parent) not in by_id:
            raise _invalid(f"no message has the id {message.parent!r}", f"messages[{number}].parent")
        parent = None if message.parent is None else by_id[str(message.parent)]
        messages.append(_message(form, message, f"messages[{number}].", refs[number], parent))
    return messages


def _refs(form: _JsonDiscussion) -> list[str | None]:
    """Each message's ref: its URL, unless that is the discussion's or an earlier message's; else by its id."""
    taken = {None, one_line(form.url)}
    refs = []
    for message in form.messages or ():
        url = one_line(message.url)
        refs.append(url if url not in taken else None if message.id is None else one_line(f"{form.key}#{message.id}"))
        taken.add(url)
    return refs


def _message(form: _JsonDiscussion, message: _JsonMessage, place: str, ref: str | None, parent: str | None) -> Message:
    body = clean(message.body)
    code = building.code(message.path, message.line, message.hunk, message.side)
    plain = (Remark(text=body.strip(), code=code),) if body.strip() else ()
    return Message(
        kind="inline" if code else "review" if message.verdict or message.votes else "comment",
        ref=ref,
        parent=parent,
        url=one_line(message.url),
        author=_person(message.author),
        created_at=_time(message.created_at, f"{place}created_at"),
        body=body,
        markdown=form.markdown,
        remarks=markdown.remarks(body, code) if form.markdown else plain,
        code=code,
        resolved=message.resolved,
        action=message.verdict,
        updated_at=_time(message.updated_at, f"{place}updated_at"),
        association=message.association,
        revision=message.revision,
        sha=one_line(message.sha),
        outdated=message.outdated,
        hidden=one_line(message.hidden),
        votes=tuple(Vote(one_line(each.label) or "", each.value) for each in message.votes or ()),
    )


def _person(account: _JsonAccount | str | None) -> Person | None:
    if not isinstance(account, _JsonAccount):
        return person(account)
    known = person(account.login, account.name, is_bot=account.bot)
    if known and (host := one_line(account.host)):
        known = replace(known, host=host.lower())
    address = one_line(account.email)
    return replace(known or Person(is_bot=account.bot), address=address.lower()) if address else known


def _time(value: str | None, field: str) -> str | None:
    moment = times.utc(value)
    if value and moment is None:
        raise _invalid(f"{value[:40]!r} is not an ISO 8601 time", field)
    return moment


def _invalid(fault: str, field: str) -> BadInput:
    return BadInput(f"unexpected JSON: {fault} - at `$.{field}`")
