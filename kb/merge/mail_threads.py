"""The fields of a discussion that lives on a list: its kind, author, files and revisions."""

from ingest.records import Discussion, Person, Revision
from ingest.text import attributions
from kb.merge.identities import full_name
from kb.merge.mails import DistinctMail
from kb.merge.normalize import person_key
from kb.merge.threading import is_submission

# A diff that anyone but its starter brings into a thread later than this is an aside, and not what the thread is about.
_EARLY_MAILS = 6


def describe(key: str, mails: list[DistinctMail], parents: dict[str, str]) -> tuple[Discussion, int | None]:
    """The discussion's own fields, and its version. `mails` are oldest first."""
    inside = {mail.id for mail in mails}
    tops = [mail for mail in mails if parents.get(mail.id) not in inside]
    submissions = [mail for mail in mails if is_submission(mail.record, mail.envelope)]
    opening = [mail for mail in tops if key in (mail.id, f"page:{mail.id}")]
    first = (opening or sorted(submissions, key=lambda mail: mail.envelope.part or 0) or tops)[0]
    is_start = first in submissions or (bool(opening) and not first.envelope.is_reply)
    record = first.record
    author = (record.author or first.sender) if is_start and record.messages else None
    if not opening and not is_start:
        author = _writer_of_missing(key, mails)
    # Under the subject of a patch that is missing, what is attached is a reviewer's suggestion too.
    attached = [mail for mail in mails if mail.record.files and (is_start or record.kind != "patch")]
    early = mails[:_EARLY_MAILS]
    offered = [mail for mail in attached if mail in early or mail.sender_key == person_key(author)]
    patches = submissions or offered[:1]
    senders = {person_key(author), *(mail.sender_key for mail in patches)}
    later = [mail for mail in attached if mail.sender_key in senders and mail not in patches]
    # A cover letter may have no tag, and a first patch may come in a reply.
    untagged = bool(patches) and record.kind == "thread"
    version = (patches[0] if untagged else first).envelope.version
    head = Discussion(
        kind="patch" if untagged else record.kind,
        project=record.project,
        title=record.title,
        url=record.url or (record.messages[0].url if record.messages else None),
        author=author,
        draft=record.draft,
        created_at=record.created_at or first.sent_at,
        labels=record.labels,
        files=tuple(dict.fromkeys(path for mail in patches + later for path in mail.record.files)),
        revisions=_revisions(patches, later, version, record.created_at if submissions else None),
    )
    return head, version


def _writer_of_missing(message_id: str, mails: list[DistinctMail]) -> Person | None:
    """Which of those who replied wrote the missing first mail, if its id or a reply's attribution line tells."""
    senders = [mail.sender for mail in mails if mail.sender]
    for sender in senders:
        # git ends a Message-ID with the sender's address.
        if sender.address and message_id.lower().endswith((f"-{sender.address}", f".git.{sender.address}")):
            return sender
    for mail in mails:
        if mail.envelope.references[-1:] == (message_id,) and mail.record.messages:
            above, is_quoting, _ = mail.record.messages[0].body.partition("\n>")
            line = above.rstrip().rpartition("\n")[2]
            if is_quoting and attributions.is_attribution(line):
                name, _, address = attributions.parse(line).writer.partition("<")
                for sender in senders:
                    same_address = address.rstrip(">").lower() == sender.address
                    if same_address or (full_name(name) or "") == full_name(sender.name):
                        return sender
    return None


def _revisions(
    patches: list[DistinctMail], later: list[DistinctMail], version: int | None, began_at: str | None
) -> tuple[Revision, ...]:
    """One for the series. Where a lone patch is mailed again within its thread, one more each time."""
    if not patches:
        return ()
    again = [] if (patches[0].envelope.parts or 1) > 1 else [mail.sent_at for mail in later]
    first = min(filter(None, (began_at, patches[0].sent_at)), default=None)
    return tuple(Revision(number=number, created_at=time) for number, time in enumerate([first, *again], version or 1))
