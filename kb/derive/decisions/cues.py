"""The ways in which people say that a change landed, was replaced, given up or turned down.

Each pattern is matched against one sentence of bounded length.
"""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.I)


_SHA = r"`?(?:commit |\S*/commit/)?`?(?:r\d{4,}|r[GL]\w+|[0-9a-f]{7,40})\b"
_THIS = r"(?:this|it|these|them|th(?:e|is) (?:patch(?:es)?|series|change|commit|pr))"
_NOT = r"(?:n[o']t|n’t|never)"
_HAS_BEEN = r"(?:was|is|has been|got|were|have been)"

# What makes a sentence a wish, a condition or a denial.
UNREAL = _any(
    r"\b(?:if|once|unless|until|when|whether|would|should|could|might|maybe|partial(?:ly)?|partly)\b", rf"{_NOT}\b"
)
CONDITION = _any(r"\b(?:if|unless|once|when|otherwise|or)\b")
PARTLY = _any(r"\b(?:part(?:ly|ial(?:ly)?|s? of)|some of|most of|half)\b")

# Landing.
MERGED = _any(
    rf"^\W*(?:{_THIS} {_HAS_BEEN} |got |i(?:'ve| have)? |thanks\W+)?(?:(?:already|now|manually) )?"
    r"(?:(?:rebased|squashed|fixed|tested),? (?:and|&) )?(?:merged|landed|committed|pushed|cherry-?picked|backported)"
    rf"(?: this| it)?(?: manually)?(?: (?:in)?to \S+)?(?: (?:as|in|via|with|at|by|through))?:? {_SHA}",
    rf"^\W*(?:{_THIS} {_HAS_BEEN} |closing\W+)?(?:(?:already|now|manually) )?(?:merged|landed)"
    r"(?: manually| already| (?:in)?to (?:master|main|trunk)| by \w+)?(?:[.!]*$|, (?:thanks|closing|but git))",
    rf"\bgit(?:hub|lab)\b.{{0,20}}(?:{_NOT}|failed to) (?:detect|notice|pick up|recogni[sz]e).{{0,20}}\bmerge",
)
PRIVATE_TREE = _any(r"\b(?:in)?to my\b|\blocally\b")
ROBOT_MERGED = _any(
    r"\b(?:pull request|pr) (?:has been |was )?(?:successfully )?merged\b",
    r"\bhas been merged into\b",
    r"\bmerged this pull request\b",
    r"\bthis (?:patch|series|pull request) was applied to\b",
    r"^pushed as commit\b",
)
MERGED_TITLE = _any(r"\[merged by \w+\]")
MERGED_LABELS = frozenset({"merged", "integrated", "merged-by-bors", "landed"})

_UNDONE = r"(?:reverted|backed out|rolled back)"
_AND_WHY = r"(?: (?:in|by|via|as|with|at|for now|because|due|since|while|until)\b(?! my)|[.!:]|$)"
BACKED_OUT = _any(
    rf"^\W*(?:{_THIS} {_HAS_BEEN} )?(?:now |since |later )?{_UNDONE}(?: this| it)?{_AND_WHY}",
    rf"\b(?:i|we)(?:'ve| have)? (?:just |now )?(?:{_UNDONE}|had to (?:revert|back out)) {_THIS}{_AND_WHY}",
)
DROPPED_FROM_TREE = _any(
    rf"\b(?:i|we)(?:'ve| have|'ll| will|'m| am)? (?:just |now |going to )?drop(?:ped|ping)? {_THIS}(?: one)?"
    r"(?: (?:for now|from|again)\b|[.,]|$)",
    r"^\W*(?:(?:ok|now|and)\W+)?dropp(?:ed|ing)(?: (?:it|this|them))?(?: (?:for now|from|again|now)\b|[.,]|$)",
)

# Replacement. These come before the name of the successor, which ends within `REACH` of their start.
REACH = 130
PLAINLY_REPLACED = _any(r"favou?r|deference|sup+er[sc]e+ded|replaced|obsoleted")
SURELY_OVER = _any(PLAINLY_REPLACED.pattern, r"\b(?:clos(?:e|ed|ing)|picked up|duplicate)\b")
REPLACED_BY = _any(
    r"\bin (?:favou?r|deference) (?:of|for|to)\b",
    r"\b(?:sup+er[sc]e+ded|replaced|obsoleted|subsumed|covered|succeeded|overtaken) (?:\w+ )?(?:by|with|in|via)\b",
    r"\b(?:obsolete|redundant|unnecessary|moot|(?:not|no longer) (?:needed|necessary|relevant))\b"
    r".{0,30}\b(?:by|with|after|given|since|due to|thanks to|now)\b",
    r"\bdup(?:e|licate[sd]?)?\b",
    r"\b(?:picked (?:\w+ )?up|tak(?:en|ing) over|took (?:\w+ )?over|continu(?:ed|es|ing|e)|revived|reworked"
    r"|re-?(?:opened|submitted|created|done)|rebased|mov(?:ed|ing)|migrated|included|incorporated|integrated"
    r"|folded|rolled|combin(?:ed|ing)|meld(?:ed)?|squashed|absorbed|split|merged|cherry-?picked|pulled)"
    r"(?: (?:this|these|it|them|up|now|the \w+|this \w+))? (?:in|into|to|as|at|with|via|by|through|here)\b",
    r"\b(?:fixed|solved|resolved|done|addressed|implemented|handled)\W?(?: \w+){0,2} (?:in|by|via|with|through)\b",
    r"\b(?:new|replacement|better|alternative|updated|fresh|clean) "
    r"(?:pr|pull(?: request)?|one|version|fix|approach|solution|attempt)\b",
    r"\b(?:as|now|is) part of\b",
    r"\bclos(?:e|ed|ing)(?: this)?(?: one| pr)? for(?= (?:#|http))",
)
# These come after it.
REPLACES_THIS = _any(
    r"\b(?:sup+er[sc]e+des|replaces|obsoletes|subsumes|includes|covers|fixes|does) (?:this|it|the same)\b",
    r"\binstead\b(?! of)",
    r"\b(?:is|seems|looks) (?:like )?(?:a |the |much |to be ){0,3}"
    r"(?:better|preferred|preferable|superior|replacement|way to go)\b",
)
NAMELESS_SUCCESSOR = _any(rf"^\W*(?:{_THIS} {_HAS_BEEN} |clos\w+\W+(?:as )?)?(?:now )?sup+er[sc]e+ded\b")
# These only point elsewhere.
POINTS_ELSEWHERE = _any(
    r"\b(?:was|is|been|got|\d+)(?: now| already)? (?:merged|landed)\b",
    r"\b(?:i(?:'ve| have)? (?:opened|created|submitted|made)|go(?:ing)? with)\b",
    r"\b(?:already|overlaps?|same as|has all|version of this|clos(?:e|ed|ing))\b",
)
# With these, the other discussion is what the change waits for, or where the reason was given.
NO_SUCCESSOR = _any(
    r"\b(?:re-?open|revisit|rebase|redo|depends?|blocked|waiting|first|per|discussion|conflicts?|later)\b",
    r"#(?:issuecomment|discussion_r|pullrequestreview)",
)

# Giving up.
CLOSING = _any(r"\bclos(?:e|ed|ing)\b")
GIVING_UP = _any(
    r"\b(?:i(?:'ll| will|'m| am)?(?: going to| gonna| just| now){0,3}|let's|going to|will) "
    r"(?:clos(?:e|ing)|abandon(?:ing)?|withdraw(?:ing)?|retract(?:ing)?)\b",
    r"^\W*(?:(?:ok(?:ay)?|so|thanks|agreed)\W+)?(?:closing|abandoning|withdrawing|withdrawn|retracted)\b",
    r"\b(?:feel free to|you can|please|can be|ok to|fine to|happy to) closed?\b",
    r"\b(?:no longer|not) (?:working on|pursuing|interested)\b|\blost interest\b|\bgiv(?:e|ing) up\b",
    rf"\b(?:do ?{_NOT}|wo{_NOT}|no longer) have (?:the |enough |much )?time\b",
)
# On a list nothing is closed, so only words that can mean nothing else count.
TAKING_BACK = _any(
    r"\bself[- ]?nac?k\b",
    r"\b(?:please|pls|kindly|just|so|let's|you can|feel free to|we can),? (?:just )?"
    r"(?:ignore|disregard|drop|discard|forget(?: about)?|scrap)"
    r"(?: (?:this|these|the|my|that)(?: \w+)? (?:patch(?:es|set| set)?|series|one|version|rfc|pr|pull)\b"
    r"| (?:this|it|these)(?: for now| then)?\W*$|\W*$)",
    r"^\W*(?:ignore|disregard|scratch) (?:this|these)(?: patch(?:es|set)?| series| one)?\s*(?:[,.!]|$)",
    r"\bi(?:'ll| will|'m| am)? (?:withdraw|retract|abandon)(?:ing)? (?:this|these|the|my|it)\b",
    r"\bi(?:'ll| will) (?:just )?drop (?:this|the) (?:patch(?:set)?|series)\b",
)
NEXT_VERSION = _any(
    r"\b(?:will|i'll|let me|going to)\b.{0,60}"
    r"\b(?:v\d{1,2}|ne(?:xt|w) (?:version|revision|iteration|round)|re-?(?:send|spin|post|submit))\b",
    r"\b(?:will|i'll) (?:fix|change|update|address|rework|add|remove|do)\b",
)

# Why someone else closed it.
INACTIVE = _any(
    r"\binactiv|\b(?:stale|abandoned|up[ -]for[ -]grabs|stalled|dormant|unaddressed|(?:un|non-?)responsive)\b",
    r"\b(?:(?:taking|open|been) (?:for )?too long|diverged|bit-?rot\w*|not going to maintain)\b",
    r"\b(?:no|any|lack of|without|little|much) (?:\w+ )?"
    r"(?:activity|response|reply|progress|updates?|follow[- ]?up|movement)\b",
    r"\b(?:needs?|needed|needing|requires?) (?:a )?rebase\b|\bnot (?:been )?(?:updated|rebased|addressed)\b",
    r"\b(?:work(?:ing)? on (?:this|it) again|(?:still|continue) working on|pick (?:this|it) (?:back )?up)\b",
)
NOT_FOR_GOOD = _any(r"\b(?:for now|re-?open\w*|new (?:pr|pull)|rebas\w+|squash\w*)\b")
TURNING_DOWN = _any(
    r"\b(?:nac?k(?:s|ed)?|(?<!non-)controvers(?:y|ial)|contentious|disagree(?:ment)?|objections?|won'?t ?fix)\b",
    r"\b(?:reject(?:ed|ing)? this|declin(?:e|ing)|out of scope|outweighs?|unnecessary|pointless)\b",
    r"\b(?:incorrect|questionable)\b",
    r"\b(?:too (?:risky|invasive|much|trivial|minor|small|complicated|complex)|by design|intentional|on purpose)",
    rf"(?:\bno|{_NOT}|\black of|\bwithout|\binsufficient)\b.{{0,30}}"
    r"\b(?:consensus|agreement|support for|appetite|buy-in)\b",
    r"\b(?:consensus|agreement|people|everyone|reviewers|feedback)\b.{0,25}\b(?:against|negative|to not|not to)\b",
    rf"(?:\bno|{_NOT})\b.{{0,30}}\b(?:worth(?:while)?|point|need(?:ed)?|necessary|benefits?|improvement|useful"
    r"|accept(?:able|ed|ing)?|a good idea|belongs?|want|correct|going to (?:happen|do|merge)|be merged"
    r"|the (?:right|way)|makes? sense|convinced|reason|think (?:we should|this))\b",
    r"^\W*(?:thanks?|thank you)\b.{0,60}\b(?:however|but)\b|^\W*(?:however\b|no,)|\b(?:this|that) is wrong\b",
    r"\b(?:wrong|different|another|separate|other) (?:repo(?:sitory)?|place|project)\b",
    r"\b(?:sen[dt]|submit(?:ted)?|go|made|fix(?:ed)?|report(?:ed)?)\b.{0,50}\bupstream\b",
    r"\bplease (?:do ?n[o']t|stop|no)\b|\bwe (?:do ?n[o']t|can ?n?[o']t|won't)\b",
    r"\b(?:keep(?:ing)?|leav(?:e|ing)) (?:this|it|things)(?: as[- ]is| alone|\W*$)",
)
