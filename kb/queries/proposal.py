"""The words in which a discussion says what it proposes: a sentence of its description, else its title."""

import re
from collections.abc import Iterator
from itertools import pairwise

from kb.derive.topics import tags
from kb.model import CHANGE_KINDS, PROPOSING_KINDS
from kb.text import quoting, terms, tokens

_SENTENCES_READ = 25
_LONGEST = 300
_FEWEST_WORDS = 4
# How many words a sentence must add to a title that says the same.
_FEWEST_NEW = 2

# What a change does to code, besides the verbs in -ize and -ify.
_VERBS = tokens.vocabulary("""
    abort abstract accept activate adapt add adjust align allocate allow annotate apply assert attach avoid backport
    batch bind break build bump cache call cancel change check clean cleanup clear clone collect combine compile
    compute consider consolidate convert copy correct count create declare decouple deduplicate default defer define
    delay delete deprecate derive detect disable disallow distinguish document drop eliminate emit enable enforce
    enhance ensure escape exclude expand explain export expose extend extract factor fail fix flush fold forbid force
    format free generalise generate get golf guard handle harden hide hoist honor honour ignore implement import
    improve include increase infer inherit initialise inline insert install introduce invert keep kill let lift limit
    link load lock log lower make mark match mention merge migrate move omit open optimise parse pass permit pin port
    prefer prepare preserve prevent print process propagate protect prove provide push put raise re-add re-enable read
    reapply recover reduce refactor refine reformat refresh register reimplement reintroduce reject reland relax
    release relocate remove rename reorder replace report require reset resolve respect restore restrict restructure
    retry return reuse revert revise rework rewrap rewrite run save select send separate set share show shrink silence
    skip sort speed split start stop store strip support suppress swap switch sync take teach test throw tidy tighten
    track treat trigger trim try turn tweak unexport unset untangle update upgrade use validate wait warn wrap write
""")


def _inflected(verb: str) -> tuple[str, ...]:
    if re.search("[^aeiou]y$", verb):
        return f"{verb[:-1]}ies", f"{verb[:-1]}ied"
    past = f"{verb.removesuffix('e')}ed", f"{verb}{verb[-1]}ed"
    return f"{verb}es" if verb.endswith(("s", "x", "ch", "sh")) else f"{verb}s", *past


_FORMS = _VERBS.union(*map(_inflected, _VERBS))
_COINED_VERB = re.compile(r"\w{3,}(?:iz(?:e[sd]?)|if(?:y|ies|ied))")
# These open a test report, the steps to see a fault, or an effect of the change more often than the change itself.
_REPORTING = re.compile(r"(?:test|run|buil[dt]|compil|revert|tr[yi]|consider|fail|start|open|read|report|check)\w{0,3}")
_EFFECT = re.compile(
    r"this (?:\w+ )?(?:allow|avoid|prevent|ensure|let|fail|break|require|trigger|return|show|match|preserve)", re.I
)
_CHANGE = r"(?:pr|mr|cl|pull request|patch(?: ?set| series)?|patches|series|commits?|changes?(?:et)?|diff|rfc)"
_FILLER = r"(?:(?:\w+ly|just|now|will|would|(?:aims?|tries|attempts?|seeks?|intends?|proposes?|is) to) )*"
# Each has the group `verb`.
_ANNOUNCEMENT = re.compile(
    rf"(?:(?P<named>(?:this|these|the following) (?:\w+ )?{_CHANGE}|(?:in|with) this {_CHANGE},? (?:we|i)"
    r"|solution:)|this) "
    rf"{_FILLER}(?P<verb>[\w-]+)",
    re.I,
)
_INSTRUCTION = re.compile(
    r"(?:(?:so|thus|hence|therefore|instead|to \w+ (?:this|that|it))[,:]? |(?:as|since|because|to|when) [^,]{5,120}, "
    r"|[^,]{10,150}, (?:so |(?=let'?s )))?(?:let'?s )?(?:simply |just )?"
    r"(?:do not |don't )?(?P<verb>[\w-]+) ",
    re.I,
)
# It says how, and the sentence before it says what.
_REMEDY = re.compile(
    rf"(?:this (?:{_CHANGE} )?|we can |so,? |let'?s )?(?:fix|solve|avoid|address|prevent|resolve)(?:e?s)? "
    r"(?:this|that|it)(?: \w+)? by \w+ing\b",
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
    r"|the (?:above|former|latter|issue|problem|bug)|th(?:is|at) (?:issue|problem|bug|case|behaviou?r|feature)"
    r"|the same(?!.* as )|like this|accordingly|alternative(?:ly|,| i\b| we\b))\b|\binstead\.?$"
    r"|[:…?]$|^…|https?://|\b(?:fix|clos|resolv)e[sd]:? \S*#\d",
    re.I,
)
_LEANING = re.compile(
    r"(?:\S+ ){0,2}(?:it|them|this|that|these|those|such|both|one)\b"
    r"|(?:\S+ ){0,2}(?:is|are)\b|\s*(?:was|were|has|does|doesn|can|should|in|on|by|of|from)\b",
    re.I,
)
_POINTS_BACK = re.compile(r"(?:this|that|these|it)\b", re.I)
_PROBLEM = re.compile(
    r"\b(?:is|are|was|not|no|can'?t|cannot|doesn'?t|fail\w*|crash\w*|broken|breaks?|bugs?|errors?|wrong|incorrect"
    r"|invalid|miss(?:ing|ed)|needs?|testing|leaks?|issues?|problems?|regression|warnings?|misc\w*|random|various|minor|small|some"
    r"|prevents|causes|leads|results|hangs|should|does|has"
    r"|fix(?:es)?|patches|changes|updates?|tweaks|cleanups?|improvements?)\b|\?",
    re.I,
)
_FEATURE = re.compile(r"\bfeat(?:\([^()]*\))?!? ?:", re.I)
# A title of only these could stand over any change.
_VAGUE = tokens.vocabulary(
    "update apply improve tweak readme md doc code file stuff suggestion author feedback comment following minor chore"
)
_ONLY_A_FILE = re.compile(r"(?:update|change|edit)\w* \S+\.[a-z]{1,4}", re.I)
_OF_ANY_CHANGE = tokens.vocabulary("pr patch patchset series commit")
_WORD = re.compile(r"[^\W_]{2,}")


def statement(kind: str, title: str, description: str) -> str | None:
    """A sentence of the description that says what is proposed, else the title if that says it, else None.

    Most descriptions open with the problem and name side changes too. So a sentence counts only if it has the
    form of a proposal and speaks of what the title does.
    """
    title_words = _words(tags.of_title(title)[1])
    title_says = names_a_change(kind, title)
    for sentence, is_announced in _candidates(kind, description):
        words = _words(quoting.plain(sentence))
        shared = len(words & title_words)
        if title_says:
            needed = 1 if is_announced else max(2, len(title_words) / 3)
            if shared >= max(min(needed, len(title_words)), 1) and len(words) - shared >= _FEWEST_NEW:
                return sentence
        elif shared or is_announced:
            return sentence
    return title if title_says else None


def whole_title(title: str, description: str) -> str:
    """The title with its end, where GitHub has moved the end of a long one to the description."""
    rest = description.lstrip().partition("\n")[0].strip()
    return title[:-1] + rest[1:] if title.endswith("…") and rest.startswith("…") else title


def _candidates(kind: str, description: str) -> Iterator[tuple[str, bool]]:
    """Each sentence in the form of a proposal, and whether it says outright that it is one."""
    found = quoting.read(description)[:_SENTENCES_READ]
    for before, sentence in pairwise(("", *found)):
        plain = quoting.plain(sentence)
        if len(plain) > _LONGEST or len(plain.split()) < _FEWEST_WORDS or quoting.leads_on(plain):
            continue
        if kind in CHANGE_KINDS and _REMEDY.match(plain) and _is_problem(before, sentence, description):
            yield f"{before} {sentence}", True
        if _ASIDE.search(plain) or (quoting.leans(plain) and quoting.completed(sentence, description) == sentence):
            continue
        if _SUGGESTION.search(plain):
            yield sentence, True
        elif kind in PROPOSING_KINDS:
            announced = _ANNOUNCEMENT.match(plain)
            # An item of a list is one of several changes.
            match = announced or (sentence[0].isalpha() and _INSTRUCTION.match(plain))
            verb = match["verb"].lower() if match else ""
            if _REPORTING.fullmatch(verb) or _EFFECT.match(plain):
                continue
            if match and _is_verb(verb) and not _LEANING.match(plain[match.end() :].lstrip()):
                yield sentence, bool(announced and announced["named"])


def _is_problem(before: str, remedy: str, description: str) -> bool:
    """Whether the sentence before a remedy is whole, short, and directly before it."""
    is_adjacent = f"{before} {remedy}" in " ".join(description.split())
    is_whole = (
        before.endswith(".") and before[0].isupper() and quoting.stands_alone(before) and not _POINTS_BACK.match(before)
    )
    return is_adjacent and is_whole and len(before) + len(remedy) < quoting.LONGEST_QUOTE


def names_a_change(kind: str, title: str) -> bool:
    """Whether the title names a change, and not only a problem, a question or a bundle of odds and ends."""
    untagged = tags.of_title(title)[1]
    words = untagged.lower().replace(":", "").split()
    if len(words) < 2 or kind == "thread" or title.endswith("…") or not _words(title) - _VAGUE:
        return False
    if _ONLY_A_FILE.fullmatch(untagged):
        return False
    lead = next((word for word in words if not word.endswith("ly") or word in _FORMS), "")
    if kind not in PROPOSING_KINDS:
        return lead in _VERBS and not _PROBLEM.search(untagged) and not _REPORTING.fullmatch(lead)
    if _is_verb(lead) or _is_verb(lead.removesuffix("ing")) or lead in ("don't", "dont", "do", "always", "never"):
        return words[1] not in ("for", "and", "if") and (lead not in _VAGUE or bool(_words(untagged) - _VAGUE))
    return len(words) > (1 if _FEATURE.search(title) else 2) and not _PROBLEM.search(untagged)


def _is_verb(word: str) -> bool:
    return word in _FORMS or bool(_COINED_VERB.fullmatch(word))


def _words(text: str) -> set[str]:
    """The words that say what a text is about."""
    found = set(_WORD.findall(text.lower())) - terms.COMMON_WORDS - _FORMS - _OF_ANY_CHANGE
    return set(map(terms.singular, found))
