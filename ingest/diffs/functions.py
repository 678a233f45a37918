"""The definition in which a hunk ends.

A hunk is a fragment, so its brackets do not balance. Indentation does show nesting: going up from the last
line, each line that is indented less than all below it opens something that encloses that line.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ingest.diffs import languages
from ingest.diffs.languages import Language
from ingest.diffs.unified import HUNK_HEADER

_WIDEST = 200
_LONGEST_SIGNATURE = 12
_MEMBER_INDENT = 4
# These belong with an earlier line of the same indent: a brace alone, or the end of a signature or a block.
_CONTINUES = re.compile(r"[{})\]>]|end\b|end(?:function|macro)")
_CLOSES = re.compile(r"\}|end\b")
_MACRO_ARGUMENTS = re.compile(r"[A-Z][A-Z\d]*+(?:_[A-Z\d_]++|(?<=TEST))\((\w++)(?:, ?(\w++))?")
_TEMPLATE_ARGUMENTS = re.compile(r"<.*>(?=::)")


@dataclass(frozen=True)
class _Definition:
    name: str
    is_scope: bool = False


def function_at_end(hunk: str, path: str | None = None) -> str | None:
    """The function around the hunk's last line, after its class if that shows; else the type or macro."""
    heading, lines = _one_side(hunk)
    language = languages.of_path(path) if path else languages.of_code([heading, *lines])
    if language is None:
        return None
    openers = list(_openers(lines, language))
    if heading and (not openers or openers[-1][0] >= 0):
        openers.append((-1, len(lines)))
        lines.append(heading)
    found: list[_Definition] = []
    for _, index in reversed(openers):
        definition = _definition(lines, index, language, found, bool(heading)) if index >= 0 else None
        if not definition:
            continue
        # With a diff driver, git's heading may be the method before this one, not one around it.
        if found and not found[-1].is_scope:
            found.pop()
        found.append(definition)
        if not definition.is_scope and (language.by_shape or lines[index] is not heading):
            break
    return language.joiner.join(definition.name for definition in found) or None


def _one_side(hunk: str) -> tuple[str, list[str]]:
    """Git's heading, and the code as it stands on the side of the last line."""
    lines = hunk.replace("\r", "").rstrip("\n").split("\n")
    start = next((index for index in range(len(lines) - 1, -1, -1) if lines[index].startswith("@@ ")), -1)
    header = HUNK_HEADER.match(lines[start]) if start >= 0 else None
    other_side = ("+" if lines[-1].startswith("-") else "-", "\\")
    code = [line[1:_WIDEST].rstrip() for line in lines[start + 1 :] if not line.startswith(other_side)]
    return header[5][:_WIDEST].strip() if header else "", code


def _openers(lines: list[str], language: Language) -> Iterator[tuple[int, int]]:
    """The indent and index of the last line and of each that encloses it; then (-1, -1) at the margin."""
    limit = None
    for index in range(len(lines) - 1, -1, -1):
        code = lines[index].lstrip()
        if not code:
            continue
        indent = len(lines[index][: -len(code)].expandtabs())
        if limit is not None and indent >= limit:
            continue
        if language.floating.match(code):
            if limit is None and indent > 1:
                limit = indent
            elif limit is None and code.startswith(("/*", "///")):
                break
            continue
        # A closing brace is part of its function only if it is the very line commented on.
        if _CONTINUES.match(code) and (index == len(lines) - 1 or indent or not _CLOSES.match(code)):
            limit = indent + (index == len(lines) - 1 or not _CLOSES.match(code))
            continue
        yield indent, index
        limit = indent
        if not indent:
            break
    else:
        return
    yield -1, -1


def _definition(
    lines: list[str], index: int, language: Language, outer: list[_Definition], has_heading: bool
) -> _Definition | None:
    code = lines[index].lstrip()
    indent = len(lines[index]) - len(code)
    if scope := language.scope.match(code):
        return _Definition(scope[scope.lastindex or 0], is_scope=True)
    function = language.function.match(code)
    if not function:
        return None
    name = function[function.lastindex or 0].strip()
    if owner := function.groupdict().get("owner"):
        return _Definition(f"{owner}.{name}")
    if not language.by_shape:
        return _Definition(name)
    if indent:
        constructs = bool(outer) and name.lstrip("~") == outer[-1].name
        typed = function.start(function.lastindex or 0) > 0
        if not ((constructs or typed) and _is_member(lines[index : len(lines) - has_heading], bool(outer))):
            return None
    elif macro := _MACRO_ARGUMENTS.match(code):
        return _Definition(f"{macro[1]}.{macro[2]}" if name.startswith("TEST") and macro[2] else macro[1])
    return _Definition(_TEMPLATE_ARGUMENTS.sub("", name))


def _is_member(lines: list[str], in_class: bool) -> bool:
    """Whether `Type name(…` starts a method and not a variable: a body follows, or it stands in a class."""
    ending = re.search(r"[{;]", "\n".join(lines[:_LONGEST_SIGNATURE]))
    if ending and ending[0] == "{":
        return True
    return in_class and len(lines[0]) - len(lines[0].lstrip()) <= _MEMBER_INDENT
