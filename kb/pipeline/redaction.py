"""Taking what was forgotten out of records that still have it."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from ingest.mail import subjects
from ingest.records import Discussion, Message
from kb.merge import keys
from kb.merge.mails import identifier
from kb.merge.normalize import squeezed
from kb.merge.threading import is_submission
from kb.pipeline import attributed
from kb.pipeline.tombstones import Tombstones
from kb.store.repositories import Repositories

# A line that no `>` marks is taken for a quote only from this many letters on.
_SHORTEST_UNMARKED = 8
# Outside the discussion where it was written, a quoted line is known for someone's only from this many letters on.
_SHORTEST_ELSEWHERE = 30


class Redactor:
    """Cuts out forgotten discussions, and forgotten people's messages with the quotes of them in other messages."""

    def __init__(self, tombstones: Tombstones, repositories: Repositories) -> None:
        self._tombstones = tombstones
        self._repositories = repositories

    def redacted(
        self, inputs: Sequence[list[Discussion]], lines: Mapping[bytes, str] | None = None
    ) -> list[list[Discussion]]:
        """The records of each of these inputs, without what was forgotten.

        They may quote each other, or `lines`: the `distinctive_lines` that the forgotten wrote elsewhere, and when.
        """
        if not self._tombstones:
            return list(inputs)
        theirs: list[Message] = []
        titles = {title for records in inputs for record in records if (title := self._bury_title(record))}
        left = [
            [self._untitled(kept, titles) for record in records if (kept := self._redacted(record, theirs))]
            for records in inputs
        ]
        forgotten = _letters(theirs)
        messages = (message for records in left for record in records for message in record.messages)
        remaining = _letters(messages) if theirs or lines else b""
        return [[self._unquoted(record, forgotten, lines or {}, remaining) for record in records] for records in left]

    def _bury_title(self, record: Discussion) -> str | None:
        """Remember the record's title if a forgotten person wrote it, and return it."""
        if not (self._tombstones.covers_person(record.author) and (title := _bare_title(record))):
            return None
        own = record.key or (record.envelope and identifier(record, record.envelope))
        self._tombstones.bury_title(title, [own] if own else [])
        return title

    def _untitled(self, record: Discussion, titles: set[str]) -> Discussion:
        """The record without a forgotten title, be it one of `titles`, which its neighbours had, or an older one."""
        title, envelope = _bare_title(record), record.envelope
        names = [record.key] if record.key else envelope.references if envelope else ()
        # Whoever posts anew under the same title has written it themselves.
        if record.author or not title or not (title in titles or self._tombstones.covers_title(title, names)):
            return record
        if envelope and not record.key:
            self._tombstones.bury_title(title, [identifier(record, envelope)])  # for the replies to this reply
        # A mail that is quoted without marks shows its subject.
        shown = re.compile(rf"^[> *]*+\w++ ?:[^\n]*?{re.escape(title)}[ \t]*+$\n?", re.MULTILINE)
        messages = tuple(replace(m, subject=None, body=shown.sub("", m.body)) for m in record.messages)
        # Replies without references are still tied to each other by this.
        stand_in = hashlib.sha256(title.encode(errors="replace")).hexdigest()[:16]
        envelope = envelope and replace(envelope, bare_subject=stand_in, tags=())
        return replace(record, title=None, envelope=envelope, messages=messages)

    def _redacted(self, record: Discussion, theirs: list[Message]) -> Discussion | None:
        """The record without forgotten people's messages, which are added to `theirs`; None if nothing is left."""
        if self._is_buried(record):
            return None
        covers, envelope = self._tombstones.covers_person, record.envelope
        is_author = covers(record.author)
        # A patch is its author's words, whoever mailed it.
        is_their_patch = is_author and envelope is not None and is_submission(record, envelope)
        gone = {at for at, message in enumerate(record.messages) if is_their_patch or covers(message.author)}
        theirs += (record.messages[at] for at in gone)
        messages = _without(record.messages, gone)
        if envelope and gone and not messages:
            self._tombstones.bury_mails([identifier(record, envelope), *envelope.aliases])
            return None
        if is_author and not messages:
            return None
        if is_author:
            messages = tuple(replace(m, commit=None) if m.kind == "event" else m for m in messages)
            record = replace(record, author=None, commits=())
        return replace(record, messages=messages, closed_by=None if covers(record.closed_by) else record.closed_by)

    def _is_buried(self, record: Discussion) -> bool:
        covers, envelope = self._tombstones.covers_discussion, record.envelope
        spellings = [each for key in self._repositories.keys_of(record) for each in (key, key.lower())]
        if any(map(covers, filter(None, (record.key, keys.platform_name(record), *spellings)))):
            return True
        if not envelope:
            return False
        own = identifier(record, envelope)
        # A new version, sent in reply to a forgotten one, is a discussion of its own.
        follows = not record.key and not (is_submission(record, envelope) and (envelope.part or 0) <= 1)
        if follows and any(map(covers, envelope.references[-1:])):
            self._tombstones.bury_discussion([own])  # so that the replies to this reply are known too
        return any(map(covers, (own, *envelope.aliases)))

    def _unquoted(
        self, record: Discussion, forgotten: bytes, lines: Mapping[bytes, str], remaining: bytes
    ) -> Discussion:
        """The record without its quotes of forgotten words; where those are gone, without those of a forgotten mail."""
        above = record.envelope.references[::-1] if record.envelope and not record.key and not forgotten else ()
        depths = {depth for depth, name in enumerate(above, 1) if self._tombstones.covers_mail(name)}
        # What they wrote need not be stored, or in this discussion, for a mail to say that it quotes them.
        bodies = (message.body for message in record.messages if record.envelope)
        said = [line for body in bodies for line in attributed.lines_of(body, self._tombstones.covers_person)]
        forgotten += _letters_of(" ".join(said))
        if not (forgotten or lines or depths):
            return record
        # Some mailers mark no quote, and put the whole of the mail that they answer below the reply.
        if 1 in depths and not any("\n>" in f"\n{message.body}" for message in record.messages):
            depths.add(0)
        remaining = remaining or _letters(record.messages)

        def is_theirs(time: str, line: str, depth: int) -> bool:
            letters = _letters_of(line)
            if not letters or (not depth and len(letters) < _SHORTEST_UNMARKED):
                return False
            # What was quoted before they wrote it is someone else's, from whom they copied.
            from_elsewhere = depth > 0 and letters in lines and lines[letters] <= time
            return (from_elsewhere or depth in depths or letters in forgotten) and letters not in remaining

        messages = tuple(_without_quotes(m, partial(is_theirs, m.created_at or "~")) for m in record.messages)
        return replace(record, messages=messages)


def _bare_title(record: Discussion) -> str:
    return subjects.parse(record.title or "").bare


def distinctive_lines(text: str) -> set[bytes]:
    """The letters of each line that is long enough to be known wherever it is quoted."""
    lines = (_letters_of(line) for line in text.split("\n") if len(line) >= _SHORTEST_ELSEWHERE)
    return {letters for letters in lines if len(letters) >= _SHORTEST_ELSEWHERE}


def _without(messages: tuple[Message, ...], gone: set[int]) -> tuple[Message, ...]:
    if not gone:
        return messages
    kept = [at for at in range(len(messages)) if at not in gone]
    # A parent that is named by its place in the record has moved or gone.
    moved = {f"@{old}": None for old in gone} | {f"@{old}": f"@{new}" for new, old in enumerate(kept)}
    return tuple(replace(m, parent=moved.get(m.parent or "", m.parent)) for m in map(messages.__getitem__, kept))


def _without_quotes(message: Message, is_theirs: Callable[[str, int], bool]) -> Message:
    def kept(text: str, depth: int) -> str:
        lines = text.split("\n")
        return "\n".join(line for line in lines if not is_theirs(line, depth + attributed.depth_of(line)))

    remarks = tuple(replace(each, quote=each.quote and (kept(each.quote, 1) or None)) for each in message.remarks)
    # A mailed patch's log is the mail's text, with any quotes in it.
    commit = message.commit
    if commit and commit.text:
        commit = replace(commit, text=kept(commit.text, 0) or None)
    return replace(message, body=kept(message.body, 0), remarks=remarks, commit=commit)


def _letters(messages: Iterable[Message]) -> bytes:
    return b"\n".join(map(_letters_of, {message.text for message in messages}))


def _letters_of(text: str) -> bytes:
    # `squeezed` would drop " at " in a text, but not in a quote that is wrapped there.
    return squeezed("".join(text.split()))
