"""The definition in which a hunk ends.

A hunk is a fragment, so its brackets do not balance. Indentation does show nesting: going up from the last
line, each line that is indented less than all below it opens something that encloses that line.
"""

import re

from msgspec import Struct

from ingest.diffs import languages
from ingest.diffs.languages import Language
from ingest.diffs.unified import HUNK_HEADER

_WIDEST = 200
_LONGEST_SIGNATURE = 12
_MEMBER_INDENT = 4
# A line's start without its mark, unless the line is of the other side.
_OLD_SIDE, _NEW_SIDE = (
    re.compile(rf"\n(?![{other}\\])[-+ ]?+((?<=\n).{{0,{_WIDEST}}}|.{{0,{_WIDEST - 1}}})") for other in "+-"
)
# These belong with an earlier line of the same indent: a brace alone, or the end of a signature or a block.
_CONTINUES = re.compile(r"[{})\]>]|end(?:function|macro)?\b")
# A closed block holds nothing below it. Its last line is part of it only if that is the line commented on.
_CLOSES = re.compile(r"\}(?! ?(?:else|catch|finally|\)? ?\{))|end(?:function|macro)?\b")
_MACRO_ARGUMENTS = re.compile(r"[A-Z][A-Z\d]*+(?:_[A-Z\d_]++|(?<=TEST))\((\w++)(?:, ?(\w++))?")
_TEMPLATE_ARGUMENTS = re.compile(r"<.*>(?=::)")


class _Definition(Struct, frozen=True):
    name: str
    is_scope: bool = False


def function_at_end(hunk: str, path: str | None = None) -> str | None:
    """The function around the hunk's last line, after its class if that shows; else the type or macro."""
    heading, lines = _one_side(hunk)
    language = languages.of_path(path) if path else languages.of_code([heading, *lines])
    if language is None:
        return None
    openers, reaches_margin = _openers(lines, language)
    found: list[_Definition] = []
    outermost = None if reaches_margin else _definition([heading], language, None)
    for index in reversed(openers):
        outer = found[-1] if found else outermost
        # What looks like a definition inside a function of C is a variable or a loop macro.
        if outer and not outer.is_scope and (found or language.by_shape):
            break
        if definition := _definition(lines[index : index + _LONGEST_SIGNATURE], language, outer):
            found.append(definition)
    # With a diff driver, git's heading may be the method before this one, not a function around it.
    if outermost and (outermost.is_scope or not found):
        found.insert(0, outermost)
    return language.joiner.join(definition.name for definition in found) or None


def _one_side(hunk: str) -> tuple[str, list[str]]:
    """Git's heading, and the code as it stands on the side of the last line."""
    text = "\n" + hunk.replace("\r", "").rstrip("\n")
    start = text.rfind("\n@@ ")
    header = HUNK_HEADER.match(text, start + 1) if start >= 0 else None
    is_removed = text.startswith("-", text.rfind("\n") + 1)
    code = (_OLD_SIDE if is_removed else _NEW_SIDE).findall(text, start + 1)
    return header[5][:_WIDEST].strip() if header else "", code


def _openers(lines: list[str], language: Language) -> tuple[list[int], bool]:
    """The last line and each that encloses it, going up; and whether the outermost is at the margin."""
    openers: list[int] = []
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
                limit = indent - code.startswith("*")
            elif limit is None and code.startswith(("/*", "///")):
                return openers, True
        elif _CLOSES.match(code) and index < len(lines) - 1:
            limit = indent
        elif _CONTINUES.match(code):
            limit = indent + 1
        else:
            openers.append(index)
            limit = indent
        if limit == 0:
            return openers, True
    return openers, False


def _definition(lines: list[str], language: Language, outer: _Definition | None) -> _Definition | None:
    """What the first of these lines defines."""
    code = lines[0].strip()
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
    if lines[0][0].isspace():
        constructs = outer is not None and name.lstrip("~") == outer.name
        typed = function.start(function.lastindex or 0) > 0
        if not ((constructs or typed) and _is_member(lines, outer is not None)):
            return None
    elif macro := _MACRO_ARGUMENTS.match(code):
        return _Definition(f"{macro[1]}.{macro[2]}" if name.startswith("TEST") and macro[2] else macro[1])
    return _Definition(_TEMPLATE_ARGUMENTS.sub("", name))


def _is_member(lines: list[str], in_class: bool) -> bool:
    """Whether `Type name(…` starts a method and not a variable: a body follows, or it stands in a class."""
    ending = re.search(r"[{;]", "\n".join(lines))
    if ending and ending[0] == "{":
        return True
    return in_class and len(lines[0]) - len(lines[0].lstrip()) <= _MEMBER_INDENT
