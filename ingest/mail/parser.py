"""Mail as records: a robot's mail goes to its relay, any other is read zone by zone."""

import re

from msgspec.structs import replace

from ingest import diffs, lockstep
from ingest.mail import (
    enclosed,
    format_patch,
    hyperkitty,
    links,
    lists,
    patches,
    pipermail,
    relays,
    saved,
    subjects,
    zones,
)
from ingest.mail.mime import Mail
from ingest.mail.relays.damage import repaired_diff
from ingest.mail.subjects import Subject
from ingest.records import Commit, Discussion, DiscussionKind, Envelope, Message

_ID = re.compile(r"<([^<>]++)>")
_GIT_SEPARATOR = re.compile(r"From ([0-9a-f]{40}|[0-9a-f]{64}) ")


def parse(data: bytes) -> list[Discussion]:
    """A record for each mail in the item, those inside others included."""
    return lockstep.run(parse_in_steps(data))


def parse_in_steps(data: bytes) -> lockstep.Steps[list[Discussion]]:
    """The same, as a job to run in step with others."""
    outermost = list(saved.mails(data))
    yield
    records = []
    for outer in outermost:
        for mail in enclosed.unwrap(outer):
            records.append((yield from _record(mail)))
    return records


def record(mail: Mail, url: str | None = None) -> Discussion:
    """The record of one mail. `url` is where an archive shows it."""
    return lockstep.run(_record(mail, url))


def _record(mail: Mail, url: str | None = None) -> lockstep.Steps[Discussion]:
    list_name = lists.name(mail)
    subject = subjects.parse(mail.subject, list_name)
    yield
    envelope = _envelope(mail, subject)
    if relayed := None if mail.recovered else relays.parse(mail, envelope):
        return relayed
    text = repaired_diff(mail.text) if pipermail.archived(mail) else hyperkitty.restored_text(mail)
    yield
    found = yield from zones.split_in_steps(text)
    yield
    attached = [commit for patch in mail.patches for commit in format_patch.commits(patch)]
    diff = "".join(filter(None, [found.diff, *(commit.diff for commit in attached)]))
    # A diff that is merely pasted into a reply is a suggestion, or an illustration.
    proposes = bool(diff) and (not envelope.is_reply or bool(attached) or _is_signed_off(found))
    if proposes:
        commit = _commit(mail, subject, found, attached)
        commit = replace(commit, diff=diff, patch_id=diffs.patch_id(diff))
    files = tuple(diffs.paths(diff)) if proposes else ()
    yield
    message = Message(
        kind="recovered" if mail.recovered else "mail",
        ref=envelope.message_id,
        author=mail.sender,
        created_at=mail.date,
        url=url or links.of_mail(mail.headers, envelope.message_id),
        subject=mail.subject or None,
        body=found.body,
        remarks=found.remarks,
        commit=commit if proposes else Commit(diff=diff) if diff else None,
    )
    discussion = Discussion(
        kind=_kind(subject, proposes, inline=bool(found.diff)),
        envelope=envelope,
        project=list_name or subject.list_name,
        title=subject.title or None,
        author=None if envelope.is_reply else mail.sender,
        draft=subject.draft,
        created_at=mail.date,
        files=files,
        messages=(message,),
    )
    return relays.adopt(discussion, mail)


def _is_signed_off(found: zones.Zones) -> bool:
    return any("Signed-off-by: " in remark.text for remark in found.remarks)


def _kind(subject: Subject, proposes: bool, inline: bool) -> DiscussionKind:
    """An RFC with a prototype attached is still an RFC; one that is a patch to apply is not."""
    if subject.is_patch or subject.parts or (proposes and inline):
        return "patch"
    return "rfc" if subject.is_rfc else "patch" if proposes else "thread"


def _commit(mail: Mail, subject: Subject, found: zones.Zones, attached: list[Commit]) -> Commit:
    """The id, subject and log of the mail's patch. An attached one may bring its own."""
    own = attached if found.diff is None else format_patch.split(found.body)[1]
    if own and own[0].subject:
        return own[0]
    separator = _GIT_SEPARATOR.match(mail.separator or "")
    return Commit(
        sha=separator[1] if separator and separator[1].strip("0") else None,
        subject=subject.title or None,
        text=patches.log(found.body) or None,
    )


def _ids(value: str) -> list[str]:
    """The Message-IDs in a header. Folding can put white space inside one, and some mailers leave the brackets out."""
    if not value:
        return []
    bare = [] if " " in value or "<" in value else [value]
    return _ID.findall(value.replace(" ", "")) or bare


def _envelope(mail: Mail, subject: Subject) -> Envelope:
    own = next(iter(_ids(mail.headers.get("Message-ID"))), None)
    # In old mailers' In-Reply-To the id comes first, and the parent's writer may follow it.
    parent = [found for found in _ids(mail.headers.get("In-Reply-To")) if found != own][:1]
    older = [found for found in _ids(mail.headers.get("References")) if found != own and found not in parent]
    references = (*dict.fromkeys(older), *parent)
    return Envelope(
        message_id=own,
        references=references,
        aliases=tuple(other for other in _ids(mail.headers.get("Original-Message-ID")) if other != own),
        is_reply=subject.is_reply or mail.recovered or (bool(references) and pipermail.hides_reply(mail, subject)),
        bare_subject=subject.bare,
        tags=subject.tags,
        version=subject.version,
        part=subject.part,
        parts=subject.parts,
        resend=subject.resend,
    )
