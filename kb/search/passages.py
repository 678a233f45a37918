"""Cut a message into the pieces that are embedded, each well within a model's window."""

import re
from hashlib import blake2b

# In characters: about 130 tokens of prose, the length that sentence models are trained on.
SIZE = 560
MOST = 256
# A listing or a log says what it is in its first lines. The keyword index has all of it.
_CODE_KEPT = 160
_LONGEST_WORD = 60
_TRAILER = re.compile(r"^(?:[A-Z][A-Za-z-]{1,30}-by|Cc|CC|Link|Change-Id): .*", re.MULTILINE)
_HASH = re.compile(r"\W{0,2}(?=[a-f]*[0-9])[0-9a-f]{7,}\W{0,3}")


def split(text: str) -> list[str]:
    """The passages of a message's own words, of about equal length."""
    prose = _prose(text[: SIZE * MOST * 4])[: SIZE * MOST]
    passages = []
    start = 0
    while (left := len(prose) - start) > SIZE:
        end = _break_near(prose, start, left // -(-left // SIZE))
        passages.append(prose[start:end].strip())
        start = end
    passages.append(prose[start:].strip())
    return [passage for passage in passages if passage]


def digest(passage: str) -> bytes:
    """What a passage's vector is filed under."""
    return blake2b(passage.encode(errors="replace"), digest_size=8).digest()


def key(passage: str) -> int:
    """`digest` as SQLite's integer."""
    return int.from_bytes(digest(passage), "little", signed=True)


def _prose(text: str) -> str:
    """Without what costs many tokens and means nothing to a model. A newline ends a paragraph."""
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
