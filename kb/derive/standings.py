"""Where each reviewer stands, after all that they said."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from kb.derive.timeline import TimelineMessage
from kb.derive.verdicts import WEAK
from kb.text import quoting

_NIT = re.compile(
    r"\b(?:[µu]?nits?|nitpicks?|minor|typos?|optional|non-?blocking|cosmetic|rebased?|squash|follow-?up|"
    r"if you (?:re)?touch|feel free|white ?space)\b",
    re.I,
)
_OPENING_WORDS = 80


class Review(NamedTuple):
    """One reviewer's part in a discussion. `verdict` is the message whose stance still stands."""

    reviewer: str
    comments: int
    created_at: str | None
    verdict: TimelineMessage | None


def reviews(messages: Iterable[TimelineMessage], taken_back: Collection[str] = ()) -> list[Review]:
    """A review for each person, other than the author, who said anything. `taken_back` holds refs."""
    written = defaultdict(list)
    for message in messages:
        if message.author and is_review(message):
            written[message.author].append(message)
    return [
        Review(
            reviewer,
            sum(1 for message in own if message.text),
            min((message.created_at for message in own if message.created_at), default=None),
            standing(message for message in own if message.ref not in taken_back),
        )
        for reviewer, own in written.items()
    ]


def is_review(message: TimelineMessage) -> bool:
    """Whether a reviewer wrote this; closing or merging a change is not reviewing it."""
    return message.role == "reviewer" and message.kind not in ("event", "description")


def standing(messages: Iterable[TimelineMessage]) -> TimelineMessage | None:
    """Of one person's messages, oldest first, the one whose stance holds at the end."""
    held = None
    for message in messages:
        if message.verdict.label != "none" and (held is None or _outranks(message, held)):
            held = message
    return held


def evidence(message: TimelineMessage) -> str | None:
    """The words that show a message's stance; for an objection, with the reason."""
    text, sentence = message.text, message.verdict.evidence
    if sentence is None:
        return quoting.gist(text)
    return (
        quoting.with_reason(sentence, text) if message.verdict.label in ("changes", "reject") else quoting.cut(sentence)
    )


def is_minor(message: TimelineMessage) -> bool:
    """Whether a request for changes is about a single line or a trifle."""
    if message.verdict.basis == "platform":
        return False
    words = f"{message.text[:_OPENING_WORDS]} {message.verdict.evidence or ''}"
    return message.kind == "inline" or _NIT.search(words) is not None


def _outranks(later: TimelineMessage, earlier: TimelineMessage) -> bool:
    new, old = later.verdict, earlier.verdict
    if new.strength == WEAK and (old.strength > WEAK or (old.label, new.label) == ("approve", "changes")):
        return False
    if old.label == "applied":
        return False
    if new.label == "concept":
        return old.label != "approve" and old.basis != "platform"
    if new.label == "changes" and (is_minor(later) or old.label == "reject") and new.basis != "platform":
        return old.label == "changes" and is_minor(earlier)
    return True
