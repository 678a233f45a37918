"""Which sightings are copies of one mail, and which mails only share a Message-ID."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from ingest.records import Discussion, Envelope, Message, Person
from kb.merge.model import Sighting
from kb.merge.normalize import DAY, MINUTE, gap, gist, handle, merged_person, short_hash, squeezed_ascii

REPEAT_WINDOW = 2 * MINUTE


@dataclass(eq=False)
class Mail:
    """One distinct mail. `id` is its Message-ID, unless it has none or an earlier mail has the same."""

    id: str
    envelope: Envelope
    # The best copy's records. A commit mail may speak of both a pull request and a revision.
    sightings: list[Sighting]

    @property
    def record(self) -> Discussion:
        return self.sightings[0].record

    @property
    def sent_at(self) -> str | None:
        return sent_at(self.record)

    @property
    def sender(self) -> Person | None:
        return self.record.messages[0].author if self.record.messages else None


def sent_at(record: Discussion) -> str | None:
    return (record.messages[0].created_at if record.messages else None) or record.updated_at


def identifier(record: Discussion, envelope: Envelope) -> str:
    """The Message-ID, or for a mail without one a hash of who said what, and when."""
    if envelope.message_id:
        return envelope.message_id
    first = record.messages[0] if record.messages else Message(kind="mail")
    subject = squeezed_ascii(envelope.bare_subject)
    said = [gist(message) for message in record.messages] if record.key else _opening(record)
    return short_hash(subject, handle(first.author), sent_at(record), said)


def distinct_mails(sightings: list[Sighting]) -> list[Mail]:
    """The mails among these sightings, oldest first, each in its best copy."""
    by_id: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        if sighting.record.envelope:
            by_id[identifier(sighting.record, sighting.record.envelope)].append(sighting)
    mails = []
    for message_id, same_id in by_id.items():
        for index, copies in enumerate(_variants(same_id)):
            mails.append(_best(copies, f"{message_id}~{index + 1}" if index else message_id))
    mails.sort(key=lambda mail: (mail.sent_at or "~", mail.envelope.part or 0, mail.id))
    return list(_without_repeats(mails))


def _without_repeats(mails: list[Mail]) -> Iterator[Mail]:
    """LLVM's robots have sent one event once for each folder, each time with its tag and a new Message-ID."""
    latest: dict[object, tuple[Mail, set[frozenset[str]]]] = {}
    for mail in mails:
        if mail.record.key and mail.record.messages and mail.record.messages[0].kind != "mail":
            news, tags = (mail.record.key, *map(gist, mail.record.messages)), frozenset(mail.envelope.tags)
            first, used = latest.get(news, (mail, {tags}))
            apart = gap(first.sent_at, mail.sent_at)
            if tags not in used and apart is not None and apart <= REPEAT_WINDOW:
                used.add(tags)
                continue
            latest[news] = mail, {tags}
        yield mail


def _variants(same_id: list[Sighting]) -> list[list[Sighting]]:
    """Copies grouped by mail, the earliest mail first."""
    if len(same_id) == 1:
        return [same_id]
    by_subject: dict[bytes, list[list[Sighting]]] = defaultdict(list)
    variants: list[list[Sighting]] = []
    for sighting in sorted(same_id, key=_precise_and_early):
        known = by_subject[squeezed_ascii(_envelope(sighting).bare_subject)]
        match = next((copies for copies in known[-8:] if _same_time(copies[0].record, sighting.record)), None)
        if match is None:
            match = []
            known.append(match)
            variants.append(match)
        match.append(sighting)
    return variants


def _precise_and_early(sighting: Sighting) -> tuple[bool, str, str, bytes]:
    time = sent_at(sighting.record) or "~"
    return "T" not in time, time, _envelope(sighting).bare_subject, sighting.digest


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


def _best(copies: list[Sighting], mail_id: str) -> Mail:
    if len(copies) == 1:
        return Mail(mail_id, _envelope(copies[0]), copies)
    ranked = sorted(copies, key=_quality, reverse=True)
    best = [sighting for sighting in ranked if sighting.digest == ranked[0].digest]
    envelope = max((_envelope(sighting) for sighting in ranked), key=lambda found: len(found.references))
    project = min(filter(None, (sighting.record.project for sighting in copies)), default=None)
    record = replace(best[0].record, project=project) if not best[0].record.key else best[0].record
    for other in ranked[1:]:
        record = _filled(record, other.record)
    return Mail(mail_id, envelope, [replace(best[0], record=record), *best[1:]])


def _quality(sighting: Sighting) -> tuple[object, ...]:
    """Whole headers and undamaged characters first; the rest only makes the choice repeatable."""
    record = sighting.record
    body = "".join(message.body for message in record.messages)
    text = "".join(message.text for message in record.messages)
    damage = body.count("\ufffd") + body.count("??")
    intact = len(body.encode()) - len(body) + body.count("@")
    references = len(_envelope(sighting).references)
    dated = "T" in (sent_at(record) or "")
    return bool(record.key), bool(text), -damage, dated, references, intact, len(text), text, sighting.digest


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


def _envelope(sighting: Sighting) -> Envelope:
    return sighting.record.envelope or Envelope()
