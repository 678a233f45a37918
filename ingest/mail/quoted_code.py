"""Follow a quoted patch through an interleaved review, to tell where in it each remark stands."""

import re

from msgspec.structs import replace

from ingest.diffs import function_at_end
from ingest.diffs.unified import HUNK_HEADER, file_name, git_file_name
from ingest.mail.quotes import LONGEST_EXCERPT, end_of_words, is_snip, unmark
from ingest.records import Code

_LONGEST_HUNK = 60
_EXCERPT_LINES = 6
_FILE_LINE = re.compile(r"\n[> ]++(?:diff --git ([^\n]++)|(?:\+\+\+ |--- (?=a/)|Index: )([^\n]++))")
_HUNK_LINE = re.compile(r"\n[> ]++@@ -\d")
_ADDED_CODE = re.compile(r" ?(?:\+(?:\t|  |[A-Za-z_#/{}]| \*)|-\t)")
_MAY_BE_CODE = re.compile(r"> ?(?:\+|-\t)")
_END_OF_PATCH = ("--", "-- ")


class QuotedPatch:
    """Follows a patch through a mail's quotes, which it is fed in turn."""

    def __init__(self) -> None:
        self._path: str | None = None
        self._header: re.Match[str] | None = None
        # None outside a hunk.
        self._depth: int | None = None
        self._lines: list[str] = []
        self._old = self._new = 0
        self._padded = True
        self._empty_lines = ""
        # Whether the quote ends in the hunk, not in someone's words about it.
        self.ends_in_code = False

    def snip(self) -> None:
        """Lines were left out: what follows may be anywhere in the file."""
        self._start(None, None)

    def read(self, quote: str) -> None:
        start = 0
        for file in _FILE_LINE.finditer(quote):
            self._path = (git_file_name(file[1]) if file[1] else file_name(file[2])) or self._path
            start = file.end()
            self.snip()
        for hunk in _HUNK_LINE.finditer(quote, start):
            start = hunk.start()
        if not start and self._depth is None and not _MAY_BE_CODE.search(quote):
            self.ends_in_code = False
            return
        # Empty lines at the end of a quote are not what is answered, but the next quote counts on from them.
        end = end_of_words(quote)
        lines = ("" if start else self._empty_lines) + quote[start:end]
        self._empty_lines = quote[end:]
        for line in lines.split("\n")[1:]:
            self._read_line(*unmark(line))

    def _start(self, depth: int | None, header: re.Match[str] | None) -> None:
        self._depth, self._header, self._lines = depth, header, []
        self._old = self._new = 0
        self.ends_in_code = False

    def _read_line(self, depth: int, content: str) -> None:
        if "@@" in content and (header := HUNK_HEADER.match(content.lstrip())):
            self._start(depth, header)
            self._padded = content.startswith(" ")
            self.ends_in_code = True
            return
        if depth != self._depth:
            if not _ADDED_CODE.match(content):
                self._read_words(content)
                return
            self._start(depth, None)
            self._padded = content.startswith(" ")
        line = content[1:] if self._padded and content.startswith(" ") else content
        if line in _END_OF_PATCH or is_snip(line):
            self.snip()
        elif line.startswith(("+", "-")):
            self._add(line)
        elif self._is_context(line):
            self._add(line if line.startswith(" ") else " " + line)
        elif line.strip():
            self.snip()

    def _read_words(self, content: str) -> None:
        if is_snip(content):
            self.snip()
        elif content.strip():
            self.ends_in_code = False

    def _is_context(self, line: str) -> bool:
        """Whether a line without + or - can be context. Mailers eat the space that marks it."""
        if self._header and self._new >= int(self._header[4] or 1):
            return False
        return line.startswith((" ", "\t")) or line.count(" ") < 4 or line.endswith((";", "{", ")", ","))

    def _add(self, line: str) -> None:
        self._lines.append(line)
        self._old += line[0] != "+"
        self._new += line[0] != "-"
        self.ends_in_code = self.ends_in_code or bool(line.strip())

    def excerpt(self) -> str | None:
        """The last lines of the hunk."""
        return "\n".join(self._lines[-_EXCERPT_LINES:])[-LONGEST_EXCERPT:].strip("\n") or None

    def code(self) -> Code | None:
        if self._depth is None:
            return None
        header, lines = self._header, self._lines[-_LONGEST_HUNK:]
        if not header:
            return Code(path=self._path, hunk="\n".join(lines))
        removed = bool(lines) and lines[-1].startswith("-")
        line = int(header[1]) + self._old - 1 if removed else int(header[3]) + max(self._new - 1, 0)
        whole = len(lines) == len(self._lines)
        code = Code(hunk="\n".join([header[0], *lines])) if whole else self._shortened(header, lines)
        return replace(code, path=self._path, line=line, side="old" if removed else "new")

    def _shortened(self, header: re.Match[str], lines: list[str]) -> Code:
        """A long hunk keeps its end, under a header that fits it."""
        old = sum(not text.startswith("+") for text in lines)
        new = sum(not text.startswith("-") for text in lines)
        numbers = f"@@ -{int(header[1]) + self._old - old},{old} +{int(header[3]) + self._new - new},{new} @@"
        # The old header names where the hunk began, which tells little several screens further on.
        recent = self._lines[-4 * _LONGEST_HUNK :]
        whole = [header[0] if len(recent) == len(self._lines) else numbers, *recent]
        function = function_at_end("\n".join(whole), self._path)
        return Code(function=function, hunk="\n".join([numbers, *lines]))
