"""Putting inputs that may speak of the same discussion into one cluster."""

import hashlib
import re
import sqlite3
from collections.abc import Iterator, Sequence

from ingest.mail import subjects
from ingest.records import Discussion, Envelope
from ingest.references import key_of_url
from kb.merge.mails import identifier, sent_at
from kb.merge.normalize import handle, seconds, squeezed_ascii
from kb.merge.series import SERIES_WINDOW
from kb.merge.threading import SUBJECT_WINDOW, is_stray_reply, is_submission

# What the later of two that clash is given.
_SUFFIX = re.compile(r"(?:~\d{1,9}){1,3}$")


def anchors(records: list[Discussion]) -> list[int]:
    """Hashes of everything by which these records could be tied to others."""
    names = {_SUFFIX.sub("", name) for record in records for name in _names(record)}
    digests = (hashlib.blake2b(name.encode(), digest_size=8).digest() for name in names)
    return [int.from_bytes(digest, signed=True) for digest in digests]


def _names(record: Discussion) -> Iterator[str]:
    if record.key:
        yield record.key
    yield from _ref_names(record)
    if record.envelope:
        yield from _mail_names(record, record.envelope)
    elif record.kind in ("rfc", "thread"):
        yield from _title_names(subjects.parse(record.title or "").bare, record.created_at, look_back=True)


def _ref_names(record: Discussion) -> Iterator[str]:
    """Refs that clash must meet in one cluster. One under the discussion's own URL is covered by its key."""
    own = f"{record.url}#" if record.url and record.key and key_of_url(record.url) == record.key else None
    for message in record.messages:
        if message.ref and not (own and message.ref.startswith(own)):
            yield message.ref
            yield from (f"{message.ref}#{number + 1}" for number in range(1, len(message.remarks)))
            if "://" in message.ref and (key := key_of_url(message.ref)):
                yield key


def _mail_names(record: Discussion, envelope: Envelope) -> Iterator[str]:
    yield identifier(record, envelope)
    yield from envelope.references
    if record.key:
        return
    time = sent_at(record)
    if record.kind != "patch" or not envelope.references:
        yield from _title_names(envelope.bare_subject, time, look_back=is_stray_reply(record, envelope))
    if not envelope.references and envelope.parts and is_submission(record, envelope) and record.messages:
        sender = handle(record.messages[0].author)
        for period in _periods(time, SERIES_WINDOW, look_back=True):
            yield f"series {sender} {envelope.version or 1} {envelope.parts} {period}"


def _title_names(title: str, time: str | None, look_back: bool) -> Iterator[str]:
    if words := squeezed_ascii(title):
        for period in _periods(time, SUBJECT_WINDOW, look_back):
            yield f"title {words!r} {period}"


def _periods(time: str | None, length: int, look_back: bool) -> list[int]:
    moment = seconds(time)
    if moment is None:
        return []
    period = int(moment // length)
    return [period, period - 1] if look_back else [period]


def join(db: sqlite3.Connection, number: int, hashes: Sequence[int], former: int | None) -> tuple[int, set[int]]:
    """Put an input into one cluster with all that share an anchor. Returns it, and those merged into it."""
    sql = "SELECT anchor, cluster FROM anchors WHERE anchor IN (SELECT value FROM json_each(?))"
    stored = dict(db.execute(sql, [f"[{','.join(map(str, hashes))}]"]))
    # Input numbers are never used twice, so one can name a new cluster.
    known = {*stored.values(), *filter(None, [former])} or {number}
    cluster = max(known, key=lambda found: size(db, found)) if len(known) > 1 else next(iter(known))
    for other in known - {cluster}:
        for table in ("anchors", "inputs", "discussions"):
            db.execute(f"UPDATE {table} SET cluster = ? WHERE cluster = ?", [cluster, other])
    db.executemany(
        "INSERT INTO anchors (anchor, cluster) VALUES (?, ?)",
        [(each, cluster) for each in hashes if each not in stored],
    )
    db.execute("UPDATE inputs SET cluster = ? WHERE id = ?", [cluster, number])
    return cluster, known - {cluster}


def size(db: sqlite3.Connection, cluster: int) -> int:
    # Moving the smaller into the larger keeps a long chain that arrives shuffled from being quadratic.
    sql = "SELECT count(*) FROM (SELECT 1 FROM inputs WHERE cluster = ? LIMIT 1000)"
    return int(db.execute(sql, [cluster]).fetchone()[0])
