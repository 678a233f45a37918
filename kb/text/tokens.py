"""A sentence as a list of normalised words, so that one phrase stands for its many spellings.

Punctuation that ends a clause becomes `STOP`, which also opens and closes every sentence. Capitals
stand for a kind of thing (`CODE`, `URL`, `SHA`, `REF`, `WHO`, `NUM`) or for a form of ACK.
"""

import re
import sys

from kb.text import memo

STOP = ","

_CODE = re.compile(r"`+[^`]{1,300}`+")
# Naming a word is not saying it.
_MENTION = re.compile(r"""["“][^"“”]{1,60}["”]""")
_PIECE = re.compile(
    r"""(?P<URL>https?://\S*[\w/])
    |(?P<emoji>:[a-z_+-][a-z_1]{1,24}:|[👍👎✅✔🚀🚢])
    |(?P<REF>\#\d+)
    |(?P<WHO>[\w.+-]{0,64}+@[\w-]+(?:\.\w+)*)
    |(?P<vote>(?:(?<![\w)+-])|(?<=Review)|(?<=Verified))[+-][012](?![\w-]|\.\d)
        |(?<!\w)[rd][+=](?![+=])|^/[a-z]+(?![\w/]))
    |(?P<word>\w+(?:(?:'|-(?<!Review-)|::|\.(?=[a-z]))\w+)*(?:\(\))?)
    |(?P<stop>[,;:()\[\]!?.—–…]|^-+$)""",
    re.X,
)
_SHA = re.compile(r"(?=[a-f]*\d)[0-9a-f]{6,64}")
_IDENTIFIER = re.compile(r"\w_\w|::|\(\)|\w\.\w|[a-z][A-Z]")
_QUALIFIED_ACK = re.compile(r"(?:re-?)?(?:ut|t|cr|tested|untested|code-?review|post-?merge|lgtm)?-?ack")

_SPELLINGS = {
    "it": "this that these those them they",
    "it is": "it's that's thats they're",
    "there is": "there's",
    "is": "are",
    "was": "were",
    "a": "an",
    "i": "we",
    "i am": "im i'm we're",
    "i have": "ive i've we've",
    "have": "has",
    "do": "does",
    "do not": "dont doesnt don't doesn't",
    "can not": "cannot cant can't",
    "will not": "wont won't",
    "let us": "let's lets",
    "pr": "prs patch patches patchset series mr cl changeset pullreq",
    "please": "pls plz kindly",
    "thanks": "thank thx ty tnx",
    "ok": "okay alright",
    "yes": "yeah yep yup yea ya aye",
    "no": "nope nah",
    "maybe": "perhaps possibly",
    "oops": "whoops woops ooops oups ops doh d'oh ugh argh",
    "ah": "oh ahh ohh aha aah",
    "hmm": "hm hmmm mmm",
    "follow up": "followup followups follow-up follow-ups",
    "never mind": "nevermind nvm nm",
    "as is": "as-is",
    "nit": "nits nitpick nitpicks niggle niggles",
    "looks": "look seems seem",
    "favor": "favour",
    "NACK": "nack nak nacked-by naked-by nacking",
    "concept ack": "conceptack concept-ack",
    "concept NACK": "concept-nack",
    "lgtm": "re-lgtm lgtm'd",
    ", THUMB ,": "👍 :+1: :thumbsup:",
    ", -1 ,": "👎 :-1: :thumbsdown:",
    ", TICK ,": "✅ ✔ :heavy_check_mark: :white_check_mark:",
    ", ship it ,": ":shipit: 🚢",
    # These change the tone of a phrase and not its sense.
    "": "really just actually also quite very totally definitely certainly simply basically probably "
    "pretty honestly personally entirely completely absolutely much super imo imho fwiw",
}
_NORMAL = {
    word: tuple(map(sys.intern, normal.split())) for normal, words in _SPELLINGS.items() for word in words.split()
}
_ENDINGS = {"n't": "not", "'ll": "will", "'d": "would", "'re": "is", "'ve": "have"}


def vocabulary(words: str) -> frozenset[str]:
    """A set of normalised words, written with spaces between them."""
    return frozenset(words.split())


def of(sentence: str) -> list[str]:
    """The sentence's words, with one `STOP` at each end and between clauses."""
    if "`" in sentence:
        sentence = _CODE.sub(" a_b ", sentence)
    if '"' in sentence or "“" in sentence:
        sentence = _MENTION.sub(" a_b ", sentence)
    found, last = [STOP], STOP
    for words in map(_words, sentence.split()):
        for word in words:
            if word != last:
                found.append(last := word)
    if last != STOP:
        found.append(STOP)
    return found


@memo.by_word
def _words(chunk: str) -> tuple[str, ...]:
    if chunk.isalnum():
        return _word(chunk)
    if chunk[-1] in ",.:;?!)" and chunk[:-1].isalnum():
        return (*_words(chunk[:-1]), STOP)
    found: list[str] = []
    for match in _PIECE.finditer(chunk.replace("’", "'")):
        kind, piece = match.lastgroup or "", match[0]
        if kind == "word":
            found += _word(piece.strip("_"))
        elif kind == "emoji":
            found += _NORMAL.get(piece, (STOP,))
        else:
            found.append(STOP if kind == "stop" else sys.intern(piece if kind == "vote" else kind))
    return tuple(found)


def _word(piece: str) -> tuple[str, ...]:
    word = piece.lower()
    if word in _NORMAL:
        return _NORMAL[word]
    if word == "ack":
        return ("ACK",) if piece.isupper() else ("ack",)
    if word.isalpha() and piece[1:].islower() and not word.endswith("ack"):
        return (sys.intern(word),)
    if word.endswith("ack") and piece != "tack" and _QUALIFIED_ACK.fullmatch(word):
        return ("UTACK",)
    if _SHA.fullmatch(word):
        return ("SHA",)
    if word[:1].isdigit():
        return ("NUM",)
    if not word or _IDENTIFIER.search(piece):
        return ("CODE",)
    if "'" in word:
        for ending, full in _ENDINGS.items():
            if stem := word.endswith(ending) and word.removesuffix(ending):
                return (*_NORMAL.get(stem, (stem,)), full)
    return (sys.intern(word),)
