"""What a sentence asks for, as an action and a subject."""

import re
from collections.abc import Collection, Iterator

from kb.derive.requests import subjects, wording
from kb.derive.requests.subjects import Ask
from kb.derive.requests.verbs import ACTION, OF_GERUND, OF_PARTICIPLE
from kb.text.tokens import STOP, vocabulary

# An action, and the noun phrase that it is about.
_Clause = tuple[str, list[str]]

_LONGEST = 220
# Pasted code, diffs, logs and lists of commits.
_PASTED = re.compile(r"[+|#/^\[{}.\"]|commit: |warning: |.*(?:[;{]$|\[\d+/\d+\])")
_GOOD = "(?:better|best|nice|nicer|good|great|cleaner|clearer|simpler|safer|preferable|preferred|helpful|useful)"
_OPENING = r"(?:(?:^,|nit\ ,|,\ (?:so|but|maybe)|^,\ [0-9a-f]{7,40}\ ,)\ (?:(?:,|so|and|but|maybe)\ )*+)"
# What leads up to a request. The name of the group tells what may follow.
_LEAD = re.compile(
    rf"""(?<![^ ])(?:
    (?P<needless>(?:no\ need\ (?:for|of)|(?:we|you)\ do\ not\ need(?!\ to\ )
        |{_OPENING}(?:unnecessary|unneeded|needless|spurious|redundant|superfluous|stray|extra|unused))\ )
    |(?P<denied>(?:(?:please\ (?:,\ )?|{_OPENING})(?:do\ not|never)
        |(?<!,\ )should\ (?:not|never)(?!\ (?:we|it|you|the)\ )
        |(?:no\ need|(?:we|you)\ do\ not\ need)\ to|(?:lets|better|prefer|instead)\ (?:to\ )?not(?:\ to)?)\ )
    |(?P<wanted>(?:(?:,|(?<!i\ )is)\ missing|(?:^,|nit\ ,|it|pr|patch|will|might)\ (?:needs?|deserves?)(?!\ to\ )
        |(?:you|we)\ need(?=\ a\ )|(?:do\ (?:you|we)\ have|is\ there)(?=\ a\ (?:\w+\ ){{0,2}}test\ )
        |(?:would|i|we|,)\ (?:prefer|suggest|recommend)(?!\ to\ )|(?:how|what)\ about|consider|worth|(?:,|you)\ mind)\ )
    |(?P<asked>(?:please|lets|why\ not|(?:can|should|should\ not|can\ not|would)\ (?:we|you|it)
        |(?:we|you|,)\ (?:can|might)(?!\ (?:we|you|it)\ )|(?<!\ i\ )should
        |(?:(?:you|we|it|,|might|will)\ (?:needs?|wants?)|prefer|suggest|forgot|sense|care|{_GOOD})\ to
        |i\ would(?!\ (?:be|have)\ )|,\ better|might\ as\ well|{_GOOD}\ if\ (?:you|we)|can(?=\ be\ ))
        \ (?:(?:maybe|please|instead|then|at\ least|try\ to|get(?=\ rid))\ )*+)
    |(?P<ordered>{_OPENING}(?=(?:{"|".join(ACTION.keys() - {"do", "have", "note", "say", "test", "go"})})\ ))
    )""",
    re.X,
)
# What follows these is disputed or reported, and not asked for.
_DOUBT = re.compile(
    r" (?:not (?:think|sure|see|believe|know|worth)|why (?:should|would|do|is)|whether|either|no more|if (?:we|i)) "
)
# A request that comes after its subject.
_VERDICT = re.compile(
    r" (?:(?P<remove>(?:is|seems?|looks?) (?:not (?:needed|necessary|required|allowed)|unnecessary|redundant))"
    rf"|(?P<add>is missing(?= ,| for )|(?:would|might) be (?:a bit |a little )?{_GOOD}(?! to | if )"
    r"|(?:, )?please(?= ,)))"
)
# To name one of these faults is to ask that it be mended.
_FAULT = re.compile(
    r"(?P<long_line>(?:overly|too) long lines?|lines? (?:is )?(?:\w+ )?too long)"
    r"|(?P<whitespace>(?:trailing|spurious|stray) (?:white ?)?spaces?|white ?space (?:issue|error|damage|problem))"
    r"|(?P<indentation>(?:odd|weird|wrong|random|inconsistent|bad|strange|incorrect) indentation"
    r"|indentation (?:is|looks|seems) (?:\w+ ){0,2}(?:off|odd|weird|wrong|inconsistent|broken)"
    r"|^, (?:, nit , )?indentation ,)"
)
# Code is folded too.
_OF_COMMITS = re.compile(r" (?:patch|commit|fixup|squash)")
_CLAUSE_START = re.compile(r"(?:^| )(?:,|think|that|but|so|and|guess|believe|like|maybe|then)(?= |$)")
_ARTICLES = vocabulary("a the some any your our its their all both such of")
_BEFORE_PHRASE = _ARTICLES | vocabulary("it that one out up over as by")
_AFTER_PHRASE = _ARTICLES | vocabulary(
    f"{STOP} to into in with as by for on at from after before around inside within under above below about without"
    " between over due via and or but so because since if when where while which that what why how whether instead than"
    " like unless is be was would can should will might not we you i it please then anyway though otherwise either"
    " anymore everywhere throughout somewhere elsewhere directly explicitly only similar indicating"
    " do does has have had maybe there"
)
_MOST_WORDS = 4
_REPLACING = vocabulary("replace change switch convert turn")
_DESCRIBING = vocabulary("make mark declare pass")
_PLACES = vocabulary("to into in as")


def parse(sentence: str) -> list[Ask]:
    """Return each thing that a sentence asks for."""
    if len(sentence) > _LONGEST or _PASTED.match(sentence):
        return []
    text = wording.normalize(sentence)
    if doubt := _DOUBT.search(text):
        text = text[: doubt.start()] + f" {STOP}"
    asks = [ask for lead in _LEAD.finditer(text) for ask in _after(lead)]
    if not asks and (verdict := _VERDICT.search(text)):
        asks = [(verdict.lastgroup or "", _last_subject(text[: verdict.start()]))]
    if ("long" in text or "space" in text or "indent" in text) and (fault := _FAULT.search(text)):
        asks.append(("remove", (fault.lastgroup or "").split("_")))
    if not asks:
        return []
    if " fold" in text and not _OF_COMMITS.search(text):
        asks = [ask for ask in asks if ask[0] != "squash"]
    return list(dict.fromkeys(filter(None, (subjects.named(*ask) for ask in asks))))


def _after(lead: re.Match[str]) -> Iterator[_Clause]:
    """Yield what the words after a lead ask for."""
    kind, words = lead.lastgroup, lead.string[lead.end() :].split()
    first, rest = words[0], words[1:]
    if kind == "needless":
        yield "remove", _phrase(words)
        return
    if kind == "wanted":
        asks = _active(OF_GERUND[first], rest) if first in OF_GERUND else [("add", _phrase(words))]
    elif first == "be":
        asks = _passive(_last_subject(lead.string[: lead.start()]), rest)
    elif "be" in rest[:4] and STOP not in words[: words.index("be")] and lead.string[lead.start() - 2] == STOP:
        asks = _passive(_phrase(words), words[words.index("be") + 1 :])
    elif lead[0] == "should " and ACTION.get(first) == "explain":
        speaker = _last_subject(lead.string[: lead.start()])
        # That a comment should say something else is no request for a comment.
        asks = [*_active(first, rest), ("explain", speaker if "commit" in speaker or "pr" in speaker else [])]
    else:
        asks = _active(first, rest) if first in ACTION else []
    for action, phrase in asks:
        if kind != "denied":
            yield action, phrase
        elif action == "add":
            yield "remove", phrase


def _active(verb: str, rest: list[str]) -> list[_Clause]:
    """Return what "VERB REST" asks for."""
    action, phrase = ACTION[verb], _phrase(rest)
    if verb in _REPLACING:
        return [(action, _phrase_after(rest, ("with", "to", "into", "by")))]
    if action == "move":
        return [(action, _phrase_after(rest, _PLACES)), ("add", phrase if phrase[:1] == ["separate"] else [])]
    if verb in ("do", "make", "keep") and "separate" in rest:
        return [("move", _phrase_after(rest, _PLACES) or phrase)]
    if verb in _DESCRIBING and rest[0] != "a":
        return [(action, _phrase_after(rest, ("as", "by")) or phrase[-1:])]
    if verb == "add" or action == "explain":
        return [(action, phrase), ("explain", _phrase_after(rest, ("in", "to")))]
    return [(action, phrase)]


def _passive(subject: list[str], rest: list[str]) -> list[_Clause]:
    """Return what "SUBJECT should be REST" asks for."""
    verb = OF_PARTICIPLE.get(rest[0])
    if rest[0] in _PLACES:
        return [("move", _phrase(rest[1:]))]
    if not verb:
        return [("add", _phrase(rest))]
    if verb in _REPLACING | _DESCRIBING or ACTION[verb] in ("move", "explain"):
        return _active(verb, rest[1:])
    return [("move", _phrase_after(rest, _PLACES) or _phrase(rest[1:]))] if verb == "do" else [(ACTION[verb], subject)]


def _phrase(words: list[str]) -> list[str]:
    """Return the noun phrase with which the words start, past any pronoun."""
    found: list[str] = []
    for word in words:
        if found or word not in _BEFORE_PHRASE:
            if word in _AFTER_PHRASE or (found and word in OF_GERUND):
                break
            found.append(word)
    return found if len(found) <= _MOST_WORDS else []


def _phrase_after(words: list[str], prepositions: Collection[str]) -> list[str]:
    """Return the noun phrase after the clause's first such preposition."""
    for at, word in enumerate(words[: words.index(STOP)]):
        if word in prepositions:
            return _phrase(words[at + 1 :])
    return []


def _last_subject(text: str) -> list[str]:
    """Return the noun phrase with which the text's last clause starts."""
    return _phrase(_CLAUSE_START.split(text)[-1].split())
