"""The ways in which people say that a change landed, was replaced, given up or turned down.

Each pattern is matched against one sentence of bounded length.
"""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.I)


_SHA = r"`?(?:commit |\S*/commit/)?`?(?:r\d{4,}|r[GL]\w+|[0-9a-f]{7,40})\b"
_THIS = r"(?:this|it|these|them|the (?:patch(?:es)?|series|change|commit|pr))"
_NOT = r"(?:n[o']t|n’t|never)"

MERGED = _any(
    r"^\W*(?:(?:this|it)(?: pr| one)? (?:was|is|has been|got) |got |i(?:'ve| have)? )?(?:(?:already|now|manually) )?"
    r"(?:(?:rebased|squashed|fixed|tested),? (?:and|&) )?(?:merged|landed|committed|pushed|cherry-?picked)"
    rf"(?: this| it)?(?: manually)?(?: (?:in)?to \S+)?(?:(?: (?:as|in|via|with|at|by|through))?:? {_SHA})",
    r"^\W*(?:(?:this|it)(?: pr| one)? (?:was|is|has been|got) |closing\W+)?(?:(?:already|now|manually) )?"
    r"(?:merged|landed)(?: manually| already| (?:in)?to (?:master|main|trunk)| by \w+)?(?:[.!]*$|, (?:thanks|closing))",
)
ROBOT_MERGED = _any(
    r"\b(?:pull request|pr) (?:has been |was )?(?:successfully )?merged\b",
    r"\bhas been merged into\b",
    r"\bmerged this pull request\b",
    r"\bthis (?:patch|series|pull request) was applied to\b",
    r"^pushed as commit\b",
    r"\bhas been merged into the following branch\b",
)
MERGED_TITLE = re.compile(r"\[merged by \w+\]", re.I)
MERGED_LABELS = frozenset({"merged", "integrated", "merged-by-bors", "landed"})

BACKED_OUT = _any(
    rf"^\W*(?:(?:{_THIS}|this (?:pr|patch|change|commit)) (?:was|has been|got|were|have been|is) )?(?:now |since |later )?"
    r"(?:reverted|backed out|rolled back)(?: (?:this|it))?(?: (?:in|by|via|as|with|at|for now|because|due|since)\b|[.!:]|$)",
    rf"\b(?:i|we)(?:'ve| have)? (?:just |now |had to )?(?:reverted|backed out|rolled back) {_THIS}(?! (?:part|line|bit|hunk|in my|locally))\b",
    rf"\b(?:i|we)(?:'ve| have)? had to (?:revert|back out) {_THIS}\b",
)
DROPPED_FROM_TREE = _any(
    rf"\b(?:i|we)(?:'ve| have|'ll| will|'m| am)? (?:just |now |going to )?drop(?:ped|ping)? {_THIS}(?: one)?(?: (?:for now|from|again)\b|[.,]|$)",
    r"^\W*(?:(?:ok|now|and)\W+)?dropp(?:ed|ing)(?: (?:it|this|them))?(?: (?:for now|from|again|now)\b|[.,]|$)",
)
PARTLY = _any(r"\b(?:part(?:ly|ial(?:ly)?|s? of)|some of|most of|half)\b")

# These come before the name of the successor.
REPLACED_BY = _any(
    r"\bin favou?r (?:of|for|to)\b",
    r"\b(?:sup+er[sc]e+ded|replaced|obsoleted|subsumed|covered|deprecated|succeeded|overtaken) (?:\w+ )?(?:by|with|in|via)\b",
    r"\b(?:obsolete|redundant|unnecessary|moot|(?:not|no longer) (?:needed|necessary|relevant))\b.{0,30}\b(?:by|with|after|given|since|due to|thanks to|now)\b",
    r"\bdup(?:e|licate[sd]?)?\b",
    r"\b(?:picked (?:\w+ )?up|tak(?:en|ing) over|took (?:\w+ )?over|continu(?:ed|es|ing|e)|re-?opened|re-?submitted|re-?created|revived|re-?done|reworked"
    r"|rebased|moved|moving|migrated|included|incorporated|integrated|folded|rolled|combined|melded|meld|squashed|absorbed|split|merged|cherry-?picked|pulled)"
    r"(?: (?:this|these|it|them|up|now|the \w+|this \w+))? (?:in|into|to|as|at|with|via|by|here)\b",
    r"\b(?:fixed|solved|resolved|done|addressed|implemented|handled)(?: \w+){0,2} (?:in|by|via|with)\b",
    r"\b(?:new|replacement|better|alternative|updated|fresh|clean) (?:pr|pull(?: request)?|one|version|fix|approach|solution|attempt)\b",
    r"\b(?:now )?part of\b",
    r"\bclos(?:e|ed|ing)(?: this)?(?: one| pr)? for(?= (?:#|http))",
)
# How far from the start of such a cue the name may end.
REACH = 130
PLAINLY_REPLACED = _any(r"favou?r|sup+er[sc]e+ded|replaced|obsoleted")
# These come after it.
REPLACES_THIS = _any(
    r"\b(?:sup+er[sc]e+des|replaces|obsoletes|subsumes|includes|covers|fixes|does) (?:this|it|the same)\b",
    r"\binstead\b(?! of)",
    r"\b(?:is|seems|looks) (?:like )?(?:a |the |much |to be )*(?:better|preferred|preferable|superior|replacement)\b",
)
# A closing remark that only points elsewhere.
POINTS_ELSEWHERE = _any(
    r"^\W*(?:(?:clos\w+|this|please|ok|now|for)\W+)*(?:see|opened|->|=>)?\W*\S*(?:#\d+|/pull/\d+|D\d+)\W*$",
    r"\b(?:was|is|been|got|\d)(?: now| already)? (?:merged|landed)\b",
    r"\b(?:i(?:'ve| have)? (?:opened|created|submitted|made)|go(?:ing)? with)\b",
    r"\balready\b",
)
# What makes a sentence a wish, a condition or a denial.
UNREAL = _any(
    rf"\b(?:if|once|unless|until|when|whether|would|should|could|might|maybe|partial(?:ly)?|partly|not)\b|{_NOT}\b",
)

CONDITION = _any(r"\b(?:if|unless|once|when|otherwise|or)\b")

CLOSING = _any(r"\bclos(?:e|ed|ing)\b")
GIVING_UP = _any(
    r"\b(?:i(?:'ll| will|'m| am)?(?: going to| gonna| just| now)*|let's|going to|will) (?:clos(?:e|ing)|abandon(?:ing)?|withdraw(?:ing)?|retract(?:ing)?)\b",
    r"^\W*(?:(?:ok(?:ay)?|so|thanks|agreed)\W+)?(?:closing|abandoning|withdrawing|withdrawn|retracted)\b",
    r"\b(?:feel free to|you can|please|can be|ok to|fine to|happy to) closed?\b",
    r"\b(?:no longer|not) (?:working on|pursuing|interested)\b|\blost interest\b|\bgiv(?:e|ing) up\b",
    rf"\b(?:do ?{_NOT}|wo{_NOT}|no longer) have (?:the |enough |much )?time\b",
)
# On a list nothing is closed, so only words that can mean nothing else count.
TAKING_BACK = _any(
    r"\bself[- ]?nac?k\b",
    r"\b(?:please|pls|kindly|just|so|let's|you can|feel free to|we can),? (?:just )?(?:ignore|disregard|drop|discard|forget(?: about)?|scrap)"
    r"(?: (?:this|these|the|my|that)(?: \w+)? (?:patch(?:es|set| set)?|series|one|version|rfc|pr|pull(?: request)?)\b| (?:this|it|these)(?: for now| then)?\W*$|\W*$)",
    r"^\W*(?:ignore|disregard|scratch) (?:this|these)(?: patch(?:es|set)?| series| one)?\s*(?:[,.!]|$)",
    r"\bi(?:'ll| will|'m| am)? (?:withdraw|retract|abandon)(?:ing)? (?:this|these|the|my|it)\b",
    r"\bi(?:'ll| will) (?:just )?drop (?:this|the) (?:patch(?:set)?|series)\b",
)
NEXT_VERSION = _any(
    r"\b(?:will|i'll|let me|going to)\b.{0,60}\b(?:v\d{1,2}|next (?:version|revision|iteration|round)|re-?send|re-?spin|re-?post|re-?submit)\b",
    r"\b(?:will|i'll) (?:fix|change|update|address|rework|add|remove|do)\b",
)
INACTIVE = _any(
    r"\binactiv|\bstale\b|\babandoned\b|\bup[ -]for[ -]grabs\b|\bstalled\b|\bdormant\b|\btime ?out\b",
    r"\b(?:no|any|lack of|without|little|much) (?:\w+ )?(?:activity|response|reply|progress|updates?|follow[- ]?up|movement)\b",
    r"\b(?:needs?|needed|needing|requires?) (?:a )?rebase\b|\bnot (?:been )?(?:updated|rebased|addressed)\b|\bunaddressed\b",
    r"\b(?:work(?:ing)? on (?:this|it) again|still working on|pick (?:this|it) (?:back )?up|mergeable state)\b",
)
TURNING_DOWN = _any(
    r"\bnac?k(?:s|ed)?\b|\bcontroversial\b|\bcontentious\b|\bdisagreement\b|\bobjections?\b|\bwon'?t ?fix\b|\breject",
    rf"(?:\bno|{_NOT}|\black of|\bwithout|\binsufficient)\b.{{0,30}}\b(?:consensus|agreement|support for|appetite|buy-in)\b",
    r"\b(?:consensus|people|everyone|reviewers|feedback)\b.{0,25}\b(?:against|negative)\b",
    rf"(?:\bno|{_NOT})\b.{{0,30}}\b(?:worth(?:while)?|point|need(?:ed)?|necessary|benefits?|improvement|acceptable|accept(?:ed|ing)?|useful|a good idea|belongs?|want|correct|going to (?:happen|be merged|merge)|be merged|the (?:right|way)|makes? sense|convinced|reason)\b",
    r"\b(?:out of scope|outweighs?|unnecessary|pointless|incorrect|too (?:risky|invasive|much|trivial|minor|small)|by design|intentional(?:ly)?|on purpose)\b",
    r"^\W*(?:thanks?|thank you)\b.{0,60}\b(?:however|but)\b|^\W*(?:however|no),",
    r"\b(?:wrong|different|another|separate|other) (?:repo(?:sitory)?|place|project)\b|\bupstream\b|\bplease (?:do ?n[o']t|stop)\b|\bwe (?:do ?n[o']t|can ?n?[o']t|won't)\b",
    r"\b(?:keep(?:ing)?|leav(?:e|ing)) (?:this|it|things)(?: as[- ]is| alone|\W*$)",
)
