"""Which of the things that a request names could be the subject of a rule."""

import re

from kb.derive.requests import wording
from kb.derive.requests.wording import CODE
from kb.text.terms import COMMON_WORDS
from kb.text.tokens import vocabulary

# Where something may be asked to be written down.
DOCUMENTS = frozenset(("commit message", "pr description", "release note", "man page", "doc", "readme", "comment"))
# The terms of the craft, which mean one thing in any project. Any other noun does so only with a qualifier.
_TERMS = DOCUMENTS | {
    *("blank line", "separate commit", "separate pr", "pr title", "long line", "test", "helper", "brace", "parenthesis"),
    *("whitespace", "space", "tab", "indentation", "semicolon", "assert", "constant", "enum", "include", "import"),
    *("benchmark", "docstring", "cast", "lambda", "reference", "f-string", "scripted-diff", "sign-off", "signed-off-by"),
    *("const", "constexpr", "static", "inline", "unsigned", "nullptr", "noexcept", "virtual", "private", "volatile"),
}
# These say what is wanted whatever their object.
_COMPLETE = vocabulary("squash rebase clear initialize sort indent")
_NO_QUALIFIER = COMMON_WORDS | vocabulary(
    "following new other different similar additional extra existing current previous first second last next whole "
    "entire single multiple simple small little short quick brief big proper right wrong correct nice actual real "
    "explicit specific general generic separate full bit lot three bad possible able sure worth useful fine enough "
    "original corresponding appropriate relevant unused unnecessary redundant"
)
_NO_HEAD = _NO_QUALIFIER - {"use"} | vocabulary(
    "look idea sense time case approach change reason point part issue problem example work effort number version"
)
# Code that says nothing of how to write code.
_PLAIN_CODE = vocabulary("if else for while return true false the and not in is def void self this int bool size")
_WORD = re.compile(r"[a-z][a-z+-]++(?<!ly)")
_NAME = re.compile(r"[a-z_][\w:.-]{2,}|\+\+\w")


def is_open_ended(action: str, subject: str) -> bool:
    """Whether requests that are filed together may yet differ, since their objects were left out."""
    return not subject and action not in ("squash", "rebase")


def named(action: str, phrase: list[str]) -> tuple[str, str] | None:
    """Return the action and the subject under which a request is filed, or None if it is too vague to recur."""
    words = wording.usual_names(phrase)
    head, pair = "".join(words[-1:]).lstrip(CODE), " ".join(words[-2:])
    term = pair if pair in _TERMS else head if head in _TERMS else None
    if action == "indent" or term == "indentation":
        return "update", "indentation"
    if action in _COMPLETE or action == "rebase":
        return action, ""
    if action == "add" and head in ("rebase", "rebasing", "squash", "squashing"):
        return head[:5] + ("e" if head[0] == "r" else "h"), ""
    if action in ("move", "explain"):
        is_place = term in DOCUMENTS if action == "explain" else term in ("separate commit", "separate pr", "helper", "constant")
        if is_place and term:
            return "add", term
        if action == "explain":
            return None
    if action == "update" and term == "release note":
        action = "add"
    if term:
        return action, term
    if code := next((word[1:] for word in words if word[0] == CODE), None):
        is_telling = _NAME.fullmatch(code) and code not in _PLAIN_CODE
        return (action, code) if is_telling and action != "move" and len(words) <= 2 else None
    is_compound = len(words) > 1 and all(map(_WORD.fullmatch, words[-2:]))
    return (action, pair) if is_compound and words[-2] not in _NO_QUALIFIER and head not in _NO_HEAD else None
