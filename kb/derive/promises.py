"""Work that someone promised for after the change, outside the threads whose outcome says so."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kb.derive import points
from kb.derive.outcomes import deferrals
from kb.derive.outcomes.structure import JudgedThread
from kb.derive.timeline import Timeline, TimelineMessage
from kb.derive.verdicts import Turn
from kb.text import quoting

# A pattern that starts with a plain character is found far faster than the full one.
_HINT = re.compile(
    r" (?:follow[- ]?(?:up|on)|(?:separate|later|future|subsequent|another|next) [pPMsc]|after (?:this|it) )"
)
_COMMITMENT = re.compile(
    r"\b(?:i|we)(?:['’]ll| will| plan to| intend to|['’]m going to| am going to|['’]m planning to)\b"
    r"|^\W*(?:(?:ok|yes|sure|thanks)\W+)?will\b|\blet['’]s\b|\b(?:leaving|left|saving) (?:\w+ ){1,3}(?:for|to|as)\b"
    r"|\b(?:can|could|should|will|to) be (?:done|left|added|addressed|fixed|handled|cleaned up|improved|removed)\b"
    r"|\b(?:i|we) (?:can|could|should)\b",
    re.I,
)
_HEDGE = re.compile(r"\b(?:if|unless|not|never|maybe|perhaps)\b|n['’]t\b", re.I)


class Promise(NamedTuple):
    """A row of `promises`. `point_text` is None where the promise itself says what was put off."""

    message: str
    evidence: str
    point_text: str | None


def find(timeline: Timeline, threads: Iterable[JudgedThread]) -> Iterator[Promise]:
    """Each message's first promise of later work, if it is known what work that is."""
    if timeline.kind in ("thread", "issue"):
        return
    joined = {message.ref: judged for judged in threads for message in judged.thread.messages}
    for message in timeline.messages:
        judged = joined.get(message.ref)
        if message.role == "bot" or not _HINT.search(message.text.replace("\n", " ")):
            continue
        if judged and judged.outcome.decision == "deferred" and judged.outcome.basis != "inferred":
            continue
        sentence = next((each for each in quoting.read(message.text) if _is_promise(each, timeline)), None)
        if not sentence:
            continue
        if judged and message.kind == "inline" and message in judged.thread.messages[1:3] and _is_request(judged):
            yield Promise(message.ref, sentence, judged.point.evidence)
        elif deferrals.names_the_work(sentence):
            yield Promise(message.ref, sentence, None)
        elif deferrals.points_back(sentence) and (point := _request_before(message, sentence)):
            yield Promise(message.ref, sentence, point)


def _is_request(judged: JudgedThread) -> bool:
    return judged.point.label in points.ASKING and points.asks_for_change(judged.thread.exchange.turns[0].text)


def _is_promise(sentence: str, timeline: Timeline) -> bool:
    if (
        not _HINT.search(sentence)
        or len(sentence) >= quoting.LONGEST_QUOTE
        or _HEDGE.search(sentence)
        or sentence.endswith(":")
    ):
        return False
    commitment = _COMMITMENT.search(sentence)
    return commitment is not None and deferrals.puts_off(sentence[commitment.start() :], timeline)


def _request_before(message: TimelineMessage, sentence: str) -> str | None:
    """What "I'll do that later" refers to: the sentence before it, or what the message quotes."""
    said = quoting.read(message.text)
    before = said[: said.index(sentence)][-1:] or [message.stance_input.quote or ""]
    point = points.judge(Turn(text=before[0]))
    return point.evidence if point.label in points.ASKING and points.is_explicit(point.evidence or "") else None
