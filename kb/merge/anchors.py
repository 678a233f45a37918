"""What ties an input to others that may speak of the same discussion. Tied inputs are assembled together."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from ingest.mail import subjects
from ingest.records import Discussion, Envelope
from ingest.references import key_of_url
from kb.merge import keys
from kb.merge.mails import identifier, sent_at
from kb.merge.normalize import person_key, seconds, squeezed_ascii
from kb.merge.series import SERIES_WINDOW
from kb.merge.threading import is_submission, subject_reach

# What the later of two that clash is given.
_SUFFIX = re.compile(r"(?:~\d{1,9}){1,3}$")


class SubjectTie(Struct, frozen=True):
    """A mail's subject or a forum topic's title, which ties it only to its neighbours in time. Names are hashed."""

    subject: int
    time: int
    # 0 where the list is unknown.
    list_name: int = 0
    # How many earlier mails it may answer, unless one of `references` is stored.
    reach: int = 0
    references: tuple[int, ...] = ()
    is_forum: bool = False


class Ties(Struct, frozen=True):
    """What ties one input to others.

    Inputs that share an anchor are always tied. `mails` are the anchors of the input's own Message-IDs.
    """

    anchors: tuple[int, ...] = ()
    subjects: tuple[SubjectTie, ...] = ()
    mails: tuple[int, ...] = ()


def ties(records: list[Discussion]) -> Ties:
    """Everything by which the records of one input could be tied to others."""
    return Ties(
        anchors(name for record in records for name in _names(record)),
        tuple(tie for record in records if (tie := _subject_tie(record))),
        anchors(identifier(record, record.envelope) for record in records if record.envelope),
    )


def anchors(names: Iterable[str]) -> tuple[int, ...]:
    """The distinct anchors of these names."""
    return tuple(set(map(anchor, set(names))))


@lru_cache(maxsize=4096)
def anchor(name: str) -> int:
    """The hash of a key, a ref or a Message-ID."""
    return _hashed((_SUFFIX.sub("", name) if "~" in name else name).encode())


def _hashed(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)


def _names(record: Discussion) -> Iterator[str]:
    yield from filter(None, (record.key, keys.platform_name(record)))
    yield from _ref_names(record)
    if record.envelope:
        yield from _mail_names(record, record.envelope)


def _ref_names(record: Discussion) -> Iterator[str]:
    """The refs that need anchors.

    Refs that clash must meet in one cluster. One under the discussion's own URL is covered by its key.
    """
    own = f"{record.url}#" if record.url and record.key and key_of_url(record.url) == record.key else None
    for message in record.messages:
        if message.ref and not (own and message.ref.startswith(own)):
            yield message.ref
            yield from (f"{message.ref}#{number + 1}" for number in range(1, len(message.remarks)))
            if "://" in message.ref and (key := key_of_url(message.ref)):
                yield key


def _mail_names(record: Discussion, envelope: Envelope) -> Iterator[str]:
    yield from (identifier(record, envelope), *envelope.aliases, *envelope.references)
    unthreaded_part = not envelope.references and envelope.parts and is_submission(record, envelope)
    if unthreaded_part and record.messages and (moment := seconds(sent_at(record))) is not None:
        sender, period = person_key(record.messages[0].author), int(moment // SERIES_WINDOW)
        for each in (period, period - 1):
            yield f"series {sender} {envelope.version or 1} {envelope.parts} {each}"


def _subject_tie(record: Discussion) -> SubjectTie | None:
    envelope = record.envelope
    if envelope and not record.key:
        words, moment = squeezed_ascii(envelope.bare_subject), seconds(sent_at(record))
    elif not envelope and record.kind in ("rfc", "thread"):
        words, moment = squeezed_ascii(subjects.parse(record.title or "").bare), seconds(record.created_at)
    else:
        return None
    if not words or moment is None:
        return None
    if not envelope:
        return SubjectTie(_hashed(words), int(moment), is_forum=True)
    list_name = anchor(record.project) >> 40 if record.project else 0
    reach = subject_reach(record, envelope)
    return SubjectTie(_hashed(words), int(moment), list_name, reach, anchors(envelope.references))
