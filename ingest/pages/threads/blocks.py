"""A thread's page as a sequence of paragraphs, quoted headers, signatures and footers."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from ingest.mail import footers, quoted_headers, quotes, signatures
from ingest.mail.quoted_headers import QuotedHeader
from ingest.pages.threads import signoffs, wrapping
from ingest.pages.threads.wrapping import PageLine
from ingest.text import attributions, header_blocks

_LONGEST_ATTRIBUTION = 3
_LONGEST_HEADER = 10
_LONGEST_SIGNATURE = 10
_WRAPPED = 55
_SEPARATOR = 40
_UNDERLINE = re.compile(r"[-=~^]{3,30}")
_ITEM = re.compile(r"\s|[-*+•] |\d{1,2}[.)] |\[\d")


@dataclass
class Block:
    kind: Literal["prose", "head", "signature", "footer"]
    depth: int
    # Where it starts on the page, and whether a line with no quote marks at all comes before it.
    number: int
    after_gap: bool = False
    lines: list[str] = field(default_factory=list)
    head: QuotedHeader | None = None
    signer: str | None = None

    @property
    def text(self) -> str:
        """The block's text, with wrapped prose on one line. Lists and code keep their lines."""
        pieces = self.lines[:1]
        for above, line in zip(self.lines, self.lines[1:], strict=False):
            wrapped = len(above) + len(line.split()[0]) >= _WRAPPED and not _ITEM.match(line)
            pieces += [" " if wrapped and not above.endswith((";", "{", "}")) else "\n", line]
        return "".join(pieces)


def read(raw: list[str]) -> list[Block]:
    lines = wrapping.unwrap(raw)
    # A bare name is only known for a signature once the quoted headers have named everyone.
    named = [block.head for block in _BlockReader(lines, set()).blocks() if block.head]
    people = [person for head in named for person in (head.writer, *head.to, *head.cc) if person]
    known = {word for person in people for word in (person.name or "").lower().split()}
    return _BlockReader(lines, known).blocks()


def _ends_signature(line: str) -> bool:
    starts_header = header_blocks.is_banner(line) or header_blocks.field(line) is not None
    return starts_header or signatures.is_ruler(line) or footers.NEXT_PART in line


class _BlockReader:
    def __init__(self, lines: list[PageLine], known: set[str]) -> None:
        self._known = known
        self._lines: list[PageLine] = []
        self._texts: list[str] = []
        # Whether each line starts a paragraph, and whether an unquoted empty line is the reason.
        self._apart: list[bool] = []
        self._gaps: list[bool] = []
        apart = gap = True
        for line in lines:
            if line.blank or quotes.is_snip(line.text):
                apart, gap = True, gap or line.depth == 0
                continue
            self._apart.append(apart or line.depth != self._lines[-1].depth)
            self._gaps.append(gap)
            self._lines.append(line)
            self._texts.append(line.text)
            apart = gap = False
        self._blocks: list[Block] = []

    def blocks(self) -> list[Block]:
        at = 0
        while at < len(self._lines):
            steps = (self._header, self._attribution, self._footer, self._signature, self._prose)
            at += next(count for step in steps if (count := step(at)))
        return self._blocks

    def _new(self, kind: Literal["prose", "head", "signature", "footer"], at: int) -> Block:
        block = Block(kind, self._lines[at].depth, self._lines[at].number, self._gaps[at])
        self._blocks.append(block)
        return block

    def _paragraph(self, at: int, most: int) -> list[str]:
        """This line and those that follow it directly."""
        last = min(at + most, len(self._lines))
        return self._texts[at : next((end for end in range(at + 1, last) if self._apart[end]), last)]

    def _header(self, at: int) -> int:
        text = self._texts[at]
        start = at + 1 if signatures.is_ruler(text) or header_blocks.is_banner(text) else at
        fields: dict[header_blocks.Field, str] = {}
        end = start
        for line in self._texts[start : start + _LONGEST_HEADER]:
            found = header_blocks.field(line)
            if not found or (found[0] in fields and found[0] != "Other"):
                break
            fields[found[0]] = found[1]
            end += 1
        if "From" not in fields or len(fields) < 2:
            return 0
        self._new("head", at).head = quoted_headers.of_block(fields)
        # A long subject is wrapped, and an empty line follows its end.
        rest = self._paragraph(end - 1, 4)
        return end - at + (len(rest) - 1 if len(rest) <= 3 and len(rest[0]) >= _WRAPPED else 0)

    def _attribution(self, at: int) -> int:
        lines = self._paragraph(at, _LONGEST_ATTRIBUTION)
        for count in range(1, len(lines) + 1):
            if not lines[count - 1].endswith((":", "wrote", ")")):
                continue
            if attributions.without_attribution(lines[:count]):
                continue
            head = quoted_headers.of_attribution(" ".join(lines[:count]))
            below = self._lines[at + count : at + count + 1]
            if head.minute or head.day or (below and below[0].depth > self._lines[at].depth):
                self._new("head", at).head = head
                return count
        return 0

    def _footer(self, at: int) -> int:
        lines = self._paragraph(at, _LONGEST_SIGNATURE)
        ruled = signatures.is_ruler(lines[0])
        if ruled and len(lines) == 1 and self._apart[at] and len(lines[0]) >= _SEPARATOR:
            count = 1
        elif ruled and len(lines) > 1 and footers.starts_footer(lines[1]):
            count = 2
        elif footers.NEXT_PART in lines[0]:
            count = 1
        else:
            return 0
        while count < len(lines) and footers.continues_footer(lines[count]):
            count += 1
        self._new("footer", at)
        return count

    def _signature(self, at: int) -> int:
        above = self._blocks[-1] if self._blocks and self._blocks[-1].depth == self._lines[at].depth else None
        own = above.lines if above and above.kind == "prose" else []
        if self._texts[at].strip() == "--":
            return self._delimited(at, own)
        if self._apart[at] and (count := self._boilerplate(at, above)):
            self._new("signature", at)
            return count
        name = self._signer(at, own[-1] if own else "")
        rest = self._card(at)[1:] if name else []
        if not name or any(len(line) >= _WRAPPED and not signoffs.is_card([line]) for line in rest):
            return 0
        if rest and not (own and signoffs.is_farewell(own[-1])) and not signoffs.is_card(rest):
            return 0
        self._drop_farewell(own)
        self._new("signature", at).signer = name
        return 1 + len(rest)

    def _delimited(self, at: int, own: list[str]) -> int:
        start = at + 1
        delimited = start < len(self._lines) and self._lines[start].depth == self._lines[at].depth
        # A signature that stands apart from its delimiter could as well be the next mail.
        card = self._card(start) if delimited else []
        if card and self._apart[start] and len(card[0]) >= _WRAPPED and not signoffs.is_card(card):
            card = []
        self._drop_farewell(own)
        self._new("signature", at).signer = self._signer(start, "Regards,") if card else None
        return 1 + len(card)

    def _drop_farewell(self, own: list[str]) -> None:
        """A "Thanks!" that is all that the mail says is kept."""
        if not own or not signoffs.is_farewell(own[-1]):
            return
        before = self._blocks[-2] if len(self._blocks) > 1 else None
        if len(own) > 1 or own[-1].endswith(",") or (before and before.kind == "prose"):
            own.pop()
        if not own:
            self._blocks.pop()

    def _boilerplate(self, at: int, above: Block | None) -> int:
        """A disclaimer, "Sent from my phone", or the rest of a signature."""
        card = self._card(at)
        signed = above is not None and above.kind == "signature"
        if card and signed and (card[0].startswith((" -", "     ")) or signoffs.is_card(card)):
            return len(card)
        return 0 if signatures.strip(card) else len(card)

    def _card(self, at: int) -> list[str]:
        """The lines from here that could belong to a signature."""
        lines = self._paragraph(at, _LONGEST_SIGNATURE)
        lines = list(takewhile(lambda line: not _ends_signature(line), lines))
        return attributions.without_attribution(lines) if lines and lines[-1].endswith(":") else lines

    def _signer(self, at: int, above: str) -> str | None:
        after = at + 1
        last = after == len(self._lines) or self._lines[after].depth != self._lines[at].depth
        if not last and _UNDERLINE.fullmatch(self._texts[after]) and not self._apart[after]:
            return None
        last = last or not self._card(after) or self._texts[after].strip() == "--"
        return signoffs.signer(self._texts[at], above, self._known, apart=self._apart[at], last=last)

    def _prose(self, at: int) -> int:
        if self._apart[at] or not self._blocks or self._blocks[-1].kind != "prose":
            self._new("prose", at)
        self._blocks[-1].lines.append(self._texts[at])
        return 1
