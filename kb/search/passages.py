"""Cut a message into the pieces that are embedded, each well within a model's window."""

import re
from collections import Counter
from hashlib import blake2b

from kb.text.terms import STOP_WORDS

# In characters: about 130 tokens of prose, the length that sentence models are trained on.
SIZE = 560
# Of a longer message the start and the end are embedded. The keyword index has all of it.
MOST = 8
_LONGEST_TEXT = 256 * SIZE
# A listing or a log says what it is in its first lines. The keyword index has all of it.
_CODE_KEPT = 160
_LONGEST_WORD = 60
_TRAILER = re.compile(r"^(?:[A-Z][A-Za-z-]{1,30}-by|Cc|CC|Link|Change-Id): .*", re.MULTILINE)
_HASH = re.compile(r"\W{0,2}(?=[a-f]*[0-9])[0-9a-f]{7,}\W{0,3}")
_WORD = re.compile(r"[^\W_]+(?:\+\+)?")
_NEGATION = re.compile(r"\b[A-Za-z]+n['’]t\b")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|m|d|ll|re|ve)\b")
_PLAIN_WORD = re.compile(r"(?<!\S)[(\"']?[^\W\d_]+(?:['’][a-z]+)?[.,:;?!)\"']*(?!\S)")
# A passage of this many words, of which under this share are plain ones, is a log, a table or code.
_LISTING_WORDS, _LISTING_SHARE = 20, 0.4
_SHORT = 100
# The stop words that a model does need: those that relate things or ask, and letters, which may be names.
_READ = "as at because but by for from how if in into on or than to what when where whether while why with d m s t"
_UNREAD = STOP_WORDS - frozenset(_READ.split())
_MOST_NUMBERS = 4


def cut(text: str) -> list[str]:
    """All the passages of a message."""
    return _cut(_prose(text[: _LONGEST_TEXT * 4])[:_LONGEST_TEXT])


def split(text: str) -> list[str]:
    """The passages of a message that are worth embedding: its first, and then those that are prose."""
    first, *rest = cut(text) or [""]
    kept = [first, *(passage for passage in rest if not _is_listing(passage))] if first else []
    return kept if len(kept) <= MOST else [*kept[: MOST - 1], kept[-1]]


def condensed(passage: str) -> str:
    """What the model reads of a passage: its words without symbols, most stop words, repeats and runs of numbers.

    Those are over a third of the tokens, and hardly matter to search. A title or a short remark is read as it is.
    """
    if len(passage) < _SHORT or not _is_mostly_ascii(passage):
        return passage
    seen: Counter[str] = Counter()
    words = []
    for word in _WORD.findall(_CLITIC.sub("", _NEGATION.sub("not", passage))):
        key = "0" if word[0].isdigit() else word.lower()
        if key in _UNREAD and not _is_acronym(word):
            continue
        seen[key] += 1
        if seen[key] <= (_MOST_NUMBERS if key == "0" else 2 if word.isalpha() else 1):
            words.append(word)
    return " ".join(words) or passage


def _is_acronym(word: str) -> bool:
    return len(word) > 1 and word.isupper()


def _is_mostly_ascii(passage: str) -> bool:
    """Whether it is in Latin script. Others have their own signs within words, or no spaces between them."""
    return len(passage.encode("ascii", "ignore")) > 0.9 * len(passage)


def _is_listing(passage: str) -> bool:
    words = passage.split()
    least = _LISTING_SHARE * len(words)
    # Most prose has enough words that are letters alone, which are quick to count.
    if len(words) <= _LISTING_WORDS or sum(map(str.isalpha, words)) >= least:
        return False
    return len(_PLAIN_WORD.findall(passage)) < least and _is_mostly_ascii(passage)


def _cut(prose: str) -> list[str]:
    """Pieces of about equal length. Vectors are filed under their text: cut otherwise, all is embedded again."""
    passages = []
    start = 0
    while (left := len(prose) - start) > SIZE:
        end = _break_near(prose, start, left // -(-left // SIZE))
        passages.append(prose[start:end].strip())
        start = end
    passages.append(prose[start:].strip())
    return [passage for passage in passages if passage]


def hash_of(passage: str) -> bytes:
    """What a passage's vector is filed under."""
    return blake2b(passage.encode(errors="replace"), digest_size=8).digest()


def key(passage: str) -> int:
    """`hash_of` as SQLite's integer."""
    return int.from_bytes(hash_of(passage), "little", signed=True)


def _prose(text: str) -> str:
    """The text without URLs, hashes, trailers and the rest of long code blocks. A newline ends a paragraph.

    Its patterns are its own, and frozen for the reason that `_cut` gives.
    """
    if "```" in text:
        pieces = text.split("```")
        pieces[1::2] = [code[:_CODE_KEPT] for code in pieces[1::2]]
        text = " ".join(pieces)
    if "-by: " in text:
        text = _TRAILER.sub("", text)
    paragraphs = (
        " ".join([word for word in paragraph.split() if len(word) < 7 or word.isalpha() or _means(word)])
        for paragraph in text.split("\n\n")
    )
    return "\n".join(filter(None, paragraphs))


def _means(word: str) -> bool:
    if len(word) > _LONGEST_WORD and word.isascii():
        return False
    return "://" not in word and not _HASH.fullmatch(word)


def _break_near(prose: str, start: int, length: int) -> int:
    """The end of the paragraph, else sentence, else word, that is nearest to `length` from `start`."""
    aim, slack = start + length, length // 3
    for marks in (("\n",), (". ", "? ", "! ", "。"), (" ",)):
        found = [prose.rfind(mark, aim - slack, aim) for mark in marks]
        found += [prose.find(mark, aim, aim + slack) for mark in marks]
        if places := [place for place in found if place >= 0]:
            return min(places, key=lambda place: abs(place - aim)) + 1
    return aim
