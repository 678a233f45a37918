"""Whose turn it is on an open proposal.

As in Gerrit's attention set, a reviewer's reply gives the turn to the author, and the author's reply or push gives it
back. But a reply that asks nothing of the author passes nothing, and labels, drafts, sign-offs and promises also count.
"""

import re
from typing import NamedTuple

from kb.model import INSIDERS, OUTSIDERS
from kb.queries.triage import asks
from kb.queries.triage.activity import Activity, ActivityMessage
from kb.text import phrases, quoting

# Each is matched against a label in lower case, with spaces for its punctuation.
_LABELS = {
    "author": re.compile(
        r"\b(?:awaiting|waiting|needs?|pending)(?: on| for)? "
        r"(?:author|op|contributor|submitter|rebase|work|changes|ci)\b"
        r"|\bchanges (?:requested|required|needed)|\bconflicts?\b|\bwip\b|\bwork in progress|\bci failed"
    ),
    "maintainer": re.compile(
        r"\bready (?:to|for) (?:merge|land|commit)|\b(?:awaiting|waiting on) (?:merge|bors)|\bmaintainer merge"
    ),
    "reviewer": re.compile(r"\b(?:awaiting|waiting|needs?|pending|ready)(?: on| for)? (?:\w+ )?review"),
}
_UNFINISHED = re.compile(r"^\W*(?:wip|draft|dnm|do not merge)\b|[\[(](?:wip|draft|dnm|do not merge)[\])]", re.I)
_WILL_REVIEW = re.compile(
    r"\b(?:i|we)(?:['’]ll| will| plan to| hope to)(?: \w+){0,3} "
    r"(?:review|test|(?:have|take) (?:\w+ ){1,2}look|look (?:at|over|into)|go through|open|send)"
    r"|^\W*will (?:\w+ )?(?:review|test)",
    re.I,
)
_WILL_LAND = re.compile(r"\b(?:i|we)(?:['’]ll| will| plan to)(?: \w+){0,2} (?:apply|merge|take it)\b", re.I)
_DONE_ELSEWHERE = re.compile(
    r"\b(?:is|are|was|were|been)(?: now| already)? (?:incorporated|included|superseded|replaced|obsoleted)"
    r" (?:in|into|by) (?:\S*#\d|https?://)",
    re.I,
)
_WILL_WORK = re.compile(
    r"(?:\bi(?:['’]ll| will|['’]m going to| (?:still )?(?:need|have|plan|intend) to)|^\W*(?:\w+[,.!] )?will"
    r"|\bmy plan is to|\bi(?:['’]m| am) (?:still |currently )?(?:planning (?:to|on)|working on)"
    r"|\blet me(?= (?:try|check|think|see|fix|rework|look)))"
    r"(?! (?:\w+ )?(?:review|wait|leave|keep|let|be|not|say|admit|defer)\b) \w+",
    re.I,
)
# An offer, or a promise of something other than the next revision.
_ELSEWHERE = re.compile(r"^(?:i )?can\b|\b(?:happy to|if|unless|once|after|follow.?up|separate|another|later)\b", re.I)
# Not every push is recorded, and an author may drop what they promised.
_HANDED_BACK = re.compile(r"^(?:force.?)?pushed\b|\b(?:is|be|now) ready (?:for|to) (?:\w+ )?(?:review|merg)", re.I)
# In words. A promise is short.
_TERSE, _RAMBLING = 8, 45
# The author grants that more must be done, without saying by whom.
_CONCEDED = re.compile(r"\b(?:it|this|that|patch) (?:will |still )?(?:has|have|needs?) to be \w+ed\b", re.I)


class WhoseTurn(NamedTuple):
    """A status other than `quiet`, since when it holds, and the act, message and words that show it."""

    status: str
    waits_on: str
    since: str | None
    reason: str
    ref: str | None = None
    words: str | None = None


def whose(activity: Activity) -> WhoseTurn:
    """The turn by what people did, unless a label or a draft mark says otherwise."""
    turn = _by_activity(activity)
    turn = _opposed(activity, turn) or turn
    for waits_on, pattern in _LABELS.items():
        for label in activity.labels:
            if pattern.search(" ".join(re.findall(r"\w+", label.lower().replace("_", " ")))):
                status = "ready" if waits_on == "maintainer" else waits_on
                return (
                    turn
                    if turn.waits_on == waits_on
                    else WhoseTurn(status, waits_on, activity.last_at, f"labelled {label}")
                )
    if turn.waits_on != "author" and (activity.is_draft or _UNFINISHED.search(activity.title)):
        return WhoseTurn("author", "author", activity.last_at, "still a draft")
    return turn


def concerns(activity: Activity, reviewer: str) -> bool:
    """Whether the author calls on this reviewer, or they have taken part and not signed off what is there now."""
    if review := activity.standings.get(reviewer):
        return review.stance != "approve"
    return any(reviewer.lower() in asks.mentioned(each.text) for each in activity.messages if each.role == "author")


def _opposed(activity: Activity, turn: WhoseTurn) -> WhoseTurn | None:
    """An objection to the whole change. It is disputed if the author has answered, or a reviewer is for the change."""
    for name in activity.holding("reject"):
        review = activity.standings[name]
        is_answered = review.waits_on == "reviewer"
        status = "disputed" if is_answered or activity.holding("approve", "stale", "concept") else "author"
        waits_on = "reviewer" if is_answered and turn.waits_on != "author" else "author"
        since = next(
            (each.created_at for each in activity.messages if each.ref == review.evidence_ref), activity.last_at
        )
        return WhoseTurn(status, waits_on, since, "opposed", review.evidence_ref, review.evidence)
    return None


def _by_activity(activity: Activity) -> WhoseTurn:
    pushed_at = activity.push[1] if activity.push else ""
    recent = [each for each in activity.messages if not pushed_at or (each.created_at or "") > pushed_at]
    last_own = max((at for at, each in enumerate(recent) if each.role == "author"), default=-1)
    unanswered = recent[last_own + 1 :]
    replies = [each for each in recent if each.role == "author" and _is_reply(each, activity)]
    signed, promised = _sign_off(activity), _promised(replies, activity)
    for last in unanswered[-1:]:
        if (words := quoting.find(_DONE_ELSEWHERE, last.text)) and _strength(last, activity) < asks.PLAIN:
            return WhoseTurn("reviewer", "reviewer", last.created_at, "said to be done elsewhere", last.ref, words)
    if asked := [each for each in unanswered if _calls_for_an_answer(each, activity)]:
        turn = _asked(asked, activity)
        return promised if promised and max(_strength(each, activity) for each in asked) < asks.PLAIN else turn
    is_finished = not activity.holding("changes") and (signed in unanswered or not promised)
    if signed and is_finished and not _is_reopened(signed, activity):
        words = activity.standings[signed.author or ""].evidence
        return WhoseTurn("ready", "maintainer", signed.created_at, "signed off", signed.ref, words)
    return promised or _reviewers_turn(replies, activity)


def _is_reopened(sign_off: ActivityMessage, activity: Activity) -> bool:
    """Whether, after the sign-off, another reviewer raised a point, or the last word is a question or a plan."""
    later = activity.messages[activity.messages.index(sign_off) + 1 :]
    others = (each for each in later if each.role != "author" and each.author not in activity.holding("approve"))
    if any(_strength(each, activity) >= asks.PLAIN and each.point != "nit" for each in others):
        return True
    return any(_question(each) if each.role == "author" else _WILL_REVIEW.search(each.text) for each in later[-1:])


def _reviewers_turn(replies: list[ActivityMessage], activity: Activity) -> WhoseTurn:
    pushed = activity.push and f"revision {activity.push[0]} was pushed"
    since = activity.push[1] if activity.push else activity.created_at
    if (stale := activity.holding("stale")) and not activity.holding("approve"):
        review = activity.standings[stale[0]]
        reason = f"{pushed or 'it has changed'}; the sign-off is of other code"
        return WhoseTurn("changed", "reviewer", since, reason, review.evidence_ref, review.evidence)
    if replies:
        last = next((each for each in reversed(replies) if _key_words(each)), replies[-1])
        words = _key_words(last) or quoting.opening(last.text)
        reason = "the author wrote last" if activity.messages[-1].role == "author" else "nothing was asked since"
        return WhoseTurn("reviewer", "reviewer", replies[-1].created_at, reason, last.ref, words)
    if pushed or not activity.standings:
        return WhoseTurn("reviewer", "reviewer", since, pushed or "no review yet")
    if (signed := activity.holding("approve")) and not _sign_off(activity):
        review = activity.standings[signed[0]]
        return WhoseTurn(
            "reviewer", "reviewer", since, "no maintainer has signed off", review.evidence_ref, review.evidence
        )
    return WhoseTurn("reviewer", "reviewer", since, "nothing was asked")


def _key_words(message: ActivityMessage) -> str | None:
    """What the author asks of the reviewers, else their first words that say something."""
    words = _question(message) or quoting.opening(message.text)
    return words if words and quoting.has_content(words) else None


def _question(message: ActivityMessage) -> str | None:
    asking = (each.text for each in reversed(phrases.read(message.text)) if each.asks or each.affirms("asks-info"))
    return next((quoting.with_reason(each, message.text) for each in asking), None)


def _is_reply(message: ActivityMessage, activity: Activity) -> bool:
    return (
        message.kind != "description"
        and not message.is_patch
        and not (activity.is_mailed and message is activity.messages[0])
    )


def _calls_for_an_answer(message: ActivityMessage, activity: Activity) -> bool:
    """Whether a reviewer's message asks something of the author, and its writer has not let that go since."""
    review = activity.standings.get(message.author or "")
    if message.action == "changes_requested":
        return not review or review.stance not in ("approve", "stale")
    if not message.text or message.stance in ("approve", "applied"):
        return False
    if review and review.stance == "approve" and not _is_after_sign_off(message, activity):
        return False
    if message.outcome in ("answered", "declined", "deferred"):
        return False
    strength = _strength(message, activity)
    takes_it_on = _WILL_REVIEW.search(message.text) or _WILL_LAND.search(message.text)
    if takes_it_on or message.answers not in (None, activity.author, message.author):
        return strength == asks.FIRM or (strength == asks.PLAIN and message.stance == "changes")
    if message.stance in ("changes", "reject") or message.point in ("request", "question", "nit"):
        return True
    if message.answers == activity.author and _was_asked(message, activity):
        return True
    return strength >= (asks.FIRM if message.association in OUTSIDERS else asks.PLAIN)


def _was_asked(answer: ActivityMessage, activity: Activity) -> bool:
    """Whether the author's last words before a message were a question."""
    before = reversed(activity.messages[: activity.messages.index(answer)])
    last = next((each for each in before if each.role == "author"), None)
    return bool(last and _is_reply(last, activity) and _question(last))


def _is_after_sign_off(message: ActivityMessage, activity: Activity) -> bool:
    """Whether its writer came back with a request, and did not only leave notes along with their sign-off."""
    own = (each for each in activity.messages if each.author == message.author and each.stance == "approve")
    signed_on = max(((each.created_at or "")[:10] for each in own), default="")
    is_request = message.stance == "changes" or _strength(message, activity) >= asks.PLAIN
    return (message.created_at or "")[:10] > signed_on and is_request


def _strength(message: ActivityMessage, activity: Activity) -> int:
    ask = asks.plainest(message.text, activity.author)
    return ask.strength if ask else 0


def _asked(messages: list[ActivityMessage], activity: Activity) -> WhoseTurn:
    """The author's turn, shown by the plainest of the requests that they have not answered."""

    def plainness(message: ActivityMessage) -> tuple[object, ...]:
        ask = asks.plainest(message.text, activity.author)
        is_point = message.point != "nit"
        return (ask.strength, ask.is_clear, is_point, ask.stands_alone) if ask else (0, bool(message.text), is_point)

    shown = max(reversed(messages), key=plainness)
    ask = asks.plainest(shown.text, activity.author)
    words = quoting.with_reason(ask.sentence, shown.text) if ask else shown.point_text or quoting.opening(shown.text)
    reason = "changes were requested" if shown.action == "changes_requested" else "not answered"
    return WhoseTurn("author", "author", shown.created_at, reason, shown.ref, words)


def _sign_off(activity: Activity) -> ActivityMessage | None:
    """The latest sign-off of the present revision by someone with standing in the project. A test is none."""
    reviews = [activity.standings[name] for name in activity.holding("approve")]
    refs = {each.evidence_ref for each in reviews if not (each.evidence or "").lower().startswith("tested-by")}
    return next(
        (each for each in reversed(activity.messages) if each.ref in refs and _has_standing(each, activity)), None
    )


def _has_standing(message: ActivityMessage, activity: Activity) -> bool:
    if message.association in INSIDERS or message.author in activity.trusted:
        return True
    # A platform that does not say who is who lets only those approve who may.
    if message.association is None and message.action == "approved":
        return True
    return not activity.trusted and message.association not in OUTSIDERS


def _promised(replies: list[ActivityMessage], activity: Activity) -> WhoseTurn | None:
    """The author's turn, if since their last push they have said that they will do more."""
    for message in reversed(replies):
        if _HANDED_BACK.search(message.text):
            return None
        for sentence in reversed(phrases.read(message.text)):
            if sentence.asks or len(sentence.words) > _RAMBLING or _ELSEWHERE.search(sentence.text):
                continue
            # "Renaming." is a promise, but the same word in a longer sentence is none.
            cues = (cue for cue in sentence.cues if cue.name == "will-do" and not cue.mood)
            is_terse = len(sentence.words) <= _TERSE
            is_cued = any((cue.start == 1 and is_terse) or cue.end > cue.start + 1 for cue in cues)
            if is_cued or _WILL_WORK.search(sentence.text) or _CONCEDED.search(sentence.text):
                words = quoting.with_reason(sentence.text, message.text)
                return WhoseTurn("author", "author", message.created_at, "the author promised more", message.ref, words)
    if activity.is_mailed:
        # A mailed patch cannot change, so a request that was accepted means another version.
        for message in reversed(activity.messages):
            if message.outcome == "accepted" and message.point in ("request", "nit") and replies:
                since, reason = replies[-1].created_at, "accepted, and no new version"
                return _asked([message], activity)._replace(since=since, reason=reason)
    return None
