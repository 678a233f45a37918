"""Lines of code in a form that can be compared across reformatting and renaming, in any language."""

import re
import string
from functools import lru_cache
from typing import NamedTuple

from kb.text.terms import STOP_WORDS

_WIDEST = 300
_TOKEN = re.compile(r"\w+|[^\w\s]")
_CODE_SPAN = re.compile(r"`([^`\n]{1,200})`")
_NAME_IN_PROSE = re.compile(r"\b(?:\w*?[a-z0-9][A-Z_]\w*+|[A-Z0-9]++_\w++|\w++(?=\())")
_IMPORT = re.compile(r"# (?:include |\w++ \w+_H$)|(?:import|use|using) |from (?:\w++ )?(?:\. (?:\w++ )?)*+import ")
_LICENCE = re.compile(r"[#/*;-][^\n]*?\b(?:copyright|licen[cs]e[sd]?|spdx)\b|#!", re.IGNORECASE)
# Strings are matched too, so that a mark inside one starts no comment.
_STRING_OR_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')|/\*.*?(?:\*/|$)|(?<=[\s;])(?://|# ).*""")
COMMENT = ("/*", "//", "* ", "# ")
DOCUMENTS = (".md", ".rst", ".txt", ".adoc")
_KEYWORD_TEXT = """
    and as assert auto bool break case catch char class const constexpr continue def define do double elif else end
    endif enum except false False float fn for from func function goto if ifdef ifndef import in include inline int is
    let local long mut namespace new nil None not null NULL nullptr or private pub public raise return self sizeof
    static std struct switch template then this throw true True try unsigned using var void while with
"""
_KEYWORDS = frozenset(_KEYWORD_TEXT.split())
# Comments and documents are compared as code is, but for the words that any two sentences share.
_IGNORED = frozenset(["", *string.ascii_lowercase, *STOP_WORDS])
_TO_SPACES = str.maketrans(dict.fromkeys(string.punctuation, " "))
_TO_PUNCTUATION = str.maketrans(dict.fromkeys(string.ascii_letters + string.digits + string.whitespace + "_"))


class CodeLine(NamedTuple):
    """A line of code in comparable form.

    `names` are normalized, so that `max_size` and `maxSize` are one. `shape` has each variable as its number. `syntax`
    counts the tokens that are no names.
    """

    words: str
    shape: str
    names: frozenset[str]
    syntax: int


class Sketch(NamedTuple):
    """A line's words and its punctuation. It takes a tenth of the time of a `CodeLine`, and rules out most lines."""

    names: frozenset[str]
    punctuation: str


@lru_cache(maxsize=1 << 16)
def parse(code: str) -> CodeLine:
    tokens = [] if _LICENCE.match(code, 0, _WIDEST) else _TOKEN.findall(_without_comment(code))
    variables: dict[str, str] = {}
    shape, names, syntax = tokens.copy(), set(), 0
    for index, name in enumerate(map(_name, tokens)):
        if name is None:
            syntax += 1
            continue
        names.add(name)
        if tokens[index + 1 : index + 2] != ["("] and not code.startswith(COMMENT):
            shape[index] = variables.setdefault(tokens[index], f"${len(variables)}")
    return CodeLine(" ".join(tokens), " ".join(shape), frozenset(names - _IGNORED), syntax)


def _without_comment(code: str) -> str:
    """Return a line less the comments beside its code. A line that is only a comment stays whole."""
    code = code[:_WIDEST].strip()
    if code.startswith(COMMENT) or not ("/" in code or "#" in code):
        return code
    return _STRING_OR_COMMENT.sub(lambda match: match[1] or "", code)


@lru_cache(maxsize=1 << 16)
def _name(token: str) -> str | None:
    return None if token in _KEYWORDS or not (token[0].isalpha() or token[0] == "_") else normalize(token)


def normalize(name: str) -> str:
    return name.replace("_", "").lower()


def sketch(code: str) -> Sketch:
    code = _without_comment(code)
    words = normalize(code).translate(_TO_SPACES).split()
    return Sketch(frozenset(words) - _IGNORED - _KEYWORDS, code.translate(_TO_PUNCTUATION))


def last_sketch(hunk: str) -> Sketch:
    """Return the sketch of the last line that has a name."""
    sketches = (sketch(text[1:_WIDEST]) for text in reversed(hunk.split("\n")))
    return next((each for each in sketches if each.names), sketch(""))


def of_hunk(hunk: str) -> list[tuple[str, CodeLine]]:
    """Return the lines that name something, each with its sign: `+`, `-`, or a space."""
    parsed = map(_signed, hunk.split("\n"))
    return [(sign, line) for sign, line in parsed if _counts(line)]


def ending(hunk: str, count: int) -> list[CodeLine]:
    """Return the last lines that name something, going up, on the side of the very last.

    Files begin alike whatever they are about, so an import stands alone.
    """
    texts = hunk.rstrip("\n").split("\n")
    other_side = "+" if texts[-1].startswith("-") else "-"
    found: list[CodeLine] = []
    for text in reversed(texts):
        sign, line = _signed(text)
        if sign != other_side and _counts(line):
            if is_import(line):
                return found or [line]
            found.append(line)
            if len(found) == count:
                break
    return found


def is_import(line: CodeLine) -> bool:
    return _IMPORT.match(line.words) is not None


def _counts(line: CodeLine) -> bool:
    return bool(line.names) or "$" in line.shape


def _signed(text: str) -> tuple[str, CodeLine]:
    if text.startswith(("@@ ", "\\")):
        return " ", parse("")
    return (text[0], parse(text[1:].strip())) if text.startswith(("+", "-")) else (" ", parse(text.strip()))


def changes(signed: list[tuple[str, CodeLine]]) -> dict[str, list[CodeLine]]:
    """Return the added and the removed lines, by sign, without the imports that come with any change."""
    return {sign: [line for each, line in signed if each == sign and not is_import(line)] for sign in "+-"}


def identifiers(code: str) -> list[str]:
    """Return, as they are spelt and each once, the names in some code that look like no word."""
    return list(dict.fromkeys(name for name in _NAME_IN_PROSE.findall(code) if name not in _KEYWORDS))


def named_in(prose: str) -> frozenset[str]:
    """Return the identifiers that a comment speaks of: those in backticks, and those that look like no word."""
    spans = (parse(span).names for span in _CODE_SPAN.findall(prose))
    return frozenset(map(normalize, _NAME_IN_PROSE.findall(prose))).union(*spans)
