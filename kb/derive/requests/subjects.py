"""Which of the things that a request names could be the subject of a rule."""

import re
from typing import NamedTuple

from kb.derive.requests import wording
from kb.derive.requests.wording import CODE
from kb.text.terms import COMMON_WORDS
from kb.text.tokens import vocabulary

# Where something may be asked to be written down, and where a part of a change may be asked to go.
_PLACES = {
    "explain": {"commit message", "pr description", "release note", "man page", "doc", "readme", "comment"},
    "move": {"separate commit", "separate pr", "helper", "constant"},
}
# The terms of the craft, which mean one thing in any project. Any other noun does so only with a qualifier.
_TERMS = {
    *_PLACES["explain"], *_PLACES["move"], "blank line", "pr title", "long line", "const reference",
    *vocabulary(
        "test brace parenthesis whitespace space tab indentation semicolon assert enum include import benchmark "
        "docstring cast lambda f-string scripted-diff signed-off-by const constexpr static inline unsigned nullptr "
        "noexcept virtual private volatile"
    ),
}  # fmt: skip
# What is worth asking to keep up to date. To "fix the test" is no rule.
_KEPT_CURRENT = {*_PLACES["explain"], "pr title", "docstring"}
# These say what is wanted without an object.
_COMPLETE = vocabulary("squash rebase clear initialize sort")
_OF_HISTORY = {"rebase": "rebase", "rebasing": "rebase", "squash": "squash", "squashing": "squash"}
_VAGUE = COMMON_WORDS | vocabulary(
    "following new other different similar additional extra existing current previou first second last next whole "
    "entire single multiple simple small little short quick brief big proper right wrong correct nice actual real "
    "explicit specific general generic separate full bit lot three bad possible able sure worth useful fine enough "
    "original corresponding appropriate relevant unused unnecessary redundant pretty easy easier "
    "someone explanatory clarifying basic trailing"
)
_NO_HEAD = _VAGUE | vocabulary(
    "look idea sense time case approach change reason point part issue problem example work effort number version"
)
# Code that says nothing of how to write code.
_PLAIN_CODE = vocabulary("if else for while return true false the and not def void self this int bool size git src")
_WORD = re.compile(r"[a-z][a-z+-]++(?<!ly)")
_NAME = re.compile(r"[a-z_][\w:./-]{2,}(?<!_)|\+\+\w")


class Ask(NamedTuple):
    """What a request is filed under, as `add`, `comment`, `doxygen`. The `subject` is empty if the action says all."""

    action: str
    subject: str = ""
    qualifier: str = ""


_INDENTATION = Ask("update", "indentation")


def is_open_ended(action: str, subject: str) -> bool:
    """Whether requests that are filed together may yet differ, since their objects were left out."""
    return not subject and action not in _OF_HISTORY


def is_universal(action: str, subject: str) -> bool:
    """Whether any project might ask for this."""
    return subject in _TERMS or action in _OF_HISTORY


def named(action: str, phrase: list[str]) -> Ask | None:
    """Return what an action on a noun phrase is filed under, or None if it is too vague to recur."""
    if action in _COMPLETE:
        return Ask(action)
    if action == "indent":
        return _INDENTATION
    if not phrase:
        return None
    words = wording.usual_names(phrase)
    head, pair = words[-1].lstrip(CODE), " ".join(words[-2:]).replace(CODE, "")
    if action == "add" and head in _OF_HISTORY:
        return Ask(_OF_HISTORY[head])
    if pair in _TERMS:
        return _of_term(action, pair, "")
    if head in _TERMS:
        return _of_term(action, head, "".join(words[-2:-1]).removesuffix("-style"))
    if action == "explain":
        return None
    if code := next((word[1:] for word in words if word[0] == CODE), None):
        if head == "prefix":
            return Ask(action, pair)
        is_telling = _NAME.fullmatch(code) and code not in _PLAIN_CODE and len(words) <= 2
        return Ask(action, code.removeprefix("std::")) if is_telling and action != "move" else None
    is_compound = len(words) > 1 and all(map(_WORD.fullmatch, words[-2:]))
    return Ask(action, pair) if is_compound and words[-2] not in _VAGUE and head not in _NO_HEAD else None


def _of_term(action: str, term: str, before: str) -> Ask | None:
    if term == "indentation" or (term == "space" and before.isdigit()):
        return _INDENTATION
    if (action, term) == ("remove", "space"):
        term = "whitespace"
    if term in _PLACES.get(action, ()) or (action, term) == ("update", "release note"):
        action = "add"
    if action in ("add", "remove") or (action == "update" and term in _KEPT_CURRENT):
        return Ask(action, term, before if _WORD.fullmatch(before) and before not in _VAGUE else "")
    return None
