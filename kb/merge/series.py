"""Which discussion each mail belongs to: a robot's, a patch series, or its oldest ancestor's."""

from collections import defaultdict
from dataclasses import dataclass, field

from kb.merge.mails import DistinctMail
from kb.merge.normalize import HOUR, MINUTE, gap
from kb.merge.threading import ReplyForest, is_submission

# The parts of one series leave within this time, even through a slow mail server.
SERIES_WINDOW = HOUR
SENT_TOGETHER = 10 * MINUTE


@dataclass
class _Series:
    members: list[DistinctMail] = field(default_factory=list)
    parts: set[int | None] = field(default_factory=set)


def keys(mails: list[DistinctMail], forest: ReplyForest) -> dict[str, str]:
    """The discussion key for each id in the forest."""
    stored = {mail.id: mail for mail in mails}
    found = {mail.id: mail.record.key for mail in mails if mail.record.key}
    for mail in mails:
        parent = forest.parents.get(mail.id)
        if mail.record.key and parent and parent not in stored:
            found.setdefault(parent, mail.record.key)
    for series in _all_series(stored, forest):
        first = min(series.members, key=lambda mail: mail.envelope.part or 0)
        missing = _missing_first_mail(series, first, forest)
        key = _key(first)
        if missing and missing not in stored and missing not in found:
            key = found[missing] = missing
        elif (cover := stored.get(forest.parents.get(first.id, ""))) and _is_bare_cover(cover, first):
            key = found.setdefault(cover.id, _key(cover))
        found.update({mail.id: key for mail in series.members})
    for node in forest.top_down:
        if node not in found:
            parent = forest.parents.get(node)
            found[node] = found[parent] if parent else _key(stored[node]) if node in stored else node
    return found


def _key(mail: DistinctMail) -> str:
    return mail.id if mail.envelope.message_id else f"page:{mail.id}"


def _is_bare_cover(mail: DistinctMail, first: DistinctMail) -> bool:
    """Whether the mail that a series answers was sent with it, as its cover letter, without a tag."""
    if not first.envelope.part or mail.envelope.is_reply or is_submission(mail.record, mail.envelope):
        return False
    return _sent_together(mail, first)


def _sent_together(mail: DistinctMail, other: DistinctMail) -> bool:
    return mail.sender_key == other.sender_key and _within(mail, other, SENT_TOGETHER)


def _missing_first_mail(series: _Series, first: DistinctMail, forest: ReplyForest) -> str | None:
    """The parent of the lowest part, if that is the cover letter or part 1 rather than an old version."""
    if not first.envelope.part or first.envelope.parts == 1:
        return None
    if first.envelope.part == 1 and any(forest.parents.get(m.id) == first.id for m in series.members):
        return None
    return forest.parents.get(first.id)


def _all_series(stored: dict[str, DistinctMail], forest: ReplyForest) -> list[_Series]:
    every: list[_Series] = []
    above: dict[str, _Series] = {}
    by_sender: dict[tuple[object, ...], list[_Series]] = defaultdict(list)
    for node in forest.top_down:
        parent = forest.parents.get(node, "")
        mail = stored.get(node)
        if mail and is_submission(mail.record, mail.envelope) and not _echoes(mail, stored.get(parent)):
            alike = by_sender[mail.sender_key, mail.envelope.version or 1, mail.envelope.parts]
            series = _joined(mail, above.get(parent), alike, forest)
            if not series.members:
                every.append(series)
                alike.append(series)
            series.members.append(mail)
            series.parts.add(mail.envelope.part)
            above[node] = series
            if parent and parent not in stored:
                above.setdefault(parent, series)
        elif parent in above:
            above[node] = above[parent]
    return every


def _echoes(mail: DistinctMail, parent: DistinctMail | None) -> bool:
    """Whether this is a reply from which the archive has stripped "Re:"."""
    if not parent or parent.envelope.bare_subject != mail.envelope.bare_subject:
        return False
    mine, theirs = mail.envelope, parent.envelope
    if (mine.version, mine.part, mine.resend) != (theirs.version, theirs.part, theirs.resend):
        return False
    quotes = any(remark.quote for remark in mail.record.messages[0].remarks) if mail.record.messages else False
    return quotes or mail.sender_key != parent.sender_key or not mail.record.files


def _joined(mail: DistinctMail, above: _Series | None, alike: list[_Series], forest: ReplyForest) -> _Series:
    """The series that this submission is a part of; a new one if there is none."""
    envelope = mail.envelope
    if above:
        first = above.members[0]
        same_tag = (envelope.version or 1, envelope.parts) == (
            first.envelope.version or 1,
            first.envelope.parts,
        )
        together = _sent_together(mail, first)
        if envelope.part is None:
            if together and envelope.version == first.envelope.version and not _repeats(mail, above):
                return above
        elif envelope.part and envelope.part not in above.parts and (same_tag or together):
            return above
    if envelope.part is not None:
        for series in reversed(alike[-4:]):
            fits = envelope.part not in series.parts and _within(mail, series.members[-1], SERIES_WINDOW)
            if fits and not _is_threaded_apart(mail, series.members[0], forest):
                return series
    return _Series()


def _is_threaded_apart(mail: DistinctMail, first: DistinctMail, forest: ReplyForest) -> bool:
    """Whether a part answers mails that have nothing to do with this first one of a series."""
    references = mail.envelope.references
    # Of a series that was sent twice under the same ids, the second cover letter is a tree by itself.
    is_named = first.envelope.message_id in references
    return bool(references) and not is_named and forest.tree(mail.id) != forest.tree(first.id)


def _repeats(mail: DistinctMail, series: _Series) -> bool:
    return any(member.envelope.bare_subject == mail.envelope.bare_subject for member in series.members[-50:])


def _within(mail: DistinctMail, other: DistinctMail, window: int) -> bool:
    apart = gap(mail.sent_at, other.sent_at)
    return apart is not None and apart <= window
