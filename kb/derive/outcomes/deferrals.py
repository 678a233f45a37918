"""Sentences that put work off beyond the change under review."""

import re

from kb.derive import points
from kb.derive.timeline import Timeline
from kb.text import quoting, terms, tokens

_OTHER = r"(?:separate|later|future|subsequent|another|different|dedicated|follow[- ]?(?:up|on))"
_BEYOND = (
    r"\b(?:in|as|for|with|to|into|open|send|do|submit|be|make|create) (?:an? |the |some )?(?:\w+ )?follow[- ]?ups?\b"
    r"(?! (?:commit|comment|e?mail|question|reply|bug|v\d))(?! with (?:an? |the )?(?:v\d|fixup))"
    rf"|\b(?:(?:{_OTHER}|its own) (?:\w+ )?|(?<!after the )next )"
    r"(?:pr|mr|cl|pull(?! request for)|merge request|issue|clean-?up|refactor(?:ing)?)s?\b"
    rf"|(?<!any )\b{_OTHER} (?:patch ?set|series|change|work|effort|improvement)s?\b"
    r"|\b(?:future|follow[- ]?(?:up|on)) patch(?:es)?\b"
    r"|(?:^|\bi |\bwe |['’])(?:will|ll|can|may) (?:\w+ )?follow[- ]?up "
    r"(?:with (?!(?:an? |the )?(?:v\d|fixup|new version))|on (?:this|that|it) (?:later|after))"
    r"|\b(?:i|we|ll|can|let['’]s)\b.{0,60}\b(?:after|once) (?:this|it)(?: \w+)? "
    r"(?:is merged|gets merged|lands|has landed|goes in|is in\b)"
    r"|\b(?:after|once) (?:this|it)(?: \w+)? (?:is merged|gets merged|lands|has landed|goes in),? (?:i|we)\b"
    r"|\b(?:will|ll) (?:send|submit|post) an? (?:separate|follow[- ]?up) patch (?:to|for|that)\b"
    r"|\b(?:out of|outside(?: of)?|beyond)(?: the)? scope\b|\bout-of-scope\b"
    r"|\b(?:leave|leaving|left|save|saving)\b.{0,60}\bfor (?:later|the future|another (?:day|time))\b"
    r"|\b(?:be (?:done|addressed|cleaned up|improved|added|fixed)|do (?:it|this|that)|revisit(?:ed)?)\b.{0,20}"
    r"\b(?:separately|in the future|later(?! (?:today|tonight|this|in|on in|patch|commit)))\b"
    r"|\b(?:add(?:ed)?|left|leave|put) an? (?:todo|fixme)\b|\b(?:my|our|the) to-?do list\b"
    r"|\b(?:open(?:ed)?|filed?|created?) (?:an? (?:\w+ )?(?:issue|ticket|bug)\b|#\d+ to track)|\btracked (?:in|by|at)\b"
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
    r"|\b(?:go|goes|going|went|falls?) out of scope|\bscope of (?:this|the) project|n['’]t think\b.{0,30}\bscope\b"
    r"|\b(?:later|future) changes? (?:which|that)|\bis an? separate (?:pr|pull)\b|\bwas (?:going to|out of)\b"
    r"|\blater (?:today|tonight|this)\b|\b(?:every|any|all) other\b"
    r"|\bas (?:a )?follow[- ]?up (?:on|to) (?:our|my|your)\b|\bthanks for\b.{0,12}follow"
    r"|\bthis follow|\b(?:raised|opened|created|made) another\b|\bmerge this (?:after|once)\b"
    r"|\bin (?:my|the future) (?:follow|pr\b)|\b(?:that|since|why) i (?:opened|created|made)\b"
    # It may yet be done in this change, or never.
    r"|\b(?:here|this pr|now),? or\b|\bor (?:here|in|never|not)\b|\band/or\b|\bbut\b.{0,40}\bhere\b|\?\)"
    r"|\bbefore or after\b|\balong with this\b|\bif (?:at all|considered|you (?:think|want|insist|prefer))\b"
    r"|\b(?:instead of|rather than) (?:\w+ ){0,3}(?:follow|separate)",
    re.I,
)
# Where the work is sent: "in a follow-up", "for another PR".
_ELSEWHERE = re.compile(
    r"\b(?:in|for|as|to) (?:an? |the )?(?:(?:potential|possible) )?(?:follow[- ]?ups?\b(?! (?:to|on|commit|comment))"
    r"|(?:separate|later|future|subsequent|another|different|next) (?:pr|mr|cl|pull request)s?\b)",
    re.I,
)
_INTENT = re.compile(
    r"\b(?:can|could|should|will|would|might|may|let['’]s|leave|leaving|postpon\w+|suggest|agree|better|best|belongs"
    r"|happy to|going to|idea|topic|todo)\b|['’]ll\b",
    re.I,
)
_POSTPONES = re.compile(
    r"\b(?:defer|postpone|punt|revisit|leave|leaving|save)\b.{0,50}\b(?:later|for now|future|separate|follow|else)"
    r"|\b(?:can|could|let['’]s|rather|prefer to)\b.{0,50}\b(?:later|separately)\W*$|\bcan wait\b",
    re.I,
)
# As often the change itself, sent anew, as work beyond it.
_AFRESH = re.compile(r"\b(?:another|next|new|different) (?:\w+ )?(?:pr|mr|pull|patch)", re.I)
# The words of any promise, which do not say what is promised.
_FORMULA = tokens.vocabulary(
    """ll plan intend going planning let leave leaving left saving follow up followup follow-up followups
    follow-ups separate later future subsequent another next pr prs pull request patch patches patchset
    series change changes open create send submit make address fix handle try look ok okay yes yeah sure
    thanks good idea point catch agreed think probably really soon moment merged lands case fine nit nits
    comments rest remaining suggestions work edit add take care one things comment two other addressed done
    deal suggest suggestion proposed better happen issue different however course maybe perhaps also still
    potential improvement logic discussion feedback bunch inline ack improved wait believe added
    implementation minor prefer happy"""
)
_FEWEST_OWN_WORDS = 2
_CLAUSE_END = re.compile(r"[;(]| - |, (?:so|or) | (?:and|but|after|once|since|because) ")
_AN_EDIT = re.compile(
    r"\b(?:should|could|(?:would be|(?:good|nice) idea) (?:\w+ )?to|makes? sense to|want to"
    r"|thinking (?:about|of)|suggest)"
    r"(?: really| probably| also| definitely| be)? (?!(?:be|do|have|skip|really|probably|also|definitely)\b)\w",
    re.I,
)
_NAME = re.compile(r"https?://\S+|@\w+|\b[0-9a-f]{7,40}\b")
_PRONOUN = re.compile(
    r"\b(?!of )\w+ (?:this|that|it|those|these|them) (?:also |too |up )?(?:in|for|as|to|later)\b"
    r"|\b(?:this|that|it)(?: change)? (?:(?:can|could|should|will|would|might) (?:\w+ )?(?:be|go|happen)|belongs)\b"
    r"|\b(?:that|it)['’]s\b|^\W*(?:can|could) (?:also )?be\b|^sounds\b|^this is\b|\bdo so\b"
    r"|\b(?:such|these|that|this kind of) (?:\w+ ){1,2}(?:can|could|should|will)\b|\bthe rest of the comments\b",
    re.I,
)


def puts_off(sentence: str, timeline: Timeline) -> bool:
    """Whether a sentence says that something is left until after this change."""
    if timeline.state != "merged":
        sentence = _AFRESH.sub("", sentence)
    pattern = _ON_A_LIST if timeline.is_mailed else _ON_A_FORGE
    return not sentence.endswith("?") and bool(pattern.search(sentence)) and not _NOT_MEANT.search(sentence)


def hints(sentence: str) -> bool:
    """Whether a sentence leaves something for later in looser words, and does not take it back."""
    is_meant = not (_NOT_MEANT.search(sentence) or _AFRESH.search(sentence) or " if " in sentence)
    return is_meant and bool(_POSTPONES.search(sentence))


def sends_elsewhere(sentence: str) -> bool:
    """Whether a sentence proposes another change as the place for something."""
    return bool(_ELSEWHERE.search(sentence) and _INTENT.search(sentence))


def points_back(sentence: str) -> bool:
    """Whether what is put off is only "this" or "that"."""
    return _PRONOUN.search(sentence) is not None


def names_the_work(sentence: str) -> bool:
    """Whether the clause that puts work off says what it is, or the words that its "this" points back at do."""
    if pronoun := _PRONOUN.search(sentence):
        before = sentence[: pronoun.start()]
        return bool(_AN_EDIT.search(before)) and len(_own_words(before)) >= _FEWEST_OWN_WORDS
    clause = next(filter(_ON_A_FORGE.search, _CLAUSE_END.split(sentence)), "")
    return len(_own_words(clause)) >= _FEWEST_OWN_WORDS


def is_work(sentence: str) -> bool:
    """Whether a sentence proposes a change, in words that can be understood by themselves."""
    return bool(_own_words(sentence)) and not quoting.leads_on(sentence) and points.is_proposal(sentence)


def _own_words(text: str) -> set[str]:
    return set(re.findall(r"[a-z][\w-]+", _NAME.sub("", text).lower())) - _FORMULA - terms.COMMON_WORDS
