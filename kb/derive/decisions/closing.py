"""Why a change ended without landing."""

from datetime import datetime, timedelta
from typing import NamedTuple

from kb.derive import quoting, standings
from kb.derive.decisions import cues
from kb.derive.findings import Finding, from_stance, shown_by
from kb.derive.history import History, Post
from kb.derive.verdicts import WEAK

_LAST_WORDS = 3
_SAME_DAY = timedelta(hours=24)
_SAME_BREATH = timedelta(minutes=30)
_SHORTEST_REASON = 4


class Successor(NamedTuple):
    """The replacement that a sentence names. Unless `certain`, the sentence only points there."""

    name: str
    post: Post
    sentence: str
    certain: bool


def explain(history: History) -> Finding:
    """The decision of a discussion that its platform has as closed."""
    found = _reason(history) or Finding("closed", history.closed_by, basis="platform")
    if history.state == "abandoned" and found.decision in ("closed", "rejected"):
        found = found._replace(decision="withdrawn", basis="platform")
    return found._replace(decided_at=history.closed_at or found.decided_at)


def given_up(history: History) -> Finding | None:
    """The end of a discussion that no platform closes, if its author declared one."""
    if (next_one := successor(history)) and next_one.certain:
        return shown_by("superseded", next_one.post, next_one.sentence)
    post = history.authors_last
    if post is None or history.proposes(post):
        return None
    sentence = quoting.find(cues.TAKING_BACK, post.said.text)
    # Dropping one patch of a series leaves the others.
    if sentence is None or (len(history.patches) > 1 and history.part_of(post) and "series" not in sentence):
        return None
    return shown_by("withdrawn", post, quoting.with_reason(sentence, post.said.text))


def last_words(history: History) -> list[Post]:
    """The last few comments before the closing, and all since."""
    posts = [
        post
        for post in history.posts
        if post.said.text and post.said.kind not in ("inline", "description") and post.said.role != "bot"
    ]
    before = sum(1 for post in posts if not history.closed_at or (post.created_at or "") <= history.closed_at)
    return posts[max(0, before - _LAST_WORDS) :]


def successor(history: History) -> Successor | None:
    """What the last words name as taking this change's place."""
    if history.state == "open" or history.kind == "thread":
        return None
    parting = _parting_words(history)
    others = [post for post in reversed(last_words(history)) if post is not history.opening]
    if history.state is None:
        others = [post for post in others if post.said.role == "author"][:1]
    hints = []
    for post in parting + others:
        if not history.names_in(post.said.text):
            continue
        for sentence in quoting.read(post.said.text):
            found = _named_in(sentence, post, history)
            if found and found.certain:
                return found
            # A pointer counts from the closer, or as the very last word when the closer is silent.
            if found and (post in parting or (not parting and post is others[0])):
                hints.append(found)
    return hints[0] if hints else None


def _named_in(sentence: str, post: Post, history: History) -> Successor | None:
    names = history.names_in(sentence)
    if not names or (history.is_signed_off and not cues.SURELY_OVER.search(sentence)):
        return None
    cue = cues.REPLACED_BY.search(sentence)
    if cue and (after := history.names_in(sentence[cue.start() :][: cues.REACH])):
        if history.state is None and not cues.PLAINLY_REPLACED.search(cue[0]):
            return None
        unsure = cues.UNREAL.search(sentence[: cue.start()]) or sentence.endswith("?")
        if not cues.PARTLY.search(sentence[: cue.start()]):
            return Successor(after[0], post, sentence, not unsure or "favo" in cue[0].lower())
    if cues.REPLACES_THIS.search(sentence):
        return Successor(names[0], post, sentence, bool(history.state) and not cues.UNREAL.search(sentence))
    points = cues.ONLY_A_POINTER.search(sentence) or cues.POINTS_ELSEWHERE.search(sentence)
    if points and not cues.UNREAL.search(sentence) and not cues.NO_SUCCESSOR.search(sentence):
        return Successor(names[0], post, sentence, False)
    return None


def _reason(history: History) -> Finding | None:
    if (next_one := successor(history)) and next_one.certain:
        return shown_by("superseded", next_one.post, next_one.sentence)
    parting = _parting_words(history)
    if history.author and history.closed_by == history.author:
        return _withdrawal(parting) or _authors_leave(history) or _opposition(history)
    return (
        _refusal(parting)
        or _authors_leave(history)
        or _lapse(history, parting)
        or _opposition(history)
        or _remark(history, parting)
    )


def _parting_words(history: History) -> list[Post]:
    """What the closer wrote as they closed it, or about closing it that day, the nearest first."""
    posts = [post for post in history.posts if post.said.text and post.said.kind != "description"]
    if history.closed_by:
        posts = [post for post in posts if post.author == history.closed_by]
    if not history.closed_at:
        return posts[-1:]
    closed = _moment(history.closed_at)
    apart = sorted((abs(_moment(post.created_at) - closed), at) for at, post in enumerate(posts) if post.created_at)
    return [
        posts[at]
        for distance, at in apart[:2]
        # Mail from a forge says "closed" of a merge too, so after an approval only plain words count.
        if (distance <= _SAME_BREATH and not history.is_signed_off) or (distance <= _SAME_DAY and _is_final(posts[at]))
    ]


def _is_final(post: Post) -> bool:
    return post.verdict.label == "reject" or cues.CLOSING.search(post.said.text) is not None


def _moment(time: str) -> datetime:
    return datetime.fromisoformat(time.removesuffix("Z"))


def _why(post: Post) -> str | None:
    """The part of a parting message that gives the reason."""
    text = post.said.text
    sentence = quoting.find(cues.CLOSING, text)
    return quoting.with_reason(sentence, text) if sentence else quoting.gist(text)


def _withdrawal(parting: list[Post]) -> Finding | None:
    spoken = [post for post in parting if quoting.find(cues.CLOSING, post.said.text)]
    spoken += [post for post in parting if len(post.said.text.split()) >= _SHORTEST_REASON]
    return next((shown_by("withdrawn", post, _why(post)) for post in spoken), None)


def _authors_leave(history: History) -> Finding | None:
    """The author gave it up, whoever then pressed the button."""
    own = [post for post in last_words(history) if post.said.role == "author"]
    for post in own[-1:]:
        sentence = quoting.find(cues.GIVING_UP, post.said.text)
        if sentence and not cues.CONDITION.search(sentence):
            return shown_by("withdrawn", post, quoting.with_reason(sentence, post.said.text))
    return None


def _refusal(parting: list[Post]) -> Finding | None:
    for post in parting:
        text = post.said.text
        if post.said.role != "reviewer" or quoting.find(cues.INACTIVE, text):
            continue
        firm = post.verdict.label == "reject" and post.verdict.strength > WEAK
        sentence = (post.verdict.evidence if firm else None) or quoting.find(cues.TURNING_DOWN, text)
        if sentence or post.verdict.label == "reject":
            return shown_by("rejected", post, quoting.with_reason(sentence, text) if sentence else _why(post))
    return None


def _lapse(history: History, parting: list[Post]) -> Finding | None:
    for post in parting:
        if sentence := quoting.find(cues.INACTIVE, post.said.text):
            return shown_by("closed", post, quoting.with_reason(sentence, post.said.text))
    return None


def _remark(history: History, parting: list[Post]) -> Finding | None:
    """Words that came with the closing, and that no rule understands. The reader may."""
    own = [post for post in parting if history.closed_by or post.said.role == "reviewer"]
    return next((shown_by("closed", post, _why(post)) for post in own), None)


def _opposition(history: History) -> Finding | None:
    """Closed with more reviewers against it than for it."""
    held = [review.verdict for review in standings.reviews(history.posts) if review.verdict]
    against = [post for post in held if post.verdict.label == "reject" and post.verdict.strength > WEAK]
    if len(against) <= sum(post.verdict.label == "approve" for post in held):
        return None
    if 2 * len(against) < sum(post.verdict.label in ("approve", "concept") for post in held):
        return None
    return from_stance("rejected", max(against, key=lambda post: (post.author == history.closed_by, post.position)))
