"""The lines of a file in a checkout that `why` is asked about."""

import re
from pathlib import Path
from typing import NamedTuple

from ingest import diffs
from kb.advice import threads
from kb.advice.git.checkout import Checkout, split_lines
from kb.errors import NotFound, UsageError

_ABOVE = 300
_SIGNATURE = 12
_MOST_FILES = 200
_MOST_NAMED = 4
# At a definition's own indent, these still belong to it: its brace, the end of its signature, a label, a directive.
_CONTINUES = re.compile(r"[{)\]>#]|\w++:\s*+$|where\b")
_CLOSES = re.compile(r"\}|end\w*+\s*+$")


class Span(NamedTuple):
    """Lines `first` to `last` of `texts`, which is the file as it is on disk. `committed` is the file at HEAD."""

    checkout: Checkout
    path: str
    texts: list[str]
    committed: list[str]
    first: int
    last: int


def read(file: Path, line: int | None, end_line: int | None, function: str | None) -> Span:
    """Return the lines asked about. For a function, `file` may be a folder of the checkout."""
    if function and file.is_dir():
        file = _file_defining(Checkout(file), function)
    if not file.is_file():
        raise NotFound(f"{file} is a folder: name a file in it" if file.is_dir() else f"there is no file {file}")
    file = file.resolve()
    checkout = Checkout(file.parent)
    if not file.is_relative_to(checkout.root):
        raise NotFound(f"{file} is outside the checkout {checkout.root}")
    path = file.relative_to(checkout.root).as_posix()
    committed = checkout.text(path)
    if committed is None:
        raise NotFound(f"{path} has never been committed on this branch, so it has no history")
    text = file.read_bytes().decode(errors="replace")
    if "\0" in committed or "\0" in text:
        raise UsageError(f"{path} is a binary file, and has no lines")
    texts = split_lines(text)
    if function:
        first, last = _definition(texts, path, function) or _no_function(function, path)
    else:
        first, last = line or 0, (line or 0) if end_line is None else end_line
    for number in (first, last):
        if not 1 <= number <= len(texts):
            raise UsageError(f"{path} has no line {number}: it has {len(texts):,}")
    if last < first:
        raise UsageError(f"the range {first}-{last} ends before it starts")
    return Span(checkout, path, texts, split_lines(committed), first, last)


def function_at(texts: list[str], line: int, path: str) -> str | None:
    """Return the function that a line is in."""
    return diffs.function_at_end("\n".join(f" {text}" for text in texts[max(line - _ABOVE, 0) : line]), path)


def _file_defining(checkout: Checkout, function: str) -> Path:
    paths = checkout.files_with(threads.short_name(function))[:_MOST_FILES]
    found = {}
    for path in paths:
        texts = split_lines(checkout.text(path) or "")
        if span := _definition(texts, path, function):
            found[path] = texts[span[1] - 1].strip()
    with_body = [path for path, last in found.items() if last.startswith("}") or not last.endswith(";")] or list(found)
    if not with_body:
        raise NotFound(f"{function!r} is no commit and no function of {checkout.root}")
    if len(with_body) > 1:
        raise UsageError(f"{function} is defined in {', '.join(with_body[:_MOST_NAMED])}: write PATH:{function}")
    return checkout.root / with_body[0]


def _no_function(function: str, path: str) -> tuple[int, int]:
    raise NotFound(f"{path} defines no function {function!r}: give its lines, as in {path}:10-20")


def _definition(texts: list[str], path: str, function: str) -> tuple[int, int] | None:
    """Return the first and last line of a function, type or macro: the longest, if it is also declared."""
    name = threads.short_name(function)
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    found: list[tuple[int, int]] = []
    for number, text in enumerate(texts, 1):
        if (not found or number > found[-1][1]) and word.search(text):
            last = _last_line(texts, number)
            # A method shows as one only together with the start of its body.
            ends = range(number, min(last, number + _SIGNATURE) + 1)
            around = (function_at(texts, end, path) or "" for end in ends)
            if any(threads.short_name(each) == name and each.endswith(function) for each in around):
                found.append((number, last))
            elif re.match(rf"\s*+#\s*+define {word.pattern}", text):
                found.append((number, number))
    return max(found, key=lambda span: span[1] - span[0], default=None)


def _last_line(texts: list[str], first: int) -> int:
    """Return the last line of the block that a line opens, by indentation."""
    margin, last = _indent(texts[first - 1]), first
    if texts[first - 1].rstrip().endswith((";", "}")):
        return first
    is_directive = texts[first - 1].lstrip().startswith("#")
    for number, text in enumerate(texts[first:], first + 1):
        code = text.strip()
        if is_directive:
            if not texts[number - 2].rstrip().endswith("\\"):
                break
            last = number
        elif code and (_indent(text) > margin or _CONTINUES.match(code)):
            last = last if code.startswith("#") else number
            if code.endswith(";") and not any("{" in each for each in texts[first - 1 : number]):
                break
        elif code:
            return number if _CLOSES.match(code) and _indent(text) == margin else last
    return last


def _indent(text: str) -> int:
    return len(text.expandtabs()) - len(text.expandtabs().lstrip())
