"""Work that someone promised for after the change, outside the threads whose outcome says so."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kb.derive import points
from kb.derive.outcomes import deferrals
from kb.derive.outcomes.structure import JudgedThread
from kb.derive.timeline import Timeline, TimelineMessage
from kb.model import CONVERSATION_KINDS
from kb.text import quoting

# A pattern that starts with a plain character is found far faster than the full one.
_HINT = re.compile(
    r" (?:follow[- ]?(?:up|on)|(?:separate|later|future|subsequent|another|next) [pPMsc]"
    r"|after (?:this|it) |different [pPM])"
)
_COMMITMENT = re.compile(
    r"\b(?:i|we)(?:['’]ll| will| plan to| intend to|['’]m going to| am going to|['’]m planning to)\b"
    r"|^\W*(?:(?:ok|yes|sure|thanks)\W+)?will\b|\blet['’]s\b|\b(?:leaving|left|saving) (?:\w+ ){1,3}(?:for|to|as)\b"
    r"|\b(?:can|could|should|will|to) be (?:done|left|added|addressed|fixed|handled|cleaned up|improved|removed)\b"
    r"|\b(?:i|we) (?:can|could|should)\b",
    re.I,
)
# It is only a case in point, is yet to be decided, or splits the change.
_CONDITION = re.compile(
    r"\b(?:if|unless|whether|first|feel free|cherry.pick|any|considered|assumed|seemed"
    r"|which (?:can|could|might)|commits? should|having this)\b",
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
    if timeline.kind in CONVERSATION_KINDS:
        return
    joined = {message.ref: judged for judged in threads for message in judged.thread.messages}
    listed = {
        each.thread.ref
        for each in joined.values()
        if each.outcome.decision == "deferred" and each.outcome.basis != "inferred"
    }
    for message in timeline.messages:
        if message.role == "bot" or not _HINT.search(message.text.replace("\n", " ")):
            continue
        judged = joined.get(message.ref)
        if (
            judged
            and judged.thread.ref in listed
            and (message.kind == "inline" or judged.outcome.evidence_ref == message.ref)
        ):
            continue
        sentence = next((each for each in quoting.read(message.text) if _is_promise(each, timeline)), None)
        if sentence and (promise := _with_work(message, sentence, judged)):
            if judged and message.kind == "inline":
                listed.add(judged.thread.ref)
            yield promise


def _with_work(message: TimelineMessage, sentence: str, judged: JudgedThread | None) -> Promise | None:
    """The promise with the work that it is about, if that can be told."""
    if deferrals.names_the_work(sentence):
        return Promise(message.ref, sentence, None)
    if judged and message.kind == "inline" and message in judged.thread.messages[1:3] and _is_request(judged):
        return Promise(message.ref, sentence, judged.point.evidence)
    point = _request_before(message, sentence) if deferrals.points_back(sentence) else None
    return Promise(message.ref, sentence, point) if point else None


def _is_request(judged: JudgedThread) -> bool:
    return judged.point.label in points.ASKING and deferrals.is_work(judged.point.evidence or "")


def _is_promise(sentence: str, timeline: Timeline) -> bool:
    if not _HINT.search(sentence) or len(sentence) >= quoting.LONGEST_QUOTE or sentence.endswith(":"):
        return False
    if _CONDITION.search(sentence):
        return False
    # Once a change is given up, "another PR" is mostly the same work.
    if timeline.state not in ("closed", "abandoned") and deferrals.sends_elsewhere(sentence):
        return deferrals.puts_off(sentence, timeline)
    commitment = None if _HEDGE.search(sentence) else _COMMITMENT.search(sentence)
    return commitment is not None and deferrals.puts_off(sentence[commitment.start() :], timeline)


def _request_before(message: TimelineMessage, sentence: str) -> str | None:
    """What "I'll do that later" refers to: the sentence before it, or the end of what the message quotes."""
    said = quoting.read(message.text)
    before = (said[: said.index(sentence)] or quoting.read(message.stance_input.quote or ""))[-1:]
    return next(
        (
            each
            for each in before
            if deferrals.is_work(each) and not _CONDITION.search(each) and not quoting.leans(each)
        ),
        None,
    )
