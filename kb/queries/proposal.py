"""The words in which a discussion says what it proposes: a sentence of its description, else its title."""

import re
from collections.abc import Iterator

from kb.derive.topics import tags
from kb.model import CHANGE_KINDS
from kb.text import quoting, terms

_SENTENCES_READ = 25
_LONGEST = 300
_FEWEST_WORDS = 4

# What a change does to code.
_VERBS = [
    "abstract",
    "accept",
    "activate",
    "adapt",
    "add",
    "adjust",
    "align",
    "allocate",
    "allow",
    "annotate",
    "apply",
    "assert",
    "avoid",
    "backport",
    "batch",
    "build",
    "bump",
    "cache",
    "call",
    "cancel",
    "change",
    "check",
    "clarify",
    "clean",
    "cleanup",
    "clear",
    "clone",
    "combine",
    "compile",
    "compute",
    "consolidate",
    "convert",
    "copy",
    "correct",
    "create",
    "declare",
    "decouple",
    "deduplicate",
    "default",
    "defer",
    "define",
    "delay",
    "delete",
    "deprecate",
    "detect",
    "disable",
    "disallow",
    "document",
    "drop",
    "eliminate",
    "emit",
    "enable",
    "enforce",
    "enhance",
    "ensure",
    "exclude",
    "expand",
    "explain",
    "export",
    "expose",
    "extend",
    "extract",
    "factor",
    "fix",
    "fold",
    "forbid",
    "force",
    "free",
    "generalize",
    "generalise",
    "generate",
    "get",
    "golf",
    "guard",
    "handle",
    "harden",
    "hide",
    "hoist",
    "ignore",
    "implement",
    "import",
    "improve",
    "include",
    "increase",
    "infer",
    "initialise",
    "initialize",
    "inline",
    "install",
    "introduce",
    "keep",
    "kill",
    "let",
    "lift",
    "limit",
    "link",
    "load",
    "lower",
    "make",
    "mark",
    "mention",
    "merge",
    "migrate",
    "modernize",
    "modify",
    "move",
    "normalize",
    "omit",
    "optimise",
    "optimize",
    "parse",
    "pass",
    "permit",
    "pin",
    "port",
    "prefer",
    "prepare",
    "preserve",
    "prevent",
    "print",
    "propagate",
    "protect",
    "prove",
    "provide",
    "put",
    "raise",
    "re-add",
    "re-enable",
    "reapply",
    "recognize",
    "reduce",
    "refactor",
    "refine",
    "reformat",
    "refresh",
    "register",
    "reimplement",
    "reintroduce",
    "reject",
    "reland",
    "relax",
    "remove",
    "rename",
    "reorder",
    "reorganize",
    "replace",
    "report",
    "require",
    "reset",
    "resolve",
    "respect",
    "restore",
    "restrict",
    "restructure",
    "return",
    "reuse",
    "revert",
    "rework",
    "rewrite",
    "run",
    "select",
    "separate",
    "set",
    "share",
    "silence",
    "simplify",
    "skip",
    "sort",
    "specify",
    "speed",
    "split",
    "stop",
    "store",
    "support",
    "suppress",
    "switch",
    "sync",
    "teach",
    "test",
    "tidy",
    "tighten",
    "treat",
    "turn",
    "tweak",
    "unify",
    "update",
    "upgrade",
    "use",
    "validate",
    "verify",
    "warn",
    "wrap",
]


def _inflected(verb: str) -> tuple[str, ...]:
    if re.search("[^aeiou]y$", verb):
        return f"{verb[:-1]}ies", f"{verb[:-1]}ied"
    past = f"{verb.removesuffix('e')}ed", f"{verb}{verb[-1]}ed"
    return f"{verb}es" if verb.endswith(("s", "x", "ch", "sh")) else f"{verb}s", *past


_FORMS = frozenset(_VERBS).union(*map(_inflected, _VERBS))
_CHANGE = r"(?:pr|mr|cl|pull request|patch(?: ?set| series)?|patches|series|commits?|changes?(?:et)?|diff|rfc)"
_FILLER = r"(?:(?:\w+ly|just|now|will|would|(?:aims?|tries|attempts?|seeks?|intends?|proposes?|is) to) )*"
# Each has the group `verb`, which must be one of `_FORMS`.
_ANNOUNCEMENT = re.compile(
    rf"(?:(?:this|these|the following) (?:\w+ )?{_CHANGE}|(?:in|with) this {_CHANGE},? (?:we|i)|this) "
    rf"{_FILLER}(?P<verb>[\w-]+)",
    re.I,
)
_INSTRUCTION = re.compile(
    r"(?:(?:so|thus|hence|therefore|instead|solution|to \w+ (?:this|that|it))[,:]? )?(?:let'?s |simply |just )?"
    r"(?:do not |don't )?(?P<verb>[\w-]+) ",
    re.I,
)
_SUGGESTION = re.compile(
    rf"\b(?:(?:i|we)(?: would|'d)?(?: like to| want to)? (?:propose|suggest)|(?:i am|i'm|we are|we're) proposing"
    rf"|this (?:{_CHANGE}|proposal|issue) proposes|(?:my|our|the) proposal is)(?: \S+){{3}}",
    re.I,
)
# A side change, a note on the review, or words that lean on what stands before or after them.
_ASIDE = re.compile(
    r"\b(?:also|too|as well|additionally|while at it|remaining|rebased?|v\d+:|see (?:below|above)|the following"
    r"|the (?:above|former|latter|issue|problem|bug)|th(?:is|at) (?:issue|problem|bug|case|behaviou?r))\b"
    r"|[:…?]$|^…|https?://|\b(?:fix|clos|resolv)e[sd]:? \S*#\d",
    re.I,
)
_LEANING = re.compile(
    r"(?:\S+ ){0,2}(?:it|them|this|that|these|those|such|both|one)\b|\s*(?:is|are|was|were|in|on|by|of)\b", re.I
)
_PROBLEM = re.compile(
    r"\b(?:is|are|was|not|no|can'?t|cannot|doesn'?t|fail\w*|crash\w*|broken|breaks?|bugs?|errors?|wrong|incorrect"
    r"|invalid|missing|leaks?|issues?|problems?|regression|warnings?|misc\w*|random|various|minor|small|some"
    r"|fixes|patches|changes|updates|tweaks|cleanups?|improvements?)\b|\?",
    re.I,
)
_CONVENTIONAL_TYPE = re.compile(r"\b(?:feat|fix)(?:\([^()]*\))?!? ?:", re.I)
_WORD = re.compile(r"[^\W_]{2,}")


def statement(kind: str, title: str, description: str) -> str | None:
    """A sentence of the description that says what is proposed, else the title if that says it, else None.

    Most descriptions open with the problem and name side changes too. So a sentence counts only if it has the
    form of a proposal and speaks of what the title does.
    """
    title_words = _words(title)
    title_says = _title_says(kind, title)
    for sentence, is_announced in _candidates(kind, description):
        words = _words(sentence)
        shared = len(words & title_words)
        if title_says:
            needed = max(2, len(title_words) / (3 if is_announced else 2))
            if shared >= min(needed, len(title_words)) and len(words) > shared:
                return sentence
        elif shared or is_announced:
            return sentence
    return title if title_says else None


def _candidates(kind: str, description: str) -> Iterator[tuple[str, bool]]:
    """Each sentence in the form of a proposal, and whether it says outright that it is one."""
    for sentence in quoting.read(description)[:_SENTENCES_READ]:
        plain = quoting.plain(sentence)
        if len(plain) > _LONGEST or len(plain.split()) < _FEWEST_WORDS or _ASIDE.search(plain):
            continue
        if _SUGGESTION.search(plain):
            yield sentence, True
        elif kind in (*CHANGE_KINDS, "rfc"):
            announced = _ANNOUNCEMENT.match(plain)
            # An item of a list is one of several changes.
            match = announced or (sentence[0].isalpha() and _INSTRUCTION.match(plain))
            if match and match["verb"].lower() in _FORMS and not _LEANING.match(plain[match.end() :].lstrip()):
                yield sentence, bool(announced)


def _title_says(kind: str, title: str) -> bool:
    """Whether the title names a change, and not only a problem, a question or a bundle of odds and ends."""
    words = tags.of_title(title)[1].lower().split()
    if len(words) < 2 or kind == "thread":
        return False
    lead = next((word for word in words if not word.endswith("ly") or word in _FORMS), "")
    if kind not in (*CHANGE_KINDS, "rfc"):
        return lead in _VERBS and not _PROBLEM.search(title)
    if lead in ("don't", "dont", "do", "always", "never", "only") or (
        lead in _FORMS and words[1] not in ("for", "and")
    ):
        return True
    return bool(_CONVENTIONAL_TYPE.search(title)) or (len(words) > 2 and not _PROBLEM.search(" ".join(words)))


def _words(text: str) -> set[str]:
    found = set(_WORD.findall(text.lower())) - terms.COMMON_WORDS - _FORMS
    return set(map(terms.singular, found))
