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
        r"|\bchanges (?:requested|required|needed)|\bconflicts?\b|\bwip\b|\bwork in progress|\bci failed"
    ),
    "maintainer": re.compile(
        r"\bready (?:to|for) (?:merge|land|commit)|\b(?:awaiting|waiting on) (?:merge|bors)|\bmaintainer merge"
    ),
    "reviewer": re.compile(r"\b(?:awaiting|waiting|needs?|pending|ready)(?: on| for)? (?:\w+ )?review"),
}
_UNFINISHED = re.compile(r"^\W*(?:wip|draft|dnm|do not merge)\b|[\[(](?:wip|draft|dnm|do not merge)[\])]", re.I)
_MENTION = re.compile(r"(?<![\w`/])@([\w-]+)")
_ADDRESS = re.compile(r"(?:(?:cc|ping|hey|hi):? )?(?:@[\w-]+[\s,:]*(?:and )?)+", re.I)
_WILL_REVIEW = re.compile(
    r"\b(?:i|we)(?:['’]ll| will| plan to| hope to)(?: \w+){0,3} "
    r"(?:review|test|(?:have|take) (?:\w+ ){1,2}look|look (?:at|over))"
    r"|^\W*will (?:\w+ )?(?:review|test)",
    re.I,
)
_WILL_WORK = re.compile(
    r"(?:\bi(?:['’]ll| will|['’]m going to| (?:still )?(?:need|have|plan) to)|^\W*(?:\w+[,.!] )?will"
    r"|\blet me(?= (?:try|check|think|see|fix|rework|look)))"
    r"(?! (?:\w+ )?(?:review|wait|leave|keep|let|be|not|say|admit|defer)\b) \w+",
    re.I,
)
# An offer, or a promise of something other than the next revision.
_ELSEWHERE = re.compile(r"^(?:i )?can\b|\b(?:happy to|if|unless|once|after|follow.?up|separate|another|later)\b", re.I)
_TERSE = 8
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
    turn = _by_deeds(seen)
    turn = _opposed(seen, turn) or turn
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


def _opposed(seen: Activity, turn: Turn) -> Turn | None:
    """An objection to the whole change. It is disputed if the author has answered, or a reviewer is for the change."""
    for name in seen.holding("reject"):
        review = seen.standings[name]
        is_answered = review.waits_on == "reviewer"
        status = "disputed" if is_answered or seen.holding("approve", "stale", "concept") else "author"
        waits_on = "reviewer" if is_answered and turn.waits_on != "author" else "author"
        since = next((each.created_at for each in seen.messages if each.ref == review.evidence_ref), seen.last_at)
        return Turn(status, waits_on, since, "opposed", review.evidence_ref, review.evidence)
    return None


def _by_deeds(seen: Activity) -> Turn:
    pushed_at = seen.push[1] if seen.push else ""
    recent = [each for each in seen.messages if not pushed_at or (each.created_at or "") > pushed_at]
    last_own = max((at for at, each in enumerate(recent) if each.role == "author"), default=-1)
    unanswered = recent[last_own + 1 :]
    if asked := [each for each in unanswered if _calls_for_an_answer(each, seen)]:
        return _asked(asked)
    replies = [each for each in recent if each.role == "author" and _is_reply(each, seen)]
    signed, promised = _sign_off(seen), _promised(replies, seen)
    if signed and not seen.holding("changes") and (signed in unanswered or not promised):
        words = seen.standings[signed.author or ""].evidence
        return Turn("ready", "maintainer", signed.created_at, "signed off", signed.ref, words)
    return promised or _reviewers_turn(replies, seen)


def _reviewers_turn(replies: list[Message], seen: Activity) -> Turn:
    pushed = seen.push and f"revision {seen.push[0]} was pushed"
    since = seen.push[1] if seen.push else seen.created_at
    if (stale := seen.holding("stale")) and not seen.holding("approve"):
        review = seen.standings[stale[0]]
        reason = f"{pushed or 'it has changed'}; the sign-off is of other code"
        return Turn("changed", "reviewer", since, reason, review.evidence_ref, review.evidence)
    if replies:
        last = next((each for each in reversed(replies) if _opening(each)), replies[-1])
        return Turn("reviewer", "reviewer", replies[-1].created_at, "the author wrote last", last.ref, _opening(last))
    return Turn("reviewer", "reviewer", since, pushed or ("nothing was asked" if seen.standings else "no review yet"))


def _opening(message: Message) -> str | None:
    words = quoting.opening(message.text)
    return words if words and quoting.has_content(words) else None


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
    named, author = _mentioned(message), (seen.author or "").lower()
    if addressed := _ADDRESS.match(message.text):
        return author in _MENTION.findall(addressed[0].lower())
    if author in named:
        return True
    if seen.is_mailed and message.parent_author not in (None, seen.author):
        return _request(message) is not None
    if message.stance in ("changes", "reject") or message.point in ("request", "question", "nit") or _request(message):
        return True
    is_slight = message.stance == "concept" or message.point == "remark" or message.association in _OUTSIDERS
    return not is_slight and _opening(message) is not None


def _is_after_sign_off(message: Message, seen: Activity) -> bool:
    """Whether its writer came back with a request, and did not only leave notes along with their sign-off."""
    own = (each for each in seen.messages if each.author == message.author and each.stance == "approve")
    signed_on = max(((each.created_at or "")[:10] for each in own), default="")
    return (message.created_at or "")[:10] > signed_on and (message.stance == "changes" or bool(_request(message)))


def _asked(messages: list[Message]) -> Turn:
    """The author's turn, shown by the plainest of the messages that they have not answered."""
    shown = max(
        reversed(messages),
        key=lambda each: (bool(_request(each)), each.point != "nit", _is_whole(_request(each)), bool(each.text)),
    )
    sentence = _request(shown)
    words = quoting.with_reason(sentence, shown.text) if sentence else quoting.opening(shown.text)
    reason = "changes were requested" if shown.action == "changes_requested" else "not answered"
    return Turn("author", "author", shown.created_at, reason, shown.ref, words)


def _request(message: Message) -> str | None:
    """The sentence in which a message asks for something."""
    if message.point in ("request", "question") and message.point_text:
        return message.point_text
    said = phrases.read(message.text)
    asking = [each.text for each in said if each.asks or any(map(each.affirms, _REQUESTING))]
    return max(asking, key=_is_whole, default=None)


def _is_whole(sentence: str | None) -> bool:
    """Whether it ends as a sentence does, and does not run on into code."""
    return (sentence or "").endswith((".", "?", "!"))


def _sign_off(seen: Activity) -> Message | None:
    """The latest sign-off of the present revision by someone who has a part in the project. A test is none."""
    reviews = [seen.standings[name] for name in seen.holding("approve")]
    refs = {each.evidence_ref for each in reviews if not (each.evidence or "").lower().startswith("tested-by")}
    signed = (each for each in reversed(seen.messages) if each.ref in refs and each.association not in _OUTSIDERS)
    return next(signed, None)


def _promised(replies: list[Message], seen: Activity) -> Turn | None:
    """The author's turn, if since their last push they have said that they will do more."""
    for message in reversed(replies):
        for sentence in reversed(phrases.read(message.text)):
            if sentence.asks or _ELSEWHERE.search(sentence.text):
                continue
            # "Renaming." is a promise, but the same word in a longer sentence is none.
            cues = (cue for cue in sentence.cues if cue.name == "will-do" and not cue.mood)
            if any(
                (cue.start == 1 and len(sentence.words) <= _TERSE) or cue.end > cue.start + 1 for cue in cues
            ) or _WILL_WORK.search(sentence.text):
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
