"""The files and hunks of a unified diff, as git, Subversion, Mercurial or plain diff writes it."""

import codecs
import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from msgspec import Struct

HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?([^\n]*+)")
# A removed SQL or Lua comment reads "--- words": only with "+++" after it does it name a file.
_LANDMARK = re.compile(
    r"\n(?=[-@dIrc])(?:diff --git (?P<git>[^\n]++)|Index: (?P<index>[^\n]++)"
    r"|--- (?P<old>[^\n]++)\n\+\+\+ (?P<new>[^\n]++)(?=\n++@@|\n*+\Z)"
    r"|(?:rename|copy) from (?P<source>[^\n]++)\n(?:rename|copy) to (?P<target>[^\n]++)"
    r"|(?P<hunk>@@ -\d[^\n]*+))"
)
_CHANGED = re.compile(r"\n[-+].*+(?:\n[-+].*+)*+")
# As in "\ No newline at end of file".
_NOTE = re.compile(r"\n\\.*+")
_TIMESTAMP = re.compile(r"\t| {1,8}(?:\((?:revision|working copy|nonexistent)|\d{4}-\d\d-\d\d |[A-Z][a-z]{2} [A-Z])")


class Hunk(Struct, frozen=True, kw_only=True):
    """One hunk of a diff.

    `path` is the file's new name, or its old one if it is deleted. `text` starts with the @@ line.
    """

    path: str | None
    old_path: str | None
    old_start: int
    new_start: int
    text: str


def file_name(field: str) -> str | None:
    """The path on a `---` or `+++` line, without git's `a/` or `b/` and without a timestamp."""
    name = _TIMESTAMP.split(field, maxsplit=1)[0].strip() if " " in field or "\t" in field else field
    if len(name) > 1 and name[0] == name[-1] == '"':
        octal = re.sub(rb'\\([0-3][0-7]{2}|["\\])', _unescaped, name[1:-1].encode(errors="replace"))
        name = codecs.decode(octal, errors="replace").replace("\0", "")
    if name == "/dev/null":
        return None
    return (name[2:] if name.startswith(("a/", "b/", "./", "i/", "w/")) else name) or None


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 8)]) if escape[1].isdigit() else escape[1]


def git_file_name(names: str) -> str | None:
    """The new path on a `diff --git` line. Names may hold spaces, and are alike unless renamed."""
    names = names.strip()
    middle = len(names) // 2
    if names[2:middle] == names[middle + 3 :]:
        return file_name(names[middle + 1 :])
    cut = max(names.rfind(" b/"), names.rfind(' "b/'))
    return file_name(names[cut if cut >= 0 else names.rfind(" ") + 1 :])


# A mail's paths and its patch id are asked for one after the other.
@lru_cache(maxsize=1)
def _sections(diff: str) -> list[tuple[str | None, str | None, str]]:
    return list(_read_sections(diff))


def _read_sections(diff: str) -> Iterator[tuple[str | None, str | None, str]]:
    """Each file's header as (path, old path, ""), and each of its hunks as (path, old path, text)."""
    text = "\n" + (diff.replace("\r\n", "\n") if "\r" in diff else diff)
    marks = list(_LANDMARK.finditer(text))
    path = old_path = None
    for index, mark in enumerate(marks, 1):
        following = marks[index] if index < len(marks) else None
        if mark["hunk"]:
            yield path, old_path, text[mark.start() + 1 : following.start() if following else len(text)]
            continue
        # A file's later header lines name it more exactly than its first.
        if following and following["new"] and not mark["new"]:
            continue
        if mark["new"]:
            old_path = file_name(mark["old"])
            path = file_name(mark["new"]) or old_path
        elif mark["target"]:
            path, old_path = file_name(mark["target"]), file_name(mark["source"])
        else:
            path = old_path = git_file_name(mark["git"]) if mark["git"] else file_name(mark["index"])
        yield path, old_path, ""


def hunks(diff: str) -> list[Hunk]:
    found = []
    for path, old_path, text in _sections(diff):
        if header := HUNK_HEADER.match(text):
            body = _counted(header, text)
            found.append(
                Hunk(
                    path=path,
                    old_path=old_path,
                    old_start=int(header[1]),
                    new_start=int(header[3]),
                    text=body,
                )
            )
    return found


def _counted(header: re.Match[str], text: str) -> str:
    """The hunk without what follows it, such as the signature of `git format-patch`."""
    text = text.rstrip("\n")
    old, new = int(header[2] or 1), int(header[4] or 1)
    count = text.count("\n")
    if count - text.count("\n+") == old and count - text.count("\n-") == new:
        return text
    lines = text.split("\n")
    for index, line in enumerate(lines[1:], 1):
        if old <= 0 and new <= 0 and not line.startswith("\\"):
            return "\n".join(lines[:index]).rstrip("\n")
        if not line or line[0] in "-+ \t\xa0":
            old -= not line.startswith("+")
            new -= not line.startswith("-")
    return text


def paths(diff: str) -> list[str]:
    """The changed files, in order, each once; renamed and binary ones too."""
    return list(dict.fromkeys(path for path, _, text in _sections(diff) if path and not text))


def last_line(hunk: str) -> int | None:
    """The number of the hunk's last line: in the old file if it is a removed one, else in the new."""
    text = hunk.strip("\r\n")
    header = HUNK_HEADER.match(text)
    lines = _NOTE.sub("", text[header.end() :]) if header else ""
    if not header or not lines:
        return None
    start, other_side = (header[1], "\n+") if lines.startswith("\n-", lines.rfind("\n")) else (header[3], "\n-")
    return int(start) + lines.count("\n") - lines.count(other_side) - 1


def hunk_up_to(diff: str, line: int, side: Literal["old", "new"]) -> str | None:
    """The start of the hunk that holds this line of one file's diff, so that the line is its last."""
    other_side = "-" if side == "new" else "+"
    for hunk in hunks(diff):
        number = hunk.new_start if side == "new" else hunk.old_start
        header, *lines = hunk.text.split("\n")
        for count, text in enumerate(lines, 1):
            if not text.startswith((other_side, "\\")):
                if number == line:
                    return "\n".join([header, *lines[:count]])
                number += 1
    return None


def patch_id(diff: str) -> str | None:
    """A hash of what a diff changes, whatever its line numbers, context, white space and file order."""
    changes: dict[str, list[str]] = {}
    for path, _, text in _sections(diff):
        if header := HUNK_HEADER.match(text):
            changes.setdefault(path or "", []).extend(_CHANGED.findall(_counted(header, text)))
    if not changes:
        return None
    files = (f"{path}\n".encode(errors="replace") + _squeezed(lines) for path, lines in sorted(changes.items()))
    return hashlib.sha1(b"\n".join(files), usedforsecurity=False).hexdigest()


def _squeezed(lines: list[str]) -> bytes:
    return "".join(lines).replace("\xa0", "").encode(errors="replace").translate(None, b" \t\n\r\f\v")
