"""Tells the lines of a Markdown comment apart: prose, quote, code, or hidden from readers.

This follows what writers mean where CommonMark does not: a line straight under a quote is the answer to it.
"""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from ingest.text import fences

# ">= 3" and ">_<" open no quote.
_QUOTE = re.compile(r" {0,3}+>(?![=<]|[_.]<) ?")
_ALERT = re.compile(r"\[!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]|\*\*(?:Note|Warning)\*\*$", re.IGNORECASE)
LIST_ITEM = re.compile(r"[ \t]*+(?:[-*+]|\d{1,9}[.)])[ \t]")
_SPAN_OR_COMMENT = re.compile(r"`[^`]*+`|<!--")
_INDENTS = ("    ", "\t")
_BACKTICKS = "```"


class MarkdownLine(Struct, frozen=True, gc=False):
    zone: Literal["prose", "quote", "code", "hidden"]
    text: str


HIDDEN = MarkdownLine("hidden", "")
_EMPTY = MarkdownLine("prose", "")


def classify(body: str) -> list[MarkdownLine]:
    """Every line of `body`. Quotes lose one `>`; code gains the fence that it lacked."""
    return list(_LineClassifier(body).read())


class _LineClassifier:
    def __init__(self, body: str) -> None:
        self.lines = body.split("\n")
        self.at = 0
        self.in_list = False
        # An HTML comment that is never closed is text. Knowing where the last one ends keeps that linear.
        self.last_close = body.count("\n", 0, body.rfind("-->")) if "-->" in body else -1

    def read(self) -> Iterator[MarkdownLine]:
        while self.at < len(self.lines):
            line = self.lines[self.at]
            if not line:
                self.at += 1
                yield _EMPTY
            elif ("```" in line or "~~~" in line) and (fence := fences.opened_at(self.lines, self.at)):
                yield from self._fenced(fence)
            elif _QUOTE.match(line):
                yield from self._quoted()
            elif self._opens_indented_code(line):
                yield from self._indented()
            else:
                yield self._prose(line)

    def _opens_indented_code(self, line: str) -> bool:
        if self.in_list or not line.startswith(_INDENTS) or line.lstrip().startswith("<"):
            return False
        after_gap = self.at == 0 or not self.lines[self.at - 1].strip()
        return after_gap and bool(line.strip()) and not LIST_ITEM.match(line)

    def _fenced(self, fence: fences.Fence) -> list[MarkdownLine]:
        marker = "`" * len(fence.marker)
        self.at = fence.end
        return [MarkdownLine("code", text) for text in (marker + fence.info, *fence.code, marker)]

    def _quoted(self) -> list[MarkdownLine]:
        run = []
        while self.at < len(self.lines) and (mark := _QUOTE.match(self.lines[self.at])):
            run.append(self.lines[self.at][mark.end() :])
            self.at += 1
        # GitHub's alerts borrow the quote mark for the writer's own words.
        if _ALERT.match(run[0]):
            return [MarkdownLine("prose", text) for text in run[1:]]
        return [MarkdownLine("quote", text) for text in run]

    def _indented(self) -> list[MarkdownLine]:
        start = end = self.at
        while self.at < len(self.lines):
            line = self.lines[self.at]
            if line.strip() and not line.startswith(_INDENTS):
                break
            self.at += 1
            if line.strip():
                end = self.at
        self.at = end
        return [MarkdownLine("code", text) for text in (_BACKTICKS, *self.lines[start:end], _BACKTICKS)]

    def _prose(self, line: str) -> MarkdownLine:
        if line.strip():
            self.in_list = bool(LIST_ITEM.match(line)) or (self.in_list and line[0] in " \t")
        if "<!--" not in line:
            self.at += 1
            return MarkdownLine("prose", line)
        text = self._without_comments()
        return MarkdownLine("prose", text.rstrip()) if text.strip() else HIDDEN

    def _without_comments(self) -> str:
        line, kept = self.lines[self.at], []
        start = position = 0
        while mark := _SPAN_OR_COMMENT.search(line, position):
            position = mark.end()
            if mark[0] != "<!--":
                continue
            close = line.find("-->", mark.start() + 2)
            if close < 0 and self.at >= self.last_close:
                break
            kept.append(line[start : mark.start()])
            while close < 0:
                self.at += 1
                line = self.lines[self.at]
                close = line.find("-->")
            start = position = close + len("-->")
        self.at += 1
        return "".join(kept) + line[start:]
