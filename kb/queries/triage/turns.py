"""Whose turn it is on an open proposal.

As in Gerrit's attention set, the turn passes with each reply: a reviewer's gives it to the author, and the author's
reply or push gives it back. Labels, drafts, sign-offs, promises and asides are the exceptions.
"""

import re
from typing import NamedTuple

from kb.queries.triage.activity import Activity, Message
from kb.text import phrases, quoting

# Each is matched against a label in lower case, with spaces for its punctuation.
_LABELS = {
    "author": re.compile(
        r"\b(?:awaiting|waiting|needs?|pending)(?: on| for)? "
        r"(?:author|op|contributor|submitter|rebase|work|changes|ci)\b"
        r"|\bchanges (?:requested|required|needed)|\bconflicts?\b|\bwip\b|\bwork in progress|\bci failed|^delegated$"
    ),
    "maintainer": re.compile(
        r"\bready (?:to|for) (?:merge|land|commit)|\b(?:awaiting|waiting on) (?:merge|bors)|\bmaintainer merge"
    ),
    "reviewer": re.compile(r"\b(?:awaiting|waiting|needs?|pending|ready)(?: on| for)? (?:\w+ )?review"),
}
_UNFINISHED = re.compile(r"^\W*(?:wip|draft|dnm|do not merge)\b|[\[(](?:wip|draft|dnm|do not merge)[\])]", re.I)
_MENTION = re.compile(r"(?<![\w`/])@([\w-]+)")
_WILL_REVIEW = re.compile(
    r"\b(?:i|we)(?:['’]ll| will| plan to| hope to)(?: \w+){0,3} "
    r"(?:review|test|(?:have|take) (?:\w+ ){1,2}look|look (?:at|over))"
    r"|^\W*will (?:\w+ )?(?:review|test)",
    re.I,
)
_WILL_WORK = re.compile(
    r"(?:\bi(?:['’]ll| will|['’]m going to| (?:still )?(?:need|have|plan) to)|^\W*(?:\w+[,.!] )?will|\blet me(?! know))"
    r"(?! (?:\w+ )?(?:wait|leave|keep|let|be|not|say|admit|defer)\b) \w+",
    re.I,
)
_ELSEWHERE = re.compile(r"\b(?:if|unless|once|after|when|follow.?up|separate|another|later)\b", re.I)
_REQUESTING = ("asks-change", "suggests", "rebase", "broken", "proposes")
# Those whom the platform knows to have no part in the project yet.
_OUTSIDERS = ("none", "first_timer", "first_time_contributor")


class Turn(NamedTuple):
    """A status other than `quiet`, since when it holds, and the deed, message and words that show it."""

    status: str
    waits_on: str
    since: str | None
    reason: str
    ref: str | None = None
    words: str | None = None


def whose(seen: Activity) -> Turn:
    """The turn by what people did, unless a label or a draft mark says otherwise."""
    turn = _disputed(seen) or _by_deeds(seen)
    for waits_on, pattern in _LABELS.items():
        for label in seen.labels:
            if pattern.search(" ".join(re.findall(r"\w+", label.lower().replace("_", " ")))):
                status = "ready" if waits_on == "maintainer" else waits_on
                return turn if turn.waits_on == waits_on else Turn(status, waits_on, seen.last_at, f"labelled {label}")
    if turn.waits_on != "author" and (seen.is_draft or _UNFINISHED.search(seen.title)):
        return Turn("author", "author", seen.last_at, "still a draft")
    return turn


def concerns(seen: Activity, reviewer: str) -> bool:
    """Whether the author calls on this reviewer, or they have taken part and not signed off what is there now."""
    if review := seen.standings.get(reviewer):
        return review.stance != "approve"
    return any(reviewer.lower() in _mentioned(each) for each in seen.messages if each.role == "author")


def _disputed(seen: Activity) -> Turn | None:
    """An objection to the whole change, which the author has argued with or another reviewer does not share."""
    for name in seen.holding("reject"):
        review = seen.standings[name]
        is_disputed = review.waits_on == "reviewer" or seen.holding("approve", "stale", "concept")
        since = next((each.created_at for each in seen.messages if each.ref == review.evidence_ref), seen.last_at)
        status = "disputed" if is_disputed else "author"
        return Turn(status, review.waits_on or "author", since, "opposed", review.evidence_ref, review.evidence)
    return None


def _by_deeds(seen: Activity) -> Turn:
    pushed_at = seen.push[1] if seen.push else ""
    recent = [each for each in seen.messages if not pushed_at or (each.created_at or "") > pushed_at]
    last_own = max((at for at, each in enumerate(recent) if each.role == "author"), default=-1)
    unanswered = recent[last_own + 1 :]
    if asked := [each for each in unanswered if _calls_for_an_answer(each, seen)]:
        return _asked(asked)
    replies = [each for each in recent if each.role == "author" and _is_reply(each, seen)]
    signed = _sign_off(seen)
    if signed and not seen.holding("changes") and (signed in unanswered or not _promised(replies, seen)):
        words = seen.standings[signed.author or ""].evidence
        return Turn("ready", "maintainer", signed.created_at, "signed off", signed.ref, words)
    if promised := _promised(replies, seen):
        return promised
    status = "changed" if seen.holding("stale") and not seen.holding("approve") else "reviewer"
    if replies and status == "reviewer":
        last = replies[-1]
        return Turn(status, "reviewer", last.created_at, "the author wrote last", last.ref, quoting.opening(last.text))
    if seen.push:
        return Turn(status, "reviewer", seen.push[1], f"revision {seen.push[0]} was pushed")
    return Turn(status, "reviewer", seen.created_at, "nothing has been asked" if seen.standings else "no review yet")


def _is_reply(message: Message, seen: Activity) -> bool:
    return (
        message.kind != "description" and not message.is_patch and not (seen.is_mailed and message is seen.messages[0])
    )


def _calls_for_an_answer(message: Message, seen: Activity) -> bool:
    """Whether a reviewer's message is more than a sign-off, praise, or a word to somebody else."""
    review = seen.standings.get(message.author or "")
    if message.action == "changes_requested":
        return not review or review.stance not in ("approve", "stale")
    if not message.text or message.stance in ("approve", "applied") or _WILL_REVIEW.search(message.text):
        return False
    if review and review.stance == "approve" and not _is_after_sign_off(message, seen):
        return False
    if message.outcome in ("answered", "declined", "deferred"):
        return False
    named = _mentioned(message)
    if (seen.author or "").lower() in named:
        return True
    if message.text.startswith("@") or (seen.is_mailed and message.parent_author not in (None, seen.author)):
        return _request(message) is not None and not named
    if message.stance in ("changes", "reject") or message.point in ("request", "question", "nit") or _request(message):
        return True
    is_slight = message.stance == "concept" or message.point == "remark" or message.association in _OUTSIDERS
    return not is_slight and any(map(quoting.has_content, quoting.read(message.text)))


def _is_after_sign_off(message: Message, seen: Activity) -> bool:
    """Whether its writer came back with a request, and did not only leave notes along with their sign-off."""
    own = (each for each in seen.messages if each.author == message.author and each.stance == "approve")
    signed_on = max(((each.created_at or "")[:10] for each in own), default="")
    return (message.created_at or "")[:10] > signed_on and (message.stance == "changes" or bool(_request(message)))


def _asked(messages: list[Message]) -> Turn:
    """The author's turn, shown by the plainest of the messages that they have not answered."""
    shown = max(reversed(messages), key=lambda each: (bool(_request(each)), each.point != "nit", bool(each.text)))
    sentence = _request(shown)
    words = quoting.with_reason(sentence, shown.text) if sentence else quoting.opening(shown.text)
    reason = "changes were requested" if shown.action == "changes_requested" else "not answered"
    return Turn("author", "author", shown.created_at, reason, shown.ref, words)


def _request(message: Message) -> str | None:
    """The sentence in which a message asks for something."""
    if message.point in ("request", "question") and message.point_text:
        return message.point_text
    said = phrases.read(message.text)
    return next((each.text for each in said if each.asks or any(map(each.affirms, _REQUESTING))), None)


def _sign_off(seen: Activity) -> Message | None:
    """The latest sign-off of the present revision by someone who has a part in the project."""
    refs = {seen.standings[name].evidence_ref for name in seen.holding("approve")}
    signed = (each for each in reversed(seen.messages) if each.ref in refs and each.association not in _OUTSIDERS)
    return next(signed, None)


def _promised(replies: list[Message], seen: Activity) -> Turn | None:
    """The author's turn, if since their last push they have said that they will do more."""
    for message in reversed(replies):
        for sentence in reversed(phrases.read(message.text)):
            if sentence.asks or _ELSEWHERE.search(sentence.text):
                continue
            if sentence.affirms("will-do") or _WILL_WORK.search(sentence.text):
                words = quoting.with_reason(sentence.text, message.text)
                return Turn("author", "author", message.created_at, "the author promised more", message.ref, words)
    if seen.is_mailed:
        # A mailed patch cannot change, so a request that was accepted means another version.
        for message in reversed(seen.messages):
            if message.outcome == "accepted" and message.point in ("request", "nit") and replies:
                since = replies[-1].created_at
                return Turn("author", "author", since, "accepted, and no new version", message.ref, message.point_text)
    return None


def _mentioned(message: Message) -> set[str]:
    return {name.lower() for name in _MENTION.findall(message.text)}
