"""Stances said in a set form: trailers, ACKs, LGTMs, votes, commands to robots, "Applied, thanks".

The table of phrases finds a form; the rules here tell whether the writer means it or only speaks of it.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from ingest.text import trailers
from kb.derive.verdicts import FIRM, PLAIN, WEAK, Basis, StanceInput, Verdict
from kb.merge.identities import full_name
from kb.text import sentences
from kb.text.phrases import Cue, Sentence
from kb.text.tokens import STOP, vocabulary

# A stance and its strength, if the form is meant.
_Meant = tuple[str, int] | None

_TRAILERS = {
    "reviewed": ("approve", FIRM),
    "acked": ("approve", FIRM),
    "approved": ("approve", FIRM),
    "tested": ("approve", WEAK),
    "nacked": ("reject", FIRM),
}
_TAKES_BACK = re.compile(r"\b(?:retract|withdraw|revok|rescind|drop|remov|tak\w+ back)\w* my(?: \w+)?:?\s*\Z", re.I)
# Before a form, these show that it is asked for, promised, denied or someone else's.
_MODALS = vocabulary("will would can could might may should")
_OWNERS = vocabulary("your his her their the previous earlier prior old other others people any some many more")
_TALK = (
    _MODALS
    | _OWNERS
    | vocabulary("""not no never without if once when unless until before whether need needs want to enough two
    NUM a of by than as got get have had was gave give last first another almost nearly say says said please
    about wait waiting one why for""")
)
# All that may come before a bare ACK in its clause.
_KINDS_OF_ACK = vocabulary("ut re tested untested code review reviewed code-review cr post-merge posthumous")
_BEFORE_ACK = _KINDS_OF_ACK | vocabulary("""light lightly slightly fast weak strong post merge belated late quick
    trivial obvious otherwise overall anyway still and ok yes thanks nice i it pr changes change rebase diff
    partial manual manually compile build full big concept approach ACK UTACK lgtm good looks me SHA CODE WHO
    now then thus hence therefore test testing run mostly reluctant tentative""")
# After a form, these make it a noun in a longer sentence.
_AS_NOUN = vocabulary("""is was means mean would will should can do tag tags count counts collection packet
    packets message bit flag NACK or""")
_IDEAS = vocabulary("idea concept approach direction design general goal principle")
_STANDS = vocabulary("stands holds valid")
_COMMITS = vocabulary("SHA URL")
_LEANING = vocabulary("tend tending lean leaning inclined weak slight mild soft weakly")
_COURTESIES = vocabulary(""", thanks you WHO ok yes and now all both done so great nice good looks lgtm hi pr NUM
    hand agreed indeed for the it to me fine""")
_PLACES = vocabulary("SHA master main trunk upstream mainline")
_NOT_YET = vocabulary("if once when after unless until would will could might may is means before")
_FINAL_VERBS = vocabulary("merged landed committed integrated")
# What an author applies, or a reviewer pushes, is often no more than a fix to the change.
_NOT_THE_CHANGE = vocabulary("""suggestion suggestions feedback comments nit review fixup fixups locally rebase
    rebased conflict conflicts tested test testing""")


def without_trailers_not_given(message: StanceInput) -> StanceInput:
    """The message without the trailers that its writer passes on for someone else, or takes back."""
    text = message.text
    for trailer in reversed(trailers.find(text)):
        is_taken_back = _TAKES_BACK.search(text, max(0, trailer.start - 60), trailer.start)
        if trailer.roles[:1] != ("signed-off",) and (is_taken_back or _names_another(trailer.value, message.author)):
            text = text[: trailer.start] + text[trailer.end :]
    return message if text is message.text else replace(message, text=text)


def _names_another(value: str, writer: str | None) -> bool:
    """Whether both have full names in Latin letters, and no part of the writer's is in the trailer."""
    name, bracket, _ = value.partition("<")
    own, named = full_name(writer), full_name(name)
    if not (bracket and own and named and own.isascii() and named.isascii()):
        return False
    return not any(word in f"{named} {value.casefold()}" for word in own.split() if len(word) > 1)


def verdicts(message: StanceInput, text: Sequence[Sentence]) -> Iterator[Verdict]:
    """Every set form that the writer means: the trailers, then the others in order."""
    signed = trailers.find(message.text)
    # Trailers beside a Signed-off-by were collected by the sender of a patch, not given by them.
    collected = bool(signed) and any("signed-off" in trailer.roles for trailer in signed)
    if signed and not collected:
        yield from _trailers(sentences.prose(message.text))
    for sentence in text:
        for cue in sentence.cues:
            rule = _RULES.get(cue.name)
            if rule is _trailer_in_prose and collected:
                continue
            if rule and not sentence.has("retract") and (meant := rule(message, sentence, cue)):
                basis: Basis = "trailer" if rule is _trailer_in_prose else "prose"
                yield Verdict(meant[0], basis, sentence.text, strength=meant[1])


def _trailers(prose: str) -> Iterator[Verdict]:
    for trailer in trailers.find(prose):
        for role in trailer.roles:
            if role in _TRAILERS and trailer.value and not trailer.value.endswith("?"):
                label, strength = _TRAILERS[role]
                line = " ".join(prose[trailer.start : trailer.end].split())
                yield Verdict(label, "trailer", line, strength=strength)


def _trailer_in_prose(message: StanceInput, sentence: Sentence, cue: Cue) -> _Meant:
    if "not" in sentence.words[: cue.start] or sentence.asks or "WHO" not in sentence.words[cue.end :]:
        return None
    return "approve", WEAK if cue.name == "tested-by" else FIRM


def _ack(message: StanceInput, sentence: Sentence, cue: Cue) -> _Meant:
    if any(other.name == "concept-ack" and other.start <= cue.start < other.end for other in sentence.cues):
        return None
    word, *after = sentence.words[cue.start : cue.end + 3]
    lead = sentence.lead(cue)
    if after[0] in _AS_NOUN:
        return None
    if after[0] in _COMMITS or after[:2] == [STOP, "SHA"]:
        return ("approve", FIRM) if _TALK.isdisjoint(lead[-3:]) else None
    if sentence.asks and STOP not in sentence.words[cue.end : -1]:
        return None
    if after[0] in ("on", "for", "to", "the") and not _IDEAS.isdisjoint(after):
        return "concept", PLAIN
    if lead[-1:] == ["my"] and not _STANDS.isdisjoint(sentence.words[cue.end :]) and not cue.mood:
        return "approve", PLAIN
    if word == "UTACK":
        return ("approve", FIRM) if _TALK.isdisjoint(lead[-3:]) else None
    if not _BEFORE_ACK.issuperset(lead) or message.kind == "inline":
        return None
    if not _KINDS_OF_ACK.isdisjoint(lead):
        return "approve", FIRM
    # Under a quote, or unstressed and with more to say, it only means "understood".
    if word == "ack" or message.kind == "mail":
        return ("approve", WEAK) if not message.quote and len(message.text) <= len("Ack, thanks!") else None
    return "approve", FIRM


def _lgtm(message: StanceInput, sentence: Sentence, cue: Cue) -> _Meant:
    lead = sentence.lead(cue)
    word, after = sentence.words[cue.start : cue.start + 2]
    alone = cue.start + 2 == len(sentence.words)
    if cue.mood == "not" or after in _AS_NOUN or (sentence.asks and alone) or message.kind == "inline":
        return None
    if not _TALK.isdisjoint(lead[-1:]) or not _MODALS.isdisjoint(lead[-3:]) or "my" in lead[-1:]:
        return None
    if word.startswith("accept") and not (alone and cue.start == 1):
        return None
    if sentence.has("concept-ack") or not _IDEAS.isdisjoint(lead[-2:]):
        return "concept", PLAIN
    return "approve", FIRM


def _command(message: StanceInput, sentence: Sentence, cue: Cue) -> _Meant:
    if cue.mood or "cancel" in sentence.words or not _TALK.isdisjoint(sentence.lead(cue)):
        return None
    return "approve", FIRM


def _is_spoken_of(sentence: Sentence, cue: Cue) -> bool:
    near = sentence.lead(cue)[-3:]
    return (
        cue.mood in ("not", "if")
        or (sentence.asks and STOP not in sentence.words[cue.end : -1])
        or not _OWNERS.isdisjoint(near)
        or not {"about", "almost", "was", "than", "why", "or", "of", "ack", "ACK"}.isdisjoint(near[-2:])
    )


def _concept(message: StanceInput, sentence: Sentence, cue: Cue) -> _Meant:
    return None if _is_spoken_of(sentence, cue) else ("concept", FIRM)


def _nack(message: StanceInput, sentence: Sentence, cue: Cue) -> _Meant:
    lead = sentence.lead(cue)
    if _is_spoken_of(sentence, cue) or sentence.words[cue.end] in _AS_NOUN or "my" in lead[-2:]:
        return None
    if message.kind == "inline":
        return "changes", PLAIN
    return "reject", FIRM if _LEANING.isdisjoint(lead) else PLAIN


def _veto(message: StanceInput, sentence: Sentence, cue: Cue) -> _Meant:
    return None if cue.mood or message.kind == "inline" else ("reject", FIRM)


def _hold(message: StanceInput, sentence: Sentence, cue: Cue) -> _Meant:
    return None if cue.mood or "cancel" in sentence.words else ("changes", FIRM)


def _landed(message: StanceInput, sentence: Sentence, cue: Cue) -> _Meant:
    words = sentence.words
    before = words[: cue.start]
    thanks_by_name = len(before) <= 5 and "thanks" in before
    own_report = message.kind == "mail" and words[cue.start] == "i" and before[-1] in (STOP, "and", "so")
    if cue.mood or message.kind == "inline" or not (thanks_by_name or own_report or _COURTESIES.issuperset(before)):
        return None
    # "That was merged last week" is as often about another change.
    if words[cue.end - 2] in ("was", "got"):
        return ("applied", PLAIN) if _is_placed(words[cue.end :]) else None
    if not _NOT_THE_CHANGE.isdisjoint(words[cue.start : cue.end + 3]):
        return None
    named = _is_placed(words) or not _FINAL_VERBS.isdisjoint(words)
    if message.kind != "mail" and (message.role == "author" or "pushed" in words) and not named:
        return None
    if message.role == "author" and message.kind != "mail" and _FINAL_VERBS.isdisjoint(words):
        return None
    # "I merged it ..." is as often about a local branch, or two patches made one.
    if words[cue.start] == "i" and (message.role == "author" or message.kind != "mail") and len(words) > cue.end + 2:
        return ("applied", PLAIN) if _is_placed(words[cue.end : cue.end + 3]) else None
    return "applied", FIRM


def _is_placed(words: Sequence[str]) -> bool:
    return not _PLACES.isdisjoint(words)


def _landing(message: StanceInput, sentence: Sentence, cue: Cue) -> _Meant:
    if cue.mood or message.kind == "inline" or message.role != "reviewer":
        return None
    return ("applied", PLAIN) if _NOT_YET.isdisjoint(sentence.words[cue.start + 1 :]) else None


_RULES: dict[str, Callable[[StanceInput, Sentence, Cue], _Meant]] = {
    "trailer": _trailer_in_prose,
    "tested-by": _trailer_in_prose,
    "ack": _ack,
    "lgtm": _lgtm,
    "command": _command,
    "concept-ack": _concept,
    "nack": _nack,
    "veto": _veto,
    "hold": _hold,
    "landed": _landed,
    "landing-now": _landing,
}
