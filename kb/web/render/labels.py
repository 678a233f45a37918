"""Decisions, outcomes and stances, as people read them."""

from markupsafe import Markup

_WORDS = {
    "approve": "approves",
    "concept": "backs the idea",
    "changes": "wants changes",
    "reject": "opposes",
    "stale": "approved an earlier revision",
    "addressed": "request addressed",
    "none": "no verdict",
    "rfc": "RFC",
}


def words(value: str) -> str:
    return _WORDS.get(value) or value.replace("_", " ")


def badge(value: str, kind: str = "") -> Markup:
    """The value as a badge. `kind` says what it is of, where that is not plain from its place."""
    return Markup('<span class="badge {}">{}</span>').format(value, f"{kind} {words(value)}".strip())
