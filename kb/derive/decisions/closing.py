"""Why a change ended without landing."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from kb.derive import standings
from kb.derive.decisions import cues
from kb.derive.findings import from_stance, shown_by
from kb.derive.timeline import Post, Timeline
from kb.derive.verdicts import FIRM, WEAK
from kb.model import Finding
from kb.text import quoting

_LAST_WORDS = 3
_SAME_BREATH = timedelta(minutes=30)
_SAME_DAY = timedelta(hours=24)
_LONGEST_POINTER = 15


class Successor(NamedTuple):
    """The replacement that a sentence names. Unless `certain`, the sentence only points there."""

    name: str
    post: Post
    sentence: str
    certain: bool


def explain(timeline: Timeline) -> Finding:
    """The decision of a discussion that its platform has as closed."""
    found = _reason(timeline) or Finding("closed", timeline.closed_by, basis="platform")
    if timeline.state == "abandoned" and found.decision in ("closed", "rejected"):
        found = found._replace(decision="withdrawn", basis="platform")
    return found._replace(decided_at=timeline.closed_at or found.decided_at)


def given_up(timeline: Timeline) -> Finding | None:
    """The end of a discussion that no platform closes, if its author declared one."""
    if (next_one := successor(timeline)) and next_one.certain:
        return shown_by("superseded", next_one.post, next_one.sentence)
    post = timeline.authors_last
    if post is None or timeline.proposes(post):
        return None
    sentence = quoting.find(cues.TAKING_BACK, post.said.text)
    # Dropping one patch of a series leaves the others.
    if sentence is None or (len(timeline.patches) > 1 and timeline.part_of(post) and "series" not in sentence):
        return None
    return shown_by("withdrawn", post, quoting.with_reason(sentence, post.said.text))


def last_words(timeline: Timeline) -> list[Post]:
    """The last few comments before the closing, and all since."""
    posts = [
        post
        for post in timeline.posts
        if post.said.text and post.said.kind not in ("inline", "description") and post.said.role != "bot"
    ]
    before = sum(1 for post in posts if not timeline.closed_at or (post.created_at or "") <= timeline.closed_at)
    return posts[max(0, before - _LAST_WORDS) :]


def successor(timeline: Timeline) -> Successor | None:
    """What the last words name as taking this change's place."""
    if timeline.state == "open" or timeline.kind == "thread":
        return None
    parting = _parting_words(timeline)
    others = [post for post in reversed(last_words(timeline)) if post is not timeline.opening]
    if timeline.state is None:
        others = [post for post in others if post.said.role == "author"][:1]
    hints = []
    for post in parting + others:
        if not timeline.names_in(post.said.text):
            continue
        for sentence in quoting.read(post.said.text):
            found = _named_in(sentence, post, timeline)
            if found and found.certain:
                return found
            # A pointer counts from the closer, or as the very last word when the closer is silent.
            if found and (post in parting or (not parting and post is others[0])):
                hints.append(found)
    return hints[0] if hints else None


def _named_in(sentence: str, post: Post, timeline: Timeline) -> Successor | None:
    names = timeline.names_in(sentence)
    # An objection cites other work as its reason, and thanks after a merge cite the fix for its fallout.
    doubtful = timeline.may_have_merged or (post.verdict.label == "reject" and post.verdict.strength == FIRM)
    if not names or (doubtful and not cues.SURELY_OVER.search(sentence)):
        return None
    cue = cues.REPLACED_BY.search(sentence)
    if cue and (after := timeline.names_in(sentence[cue.start() :][: cues.REACH])):
        before = sentence[: cue.start()]
        if cues.PARTLY.search(before) or (timeline.state is None and not cues.PLAINLY_REPLACED.search(cue[0])):
            return None
        unsure = cues.UNREAL.search(before) or sentence.endswith("?")
        return Successor(after[0], post, sentence, not unsure or "favo" in cue[0].lower())
    real = not cues.UNREAL.search(sentence)
    if cues.REPLACES_THIS.search(sentence):
        return Successor(names[0], post, sentence, real and timeline.state is not None)
    points = cues.POINTS_ELSEWHERE.search(sentence) or len(post.said.text.split()) <= _LONGEST_POINTER
    if points and real and timeline.state and not cues.NO_SUCCESSOR.search(sentence):
        return Successor(names[0], post, sentence, False)
    return None


def _reason(timeline: Timeline) -> Finding | None:
    if (next_one := successor(timeline)) and next_one.certain:
        return shown_by("superseded", next_one.post, next_one.sentence)
    parting = _parting_words(timeline)
    if replaced := _said(parting, cues.NAMELESS_SUCCESSOR, "superseded"):
        return replaced
    if timeline.author and timeline.closed_by == timeline.author:
        return _withdrawal(parting) or _authors_leave(timeline) or _opposition(timeline)
    return (
        _refusal(parting, timeline.closed_by is not None)
        or _authors_leave(timeline)
        or _said(parting, cues.INACTIVE, "closed")
        or _opposition(timeline)
        or _remark(timeline, parting)
    )


def _parting_words(timeline: Timeline) -> list[Post]:
    """What the closer wrote as they closed it, or as the last word that day, the nearest first."""
    posts = [
        post
        for post in timeline.posts
        if post.said.text and post is not timeline.opening and timeline.closed_by in (None, post.author)
        if not timeline.may_have_merged or cues.SURELY_OVER.search(post.said.text)
    ]
    if not timeline.closed_at:
        return posts[-1:]
    closed = _moment(timeline.closed_at)
    apart = sorted((abs(_moment(post.created_at) - closed), at) for at, post in enumerate(posts) if post.created_at)
    earlier = [post for post in last_words(timeline) if (post.created_at or "") <= timeline.closed_at]
    return [
        posts[at]
        for distance, at in apart[:2]
        if distance <= _SAME_BREATH
        or (distance <= _SAME_DAY and (posts[at] in earlier[-1:] or cues.CLOSING.search(posts[at].said.text)))
    ]


def _moment(time: str) -> datetime:
    return datetime.fromisoformat(time.removesuffix("Z"))


def _said(posts: list[Post], cue: re.Pattern[str], decision: str) -> Finding | None:
    """The decision, if one of these messages has a sentence with the cue."""
    for post in posts:
        if sentence := quoting.find(cue, post.said.text):
            return shown_by(decision, post, quoting.with_reason(sentence, post.said.text))
    return None


def _in_their_words(posts: list[Post], decision: str) -> Finding | None:
    """The decision, with the likeliest reason that these messages hold."""
    found = _said(posts, cues.CLOSING, decision) or _said(posts, cues.TURNING_DOWN, decision)
    return found or next((shown_by(decision, post, quoting.gist(post.said.text)) for post in posts), None)


def _withdrawal(parting: list[Post]) -> Finding | None:
    spoken = [post for post in parting if len(post.said.text.split()) > 1 or cues.CLOSING.search(post.said.text)]
    return _in_their_words(spoken, "withdrawn")


def _authors_leave(timeline: Timeline) -> Finding | None:
    """The author gave it up, whoever then pressed the button."""
    own = [post for post in last_words(timeline) if post.said.role == "author"]
    for post in own[-1:]:
        sentence = quoting.find(cues.GIVING_UP, post.said.text)
        if sentence and not cues.CONDITION.search(sentence):
            return shown_by("withdrawn", post, quoting.with_reason(sentence, post.said.text))
    return None


def _refusal(parting: list[Post], closer_known: bool) -> Finding | None:
    """A reviewer closed it with an objection, and not for want of an answer."""
    if _said(parting, cues.INACTIVE, "closed"):
        return None
    for post in parting:
        if post.said.role != "reviewer" or post.verdict.label == "approve" or post.said.kind == "inline":
            continue
        if post.verdict.label == "reject" and post.verdict.strength == FIRM:
            return from_stance("rejected", post)
        if found := _said([post], cues.TURNING_DOWN, "rejected"):
            return found
        # Without knowing who closed it, a request is just a request.
        asks = closer_known and post is parting[0] and post.verdict.label == "changes"
        if (asks and not cues.NOT_FOR_GOOD.search(post.said.text)) or post.verdict.label == "reject":
            return from_stance("rejected", post)
    return None


def _remark(timeline: Timeline, parting: list[Post]) -> Finding | None:
    """Words that came with the closing, and that no rule understands. The reader may."""
    return _in_their_words([post for post in parting if timeline.closed_by or post.said.role == "reviewer"], "closed")


def _opposition(timeline: Timeline) -> Finding | None:
    """Closed with more reviewers against it than for it."""
    held = standings.last_verdicts(timeline.posts)
    objections = [post for post in held if post.verdict.label == "reject" and post.said.kind != "inline"]
    against = [post for post in objections if post.verdict.strength > WEAK or post.author == timeline.closed_by]
    if len(against) <= sum(post.verdict.label == "approve" for post in held):
        return None
    if 2 * len(against) < sum(post.verdict.label in ("approve", "concept") for post in held):
        return None
    return from_stance("rejected", max(against, key=lambda post: (post.author == timeline.closed_by, post.position)))
