"""A comment's prose, without code and markup, and the sentences in it."""

import re
from functools import lru_cache
from itertools import groupby, pairwise

from ingest.text import fences

# What lies between these is not shown, or was taken back.
_HIDDEN = (
    ("<!--", "-->"),
    ("-----BEGIN PGP SIGNATURE-----", "-----END PGP SIGNATURE-----"),
    ("<pre>", "</pre>"),
    ("<del>", "</del>"),
    ("<s>", "</s>"),
    ("<strike>", "</strike>"),
    ("~~", "~~"),
)
# One tilde also strikes out, but "~5 ms" and "HEAD~1" do not.
_STRUCK = re.compile(r"~(?<![\w~/]~)[A-Za-z][^~\n]{0,300}(?<=\S)~(?![\w~/])")
_TAG = re.compile(r"</?(?:details|summary|p|br|b|i|em|strong|sub|sup|img)\b[^<>]{0,500}>")
_SIGNED = "-----BEGIN PGP SIGNED MESSAGE-----"
_ABBREVIATIONS = ("e.g", "E.g", "i.e", "I.e", "eg", "ie", "vs", "cf", "resp", "approx", "incl", "w.r.t", "a.k.a")
_NOT_ABBREVIATED = "".join(
    rf"(?<!\b(?:{'|'.join(map(re.escape, alike))})\.)" for _, alike in groupby(sorted(_ABBREVIATIONS, key=len), len)
)
_CLOSING = r"""["'”)*_]{0,3}(?=\s)"""
_END = re.compile(
    # The engine skips ahead quickly only if every branch begins with a plain character.
    # No sentence ends inside inline code, a link's text or a short aside: those branches have a group.
    rf"""`(`[^\n]{{1,300}}?``|[^`\n]{{1,300}}+`|(?:[^`\n]|(?<=[^\n]{{50}})\n(?!\n)){{1,300}}`)
    |\[([^\[\]\n]{{1,200}}+)\](?=\()
    |\(([^()`\n]{{1,100}}+)(?<![.!?:;-])\)
    |\#(?<=^\#)\#{{0,5}}[ ][^\n]*
    |\.(?=["'”)*_\s]){_NOT_ABBREVIATED}(?<!^\d\.)(?<!^[ \d]\d\.)(?<!^[ ][ ]\d\.)
        (?!(?:(?<=etc\.)|(?<=\.\.\.))\)?\s+[a-z(]){_CLOSING}
    |!{_CLOSING}|\?{_CLOSING}|。|！|？
    # A line break ends a sentence unless the line was only wrapped, which very short and very long ones were not.
    |\n(?:(?=[ \t]{{0,8}}+(?:\n|[-*+\#|][ ]|\d{{1,2}}[.)][ ]|[A-Z][A-Za-z-]{{1,20}}-[Bb]y:|(?:Fixes|Closes|Link|Cc):))
        |(?![a-z])(?<!,\n)(?:(?<![^\n]{{50}}\n)|(?=[A-Z])(?<=[^\n]{{100}}\n)))""",
    re.X | re.M,
)


def prose(text: str) -> str:
    """The text less its code blocks, signature blocks, hidden and struck-out parts. Inline code stays."""
    if "```" in text or "~~~" in text:
        text = _without_fences(text)
    if "<" in text or "~" in text or "-----" in text:
        for opening, closing in _HIDDEN:
            if opening in text:
                text = _without_spans(text, opening, closing)
        text = _TAG.sub("", _STRUCK.sub("", text)).replace(_SIGNED, "")
    return text.strip()


# A text is split for its cues, and again to be quoted.
@lru_cache(maxsize=2048)
def split(text: str) -> tuple[str, ...]:
    """The sentences of a text's prose, each on one line. A heading, a list item or a trailer is a sentence."""
    text = prose(text)
    found, start = [], 0
    for end in _ends(text):
        if sentence := text[start:end].strip():
            is_on_one_line = sentence.isprintable() and "  " not in sentence
            found.append(sentence if is_on_one_line else " ".join(sentence.split()))
        start = end
    return tuple(found)


def spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence of the text as it is given starts and ends, without the space around it."""
    found = []
    for start, end in pairwise([0, *_ends(text)]):
        if sentence := text[start:end].lstrip():
            first = end - len(sentence)
            found.append((first, first + len(sentence.rstrip())))
    return found


def _ends(text: str) -> list[int]:
    ends = [match.end() for match in _END.finditer(text) if not match.lastindex]
    ends.append(len(text))
    return ends


def _without_fences(text: str) -> str:
    pieces = fences.split(text)
    # People fence a signed review to keep its bytes; it is still their prose.
    pieces[1::2] = [code.partition(_SIGNED)[2] for code in pieces[1::2]]
    return "\n".join(pieces)


def _without_spans(text: str, opening: str, closing: str) -> str:
    kept = []
    at = 0
    while (start := text.find(opening, at)) >= 0 and (end := text.find(closing, start + len(opening))) >= 0:
        kept.append(text[at:start])
        at = end + len(closing)
    return "".join(kept) + text[at:]
