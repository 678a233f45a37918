"""Where each reviewer stands, after all that they said."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from kb.derive.timeline import Post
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
    verdict: Post | None


def reviews(posts: Iterable[Post], taken_back: Collection[str] = ()) -> list[Review]:
    """A review for each person, other than the author, who said anything. `taken_back` holds refs."""
    written = defaultdict(list)
    for post in posts:
        if post.author and is_review(post):
            written[post.author].append(post)
    return [
        Review(
            reviewer,
            sum(1 for post in own if post.said.text),
            min((post.created_at for post in own if post.created_at), default=None),
            standing(post for post in own if post.ref not in taken_back),
        )
        for reviewer, own in written.items()
    ]


def is_review(post: Post) -> bool:
    """Whether a reviewer wrote this; closing or merging a change is not reviewing it."""
    return post.said.role == "reviewer" and post.said.kind not in ("event", "description")


def standing(posts: Iterable[Post]) -> Post | None:
    """Of one person's messages, oldest first, the one whose stance holds at the end."""
    held = None
    for post in posts:
        if post.verdict.label != "none" and (held is None or _outranks(post, held)):
            held = post
    return held


def evidence(post: Post) -> str | None:
    """The words that show a message's stance; for an objection, with the reason."""
    text, sentence = post.said.text, post.verdict.evidence
    if sentence is None:
        return quoting.gist(text)
    return quoting.with_reason(sentence, text) if post.verdict.label in ("changes", "reject") else quoting.cut(sentence)


def is_minor(post: Post) -> bool:
    """Whether a request for changes is about a single line or a trifle."""
    if post.verdict.basis == "platform":
        return False
    words = f"{post.said.text[:_OPENING_WORDS]} {post.verdict.evidence or ''}"
    return post.said.kind == "inline" or _NIT.search(words) is not None


def _outranks(later: Post, earlier: Post) -> bool:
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
