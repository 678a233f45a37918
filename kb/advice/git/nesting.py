"""How deep each line lies in the blocks of a language whose indent has a meaning."""

import re
import tokenize
from contextlib import suppress

_PYTHON = re.compile(r"(?:\.(?:py[iwx]?|pxd|bzl|star|gd|mojo)|(?:^|/)SCons\w++)(?:\.in)?$")
_MAKE = re.compile(r"(?:^|/)(?:(?:GNU)?[Mm]akefile(?:\.[^/]++)?|Kbuild)$|\.(?:mk|mak|make)$")
_INDENTED = re.compile(
    r"\.(?:ya?ml|l?hs|cabal|elm|purs|fs[ix]?|nim|lean|coffee|sass|styl|pug|haml|slim)(?:\.in|\.j2)?$"
)
# YAML may indent a list under its key or not, so the dash counts as indent.
_INDENT = re.compile(r"[ \t]*+(?:- ++)*+")


def matters(path: str) -> bool:
    return any(names.search(path) for names in (_PYTHON, _MAKE, _INDENTED))


def depths(path: str, lines: list[str]) -> list[int]:
    """Return each line's depth, which the width of an indent does not change. It is 0 where indent is only layout."""
    if _PYTHON.search(path):
        return _in_python(lines)
    if _MAKE.search(path):
        return _in_make(lines)
    return _by_indent(lines) if _INDENTED.search(path) else [0] * len(lines)


def _in_python(lines: list[str]) -> list[int]:
    """A continued line lies as deep as its statement. Past an error of syntax, all lie as deep as that."""
    found: list[int] = []
    depth = 0
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens((f"{line}\n" for line in lines).__next__):
            found += [depth] * (token.start[0] - 1 - len(found))
            depth += (token.type == tokenize.INDENT) - (token.type == tokenize.DEDENT)
    return found + [depth] * (len(lines) - len(found))


def _in_make(lines: list[str]) -> list[int]:
    """A tab starts a line of a recipe."""
    found: list[int] = []
    for above, line in zip(["", *lines], lines, strict=False):
        found.append(found[-1] if above.rstrip().endswith("\\") else int(line.startswith("\t")))
    return found


def _by_indent(lines: list[str]) -> list[int]:
    found: list[int] = []
    outer: list[int] = []
    for line in lines:
        if not line.strip() or line.lstrip().startswith(("#", "-- ")):
            found.append(0)
            continue
        width = len(line.expandtabs()) - len(_INDENT.sub("", line.expandtabs(), 1))
        outer = [*(each for each in outer if each < width), width]
        found.append(len(outer) - 1)
    return found
