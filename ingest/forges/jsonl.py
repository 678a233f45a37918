"""Our own JSON Lines form, for feeding in any other system: one discussion a line."""

from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from ingest.forges import building
from ingest.forges.accounts import person
from ingest.forges.shapes import clean, decode, one_line
from ingest.items import BadInput
from ingest.records import Discussion, DiscussionKind, Message, Person, Remark, State
from ingest.text import markdown, times

_Name = Annotated[str, msgspec.Meta(pattern=r"[^\s\x00]", max_length=1000)]
_Number = Annotated[int, msgspec.Meta(ge=1, lt=2**31)]


class _Form(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """Unlike a service's answer, this is strict: a misspelt field would be lost in silence."""


class _Account(_Form):
    login: str | None = None
    name: str | None = None
    email: str | None = None
    bot: bool = False


class _Message(_Form):
    body: str | None = None
    id: _Name | _Number | None = None
    parent: _Name | _Number | None = None
    url: str | None = None
    author: _Account | str | None = None
    created_at: str | None = None
    verdict: Literal["approved", "changes_requested"] | None = None
    path: str | None = None
    line: _Number | None = None
    hunk: str | None = None
    resolved: bool | None = None


class _Discussion(_Form):
    reviewkb: Literal[1]
    key: _Name
    kind: DiscussionKind = "pull_request"
    project: str | None = None
    number: _Number | None = None
    title: str | None = None
    body: str | None = None
    url: str | None = None
    author: _Account | str | None = None
    draft: bool | None = None
    created_at: str | None = None
    updated_at: str | None = None
    state: State | None = None
    closed_at: str | None = None
    closed_by: _Account | str | None = None
    base_branch: str | None = None
    merge_commit: str | None = None
    labels: tuple[str, ...] | None = None
    files: tuple[str, ...] | None = None
    markdown: bool = True
    messages: tuple[_Message, ...] | None = None


def parse(data: bytes) -> list[Discussion]:
    form = decode(data, _Discussion)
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
    )
    return [record]


def _description(form: _Discussion) -> list[Message]:
    if form.body is None:
        return []
    said = _Message(body=form.body, url=form.url, author=form.author, created_at=form.created_at)
    return [replace(_message(form, said, "", one_line(form.url or form.key), None), kind="description")]


def _messages(form: _Discussion) -> list[Message]:
    refs: dict[str, str | None] = {}
    for number, said in enumerate(form.messages or ()):
        if said.id is not None:
            if str(said.id) in refs:
                raise _invalid(f"another message has the id {said.id!r}", f"messages[{number}].id")
            refs[str(said.id)] = one_line(said.url or f"{form.key}#{said.id}")
    messages = []
    for number, said in enumerate(form.messages or ()):
        if said.parent is not None and str(said.parent) not in refs:
            raise _invalid(f"no message has the id {said.parent!r}", f"messages[{number}].parent")
        ref = one_line(said.url) if said.id is None else refs[str(said.id)]
        parent = None if said.parent is None else refs[str(said.parent)]
        messages.append(_message(form, said, f"messages[{number}].", ref, parent))
    return messages


def _message(form: _Discussion, said: _Message, place: str, ref: str | None, parent: str | None) -> Message:
    body = clean(said.body)
    code = building.code(said.path, said.line, said.hunk)
    plain = (Remark(text=body.strip(), code=code),) if body.strip() else ()
    return Message(
        kind="inline" if code else "review" if said.verdict else "comment",
        ref=ref,
        parent=parent,
        url=one_line(said.url),
        author=_person(said.author),
        created_at=_time(said.created_at, f"{place}created_at"),
        body=body,
        markdown=form.markdown,
        remarks=markdown.remarks(body, code) if form.markdown else plain,
        code=code,
        resolved=said.resolved,
        action=said.verdict,
    )


def _person(account: _Account | str | None) -> Person | None:
    if not isinstance(account, _Account):
        return person(account)
    known = person(account.login, account.name, is_bot=account.bot)
    address = one_line(account.email)
    return replace(known or Person(is_bot=account.bot), address=address.lower()) if address else known


def _time(value: str | None, field: str) -> str | None:
    moment = times.utc(value)
    if value and moment is None:
        raise _invalid(f"{value[:40]!r} is not an ISO 8601 time", field)
    return moment


def _invalid(fault: str, field: str) -> BadInput:
    return BadInput(f"unexpected JSON: {fault} - at `$.{field}`")
