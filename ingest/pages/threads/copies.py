"""One mail of the page, taken apart into its own words and a copy of each older mail that it quotes."""

import re
from dataclasses import dataclass, field

from ingest.mail import quotes
from ingest.mail.quoted_headers import QuotedHeader
from ingest.pages.threads.blocks import Block

_DIFF = re.compile(r"diff --git |Index: |--- \S|@@ -\d")


@dataclass(frozen=True, eq=False)
class Paragraph:
    text: str
    # The quote that stands right above it.
    quote: str | None = None


@dataclass(eq=False)
class MailCopy:
    """One appearance of a mail, whole or in part."""

    depth: int = 0
    head: QuotedHeader | None = None
    signer: str | None = None
    paragraphs: list[Paragraph] = field(default_factory=list)
    # The copy that quotes this one, and the first that this one quotes.
    quoter: "MailCopy | None" = None
    answers: "MailCopy | None" = None


def quoted_depth(blocks: list[Block], at: int) -> int:
    """The depth of the mail that a head introduces. Outlook and Apple Mail put it at the head's own."""
    block = blocks[at]
    if at + 1 == len(blocks) or blocks[at + 1].depth <= block.depth:
        return block.depth
    starts_with_quote = block.head is not None and block.head.is_block and blocks[at + 1].kind == "head"
    return block.depth if starts_with_quote else block.depth + 1


def read(blocks: list[Block]) -> list[MailCopy]:
    """The mail itself, then the copies in it."""
    copies = [MailCopy()]
    # Whose words a line of each depth is, here.
    speakers: list[MailCopy | None] = [copies[0]]

    def start(depth: int, head: QuotedHeader | None, quoter: MailCopy | None) -> MailCopy:
        copy = MailCopy(depth, head, quoter=quoter)
        if quoter and not quoter.answers:
            quoter.answers = copy
        copies.append(copy)
        speakers.extend([None] * (depth + 1 - len(speakers)))
        speakers[depth] = copy
        return copy

    def speaker(depth: int) -> MailCopy | None:
        return speakers[depth] if 0 <= depth < len(speakers) else None

    for at, block in enumerate(blocks):
        depth = block.depth
        if block.head:
            level = quoted_depth(blocks, at)
            quoter = speaker(depth) or speaker(depth - 1)
            del speakers[level:]
            start(level, block.head, quoter)
        elif block.kind != "footer":
            copy = speaker(depth) or start(depth, None, speaker(depth - 1))
            copy.signer = copy.signer or block.signer
            if block.kind == "prose" and not _DIFF.match(block.lines[0]):
                copy.paragraphs.append(Paragraph(block.text, _quote_above(blocks, at)))
    return copies


def _quote_above(blocks: list[Block], at: int) -> str | None:
    """The last paragraph of the quote above, past its signature."""
    for block in reversed(blocks[max(at - 4, 0) : at]):
        if block.depth <= blocks[at].depth:
            break
        if block.kind == "prose":
            return quotes.ending("\n> " + block.text.replace("\n", "\n> "))
    return None
