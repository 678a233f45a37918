"""Which records are copies of one mail, and which mails only share a Message-ID."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from ingest.records import Discussion, Envelope, Message
from kb.merge.model import InputRecord
from kb.merge.normalize import DAY, MINUTE, fingerprint, gap, merged_person, person_key, short_hash, squeezed_ascii

REPEAT_WINDOW = 2 * MINUTE


class DistinctMail:
    """One distinct mail. `id` is its Message-ID, unless it has none or an earlier mail has the same."""

    def __init__(self, id: str, envelope: Envelope, best: list[InputRecord], copies: list[InputRecord]) -> None:
        self.id = id
        self.envelope = envelope
        # The best copy's records. A commit mail may speak of both a pull request and a revision.
        self.best = best
        self.copies = copies
        self.record = best[0].record
        self.sent_at = sent_at(self.record)
        self.sender = self.record.messages[0].author if self.record.messages else None
        self.sender_key = person_key(self.sender)

    @property
    def aliases(self) -> list[str]:
        """The other Message-IDs of its copies: a list that wraps a mail gives it a new one."""
        if len(self.copies) == 1 and not self.envelope.aliases:
            return []
        ids = {name for copy in self.copies for name in (_envelope(copy).message_id, *_envelope(copy).aliases) if name}
        return sorted(ids - {self.envelope.message_id})

    @cached_property
    def letters(self) -> bytes:
        """Its words and its patch, squeezed, in which a reply's quotes can be looked for."""
        parts = (part for m in self.record.messages for part in (m.text, m.commit.diff if m.commit else None))
        return squeezed_ascii("\n".join(filter(None, parts)))

    @cached_property
    def lists(self) -> set[str]:
        """The projects that its copies came through."""
        return {copy.record.project for copy in self.copies if copy.record.project}


def sent_at(record: Discussion) -> str | None:
    """The time of a mail's record."""
    return (record.messages[0].created_at if record.messages else None) or record.updated_at


def identifier(record: Discussion, envelope: Envelope) -> str:
    """The Message-ID, or for a mail without one a hash of who said what, and when."""
    if envelope.message_id:
        return envelope.message_id
    first = record.messages[0] if record.messages else Message(kind="mail")
    subject = squeezed_ascii(envelope.bare_subject)
    said = [fingerprint(message) for message in record.messages] if record.key else _opening(record)
    return short_hash(subject, person_key(first.author), sent_at(record), said)


def distinct_mails(records: list[InputRecord]) -> list[DistinctMail]:
    """The mails among these records, oldest first, each in its best copy."""
    envelopes = [(each, each.record.envelope) for each in records if each.record.envelope]
    if not envelopes:
        return []
    originals = dict(sorted((e.message_id, e.aliases[0]) for _, e in envelopes if e.message_id and e.aliases))
    by_id: dict[str, list[InputRecord]] = defaultdict(list)
    for each, envelope in envelopes:
        own = identifier(each.record, envelope)
        by_id[originals.get(own, own)].append(each)
    mails = []
    taken = Counter[str]()
    for original in sorted(by_id):
        for copies in _variants(by_id[original]):
            own = min({_envelope(copy).message_id or original for copy in copies} - {original} or [original])
            taken[own] += 1
            mails.append(_best(copies, own, f"{own}~{taken[own]}" if taken[own] > 1 else own))
    mails.sort(key=lambda mail: (mail.sent_at or "~", mail.envelope.part or 0, mail.id))
    return list(_without_repeats(mails))


def _without_repeats(mails: list[DistinctMail]) -> Iterator[DistinctMail]:
    """The robots' mails, each event once.

    LLVM's robots have sent one event once for each folder, each time with its tag and a new Message-ID.
    """
    latest: dict[object, tuple[DistinctMail, set[frozenset[str]]]] = {}
    for mail in mails:
        if mail.record.key and mail.record.messages and mail.record.messages[0].kind != "mail":
            news, tags = (mail.record.key, *map(fingerprint, mail.record.messages)), frozenset(mail.envelope.tags)
            first, used = latest.get(news, (mail, {tags}))
            apart = gap(first.sent_at, mail.sent_at)
            if tags not in used and apart is not None and apart <= REPEAT_WINDOW:
                used.add(tags)
                first.copies = [*first.copies, *mail.copies]
                continue
            latest[news] = mail, {tags}
        yield mail


def _variants(same_id: list[InputRecord]) -> list[list[InputRecord]]:
    """Copies grouped by mail, the earliest mail first."""
    if len(same_id) == 1:
        return [same_id]
    by_subject: dict[bytes, list[list[InputRecord]]] = defaultdict(list)
    variants: list[list[InputRecord]] = []
    for each in sorted(same_id, key=_precise_and_early):
        known = by_subject[squeezed_ascii(_envelope(each).bare_subject)]
        match = next((copies for copies in known[-8:] if _same_time(copies[0].record, each.record)), None)
        if match is None:
            match = []
            known.append(match)
            variants.append(match)
        match.append(each)
    return variants


def _precise_and_early(each: InputRecord) -> tuple[bool, str, str, bytes]:
    time = sent_at(each.record) or "~"
    return "T" not in time, time, _envelope(each).bare_subject, each.digest


def _same_time(first: Discussion, second: Discussion) -> bool:
    times = sent_at(first), sent_at(second)
    apart = gap(*times)
    if not apart:
        return True
    if not all("T" in (time or "") for time in times):
        return apart <= 2 * DAY
    # An archiver that misread the zone, or dated the mail by its arrival, has not made a second mail.
    off_by_zone = min(apart % (15 * MINUTE), -apart % (15 * MINUTE))
    slack = MINUTE if apart <= MINUTE else 0
    return apart <= DAY and off_by_zone <= slack and _opening(first) == _opening(second)


def _opening(record: Discussion) -> bytes:
    return squeezed_ascii(record.messages[0].body[:2000])[:200] if record.messages else b""


def _best(copies: list[InputRecord], message_id: str, mail_id: str) -> DistinctMail:
    if len(copies) == 1:
        return DistinctMail(mail_id, _envelope(copies[0]), copies, copies)
    ranked = sorted(copies, key=_quality, reverse=True)
    best = [each for each in ranked if each.digest == ranked[0].digest]
    envelope = max((_envelope(each) for each in ranked), key=lambda found: len(found.references))
    project = min(filter(None, (each.record.project for each in copies)), default=None)
    record = replace(best[0].record, project=project) if not best[0].record.key else best[0].record
    for other in ranked[1:]:
        record = _filled(record, other.record)
    envelope = replace(envelope, message_id=message_id) if envelope.message_id else envelope
    return DistinctMail(mail_id, envelope, [replace(best[0], record=record), *best[1:]], copies)


def _quality(each: InputRecord) -> tuple[object, ...]:
    """A copy's rank: whole headers and undamaged characters first. The rest only makes the choice repeatable."""
    record = each.record
    body = "".join(message.body for message in record.messages)
    text = "".join(message.text for message in record.messages)
    damage = body.count("\ufffd") + body.count("??")
    intact = len(body.encode()) - len(body) + body.count("@")
    references = len(_envelope(each).references)
    dated = "T" in (sent_at(record) or "")
    return bool(record.key), bool(text), -damage, dated, references, intact, len(text), text, each.digest


def _filled(record: Discussion, other: Discussion) -> Discussion:
    if len(record.messages) != 1 or len(other.messages) != 1:
        return record
    mine, theirs = record.messages[0], other.messages[0]
    message = replace(
        mine,
        author=merged_person(mine.author, theirs.author),
        created_at=max(mine.created_at, theirs.created_at, key=lambda time: len(time or "")),
        url=mine.url or theirs.url,
        commit=mine.commit or theirs.commit,
    )
    return replace(record, url=record.url or other.url, messages=(message,))


def _envelope(each: InputRecord) -> Envelope:
    return each.record.envelope or Envelope()
