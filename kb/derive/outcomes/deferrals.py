"""Sentences that put work off beyond the change under review."""

import re

from kb.derive import points
from kb.derive.timeline import Timeline
from kb.text import phrases, terms

_OTHER = r"(?:separate|later|future|subsequent|another|different|dedicated|follow[- ]?(?:up|on))"
_BEYOND = (
    r"\b(?:in|as|for|with|to|into|open|send|do|submit|be|make|create) (?:an? |the |some )?(?:\w+ )?follow[- ]?ups?\b"
    r"(?! (?:commit|comment|e?mail|question|reply|v\d))(?! with (?:an? |the )?(?:v\d|fixup))"
    rf"|\b(?:{_OTHER}|next|its own) (?:\w+ )?"
    r"(?:pr|mr|cl|pull(?! request for)|merge request|issue|clean-?up|refactor(?:ing)?)s?\b"
    rf"|(?<!any )\b{_OTHER} (?:patch ?set|series|change|work|effort|improvement)s?\b"
    r"|\b(?:future|follow[- ]?(?:up|on)) patch(?:es)?\b"
    r"|\b(?:will|ll|can|may) (?:\w+ )?follow[- ]?up "
    r"(?:with (?!(?:an? |the )?(?:v\d|fixup|new version))|on (?:this|that|it) (?:later|after))"
    r"|\b(?:after|once) (?:this|it)(?: \w+)? (?:is merged|gets merged|lands|has landed|goes in|is in\b)"
    r"|\b(?:out of|outside(?: of)?|beyond)(?: the)? scope\b|\bout-of-scope\b"
    r"|\b(?:leave|leaving|left|save|saving)\b.{0,60}\bfor (?:later|the future|another (?:day|time))\b"
    r"|\b(?:be (?:done|addressed|cleaned up|improved|added|fixed)|do (?:it|this|that)|revisit(?:ed)?)\b.{0,20}"
    r"\b(?:separately|in the future|later(?! (?:today|tonight|this|in|on in)))\b"
    r"|\b(?:add(?:ed)?|left|leave|put) an? (?:todo|fixme)\b|\b(?:my|our|the) to-?do list\b"
    r"|\b(?:open(?:ed)?|filed?|created?) (?:an? (?:\w+ )?(?:issue|ticket|bug)\b|#\d+)|\btracked (?:in|by|at)\b"
)
_ON_A_FORGE = re.compile(
    rf"{_BEYOND}|\b{_OTHER} patch\b|\bnot (?:in|for|part of) this (?:pr|mr|cl|change|patch)\b", re.I
)
# On a list, "a separate patch" or "a later patch" is as often one more patch of the same series.
_ON_A_LIST = re.compile(_BEYOND, re.I)
# Talk of what was, or might have been, or is not going to be.
_NOT_MEANT = re.compile(
    r"\b(?:should|could|would) have\b|\bforgot\b|\bnext (?:version|revision|iteration)\b|\bin v\d"
    r"|(?:\bnot|n['’]t|\bno)\b(?: \w+){0,3} (?:an? )?(?:follow|separate|another)"
    r"|n['’]t think it['’]s worth\b|\bthere is another\b"
    r"|\blater (?:today|tonight|this)\b|\b(?:every|any|all) other\b"
    r"|\bas (?:a )?follow[- ]?up (?:on|to) (?:our|my|your)\b"
    r"|\bthis follow|\b(?:raised|opened|created|made) another\b|\bmerge this (?:after|once)\b"
    r"|\bbefore or after\b|\bin (?:my|the future) (?:follow|pr\b)"
    r"|n['’]t think\b.{0,30}\bscope\b|\bif considered\b|\bor not\b|\b(?:that|since|why) i (?:opened|created|made)\b"
    r"|\b(?:instead of|rather than) (?:\w+ ){0,3}(?:follow|separate)",
    re.I,
)
# As often the change itself, sent anew, as work beyond it.
_AFRESH = re.compile(r"\b(?:another|next|new|different) (?:\w+ )?(?:pr|mr|pull|patch)", re.I)
# The words of any promise, which do not say what is promised.
_FORMULA = frozenset(
    """ll plan intend going planning let leave leaving left saving follow up followup follow-up followups follow-ups
    separate later future subsequent another next pr prs pull request patch patches patchset series change changes
    open create send submit make address fix handle try look ok okay yes yeah sure thanks good idea point catch agreed
    think probably really soon moment merged lands case fine nit nits comments rest remaining suggestions work edit
    add take care one things comment two other addressed done deal""".split()  # noqa: SIM905
)
_FEWEST_OWN_WORDS = 2
_CLAUSE_END = re.compile(r"[;(]| - |, (?:so|or) | (?:and|but|after|once|since|because) ")
_NAME = re.compile(r"https?://\S+|@\w+")
_PRONOUN = re.compile(
    r"\b(?!of )\w+ (?:this|that|it|those|these|them) (?:also |too |up )?(?:in|for|as|to|later)\b"
    r"|\b(?:this|that|it) (?:can|could|should|will) be\b|^can be\b",
    re.I,
)


def puts_off(sentence: str, timeline: Timeline) -> bool:
    """Whether a sentence says that something is left until after this change."""
    if timeline.state != "merged":
        sentence = _AFRESH.sub("", sentence)
    pattern = _ON_A_LIST if timeline.is_mailed else _ON_A_FORGE
    return bool(pattern.search(sentence)) and not sentence.endswith("?") and not _NOT_MEANT.search(sentence)


def hints(sentence: str) -> bool:
    """Whether a sentence speaks of later work at all, and does not take it back."""
    return "later" in phrases.affirmed(sentence) and not _NOT_MEANT.search(sentence) and not _AFRESH.search(sentence)


def points_back(sentence: str) -> bool:
    """Whether what is put off is only "this" or "that"."""
    return _PRONOUN.search(sentence) is not None


def names_the_work(sentence: str) -> bool:
    """Whether the clause that puts work off says what it is, or the clause that its "this" points back at does."""
    if pronoun := _PRONOUN.search(sentence):
        clause = _CLAUSE_END.split(points.plain_request(sentence[: pronoun.start()], direct=False) or "")[0]
    else:
        clause = next(filter(_ON_A_FORGE.search, _CLAUSE_END.split(sentence)), "")
    words = set(re.findall(r"[a-z][\w-]+", _NAME.sub("", clause).lower()))
    return len(words - _FORMULA - terms.COMMON_WORDS) >= _FEWEST_OWN_WORDS
