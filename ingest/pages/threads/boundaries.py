"""Where one mail ends and the next begins, on a page that does not say."""

import re
from dataclasses import dataclass

from ingest.mail import signatures, unmarked
from ingest.mail.quoted_headers import QuotedHeader
from ingest.pages.repeats import RUN, TextIndex, words
from ingest.pages.threads.blocks import Block
from ingest.pages.threads.copies import quoted_depth
from ingest.pages.threads.writers import differ

_GREETING = re.compile(r"(?:Hi|Hello|Hey|Dear)\b[^.?!,\n]{0,30}+(?:[,!:]|$)", re.MULTILINE)
_AFTERTHOUGHT = re.compile(r"\W?(?i:p\.? ?p?\.? ?s\b|n\.?b\b)|\[\d{1,2}\]|\(\d\) ")


@dataclass
class _MailSoFar:
    """What has been read of the current mail or, below an Outlook header, of the one that it quotes."""

    start: int
    # Who wrote it, if a header or a later quote says so.
    head: QuotedHeader | None = None
    is_quoted: bool = False
    # Its first and last paragraphs, and the first one after its last quote.
    first: int | None = None
    last: int | None = None
    resumed: int | None = None
    has_quote: bool = False
    has_attribution: bool = False
    top_posted: bool = False
    points_below: bool = False
    signed: bool = False
    closed: bool = False


@dataclass(frozen=True)
class _QuotedRun:
    """A stretch of quoted blocks, with the line that introduces it."""

    places: range
    attributed: bool
    # Quoted without marks, so that nothing shows where it ends.
    unmarked: bool
    # Unquoted prose follows it.
    answered: bool
    # It runs to a signature, a footer or an older quote, as when it is left under a reply.
    whole: bool


def split(blocks: list[Block]) -> list[list[Block]]:
    starts = _Splitter(blocks).starts()
    return [blocks[start:end] for start, end in zip(starts, [*starts[1:], len(blocks)], strict=True)]


class _Splitter:
    def __init__(self, blocks: list[Block]) -> None:
        self._blocks = blocks
        # For a paragraph that repeats an earlier one, that one's place.
        self._origins: dict[int, int] = {}
        # For a paragraph that is later quoted right under an attribution, that attribution.
        self._openers: dict[int, QuotedHeader] = {}
        # For a paragraph that is quoted later, whether some quote of it is Outlook's, which leaves nothing out.
        self._in_full: dict[int, bool] = {}
        self._last_paragraphs: set[int] = set()
        self._starts = [0]
        self._mail = _MailSoFar(0)
        seen: TextIndex[int] = TextIndex()
        for at, block in enumerate(blocks):
            if block.kind == "prose" and len(words(text := block.text)) >= RUN:
                self._trace(at, seen.owner(text))
                seen.add(text, at)

    def _trace(self, at: int, origin: int | None) -> None:
        if origin is None:
            return
        self._origins[at] = origin
        self._in_full[origin] = self._in_full.get(origin, False) or self._blocks[at].depth == 0
        head = self._blocks[at - 1].head
        if head and quoted_depth(self._blocks, at - 1) == self._blocks[at].depth:
            self._openers.setdefault(origin, head)

    def starts(self) -> list[int]:
        quote = None
        for at, block in enumerate(self._blocks):
            if self._mail.closed and block.kind in ("prose", "head") and not self._goes_on_quoting(block):
                self._begin(at, at)
            if self._opens_quote(at):
                quote = self._quote(at)
                self._begin(self._start_before_quote(quote), at)
                self._read_quote(quote)
            elif block.depth == 0:
                if block.kind == "prose" and self._starts_mail(at, quote):
                    self._begin(at, at)
                self._read_own(at)
        return self._starts

    def _goes_on_quoting(self, block: Block) -> bool:
        return block.depth == 0 and block.head is not None and block.head.is_block

    def _begin(self, start: int | None, at: int) -> None:
        """A new mail starts at `start`, which is no later than `at`."""
        if start is None or start <= self._starts[-1]:
            return
        if self._mail.last is not None and not self._mail.is_quoted and self._mail.last < start:
            self._last_paragraphs.add(self._mail.last)
        self._starts.append(start)
        self._mail = _MailSoFar(start)
        for place in range(start, at):
            self._read_own(place)

    def _read_own(self, at: int) -> None:
        block, mail = self._blocks[at], self._mail
        if block.depth:
            return
        mail.signed |= block.kind == "signature"
        mail.closed |= block.kind == "footer"
        if block.kind != "prose":
            return
        mail.resumed = at if mail.resumed is None else mail.resumed
        if not signatures.is_greeting(block.text):
            mail.first, mail.last = at if mail.first is None else mail.first, at
            mail.points_below |= unmarked.points_below(block.text)
            mail.head = mail.head or self._openers.get(at)

    def _read_quote(self, quote: _QuotedRun) -> None:
        mail = self._mail
        if quote.unmarked:
            if mail.last is not None and not mail.is_quoted:
                self._last_paragraphs.add(mail.last)
            self._mail = _MailSoFar(quote.places.start, self._blocks[quote.places.start].head, is_quoted=True)
            return
        mail.top_posted = mail.first is not None and not mail.has_quote and not mail.points_below
        mail.top_posted &= quote.attributed
        mail.has_quote, mail.resumed = True, None
        mail.has_attribution |= quote.attributed

    def _opens_quote(self, at: int) -> bool:
        block = self._blocks[at]
        if block.depth == 0:
            return block.kind == "head"
        above = self._blocks[at - 1] if at else None
        if above and above.depth == 0 and above.head:
            return quoted_depth(self._blocks, at - 1) == 0
        return not above or above.depth == 0 or (block.kind == "head" and block.after_gap and block.depth == 1)

    def _quote(self, at: int) -> _QuotedRun:
        blocks = self._blocks
        is_unmarked = blocks[at].depth == 0 and quoted_depth(blocks, at) == 0
        end = at + 1
        while end < len(blocks) and (
            (blocks[end].kind == "prose" and not blocks[end].depth)
            if is_unmarked
            else blocks[end].depth and not self._opens_quote(end)
        ):
            end += 1
        return _QuotedRun(
            places=range(at, end),
            attributed=blocks[at].kind == "head",
            unmarked=is_unmarked,
            answered=not is_unmarked and end < len(blocks) and blocks[end].kind == "prose",
            whole=blocks[end - 1].kind in ("signature", "footer") or blocks[end - 1].depth > 1,
        )

    def _start_before_quote(self, quote: _QuotedRun) -> int | None:
        mail, at = self._mail, quote.places.start
        if (start := self._start_after_own_words(quote)) is not None:
            return start
        if quote.attributed and mail.has_attribution and not (mail.is_quoted and quote.unmarked):
            if quote.answered and not (mail.top_posted and mail.resumed is not None and quote.whole):
                return at
            # Words between two trailing quotes are a mail of their own.
            return mail.resumed if mail.top_posted else None
        if mail.signed and quote.answered and (not quote.whole or (quote.attributed and mail.has_quote)):
            return at
        return None

    def _start_after_own_words(self, quote: _QuotedRun) -> int | None:
        """Where a later mail starts, if this quotes the present one: nobody quotes what they are writing."""
        at = quote.places.start
        origins = [self._origins.get(place, -1) for place in quote.places]
        own = [origin for origin in origins if self._mail.start <= origin < at and not self._blocks[origin].depth]
        if not own:
            return None
        if quote.answered and not quote.whole:
            return at
        # A reply may stand above its quote. Short paragraphs cannot be traced, but are quoted as well.
        quoted = {" ".join(words(self._blocks[place].text)) for place in quote.places}
        above = (place for place in range(max(own) + 1, at) if self._blocks[place].depth == 0)
        unquoted = (place for place in above if " ".join(words(self._blocks[place].text)) not in quoted)
        return next((place for place in unquoted if self._blocks[place].kind == "prose"), at)

    def _starts_mail(self, at: int, quote: _QuotedRun | None) -> bool:
        mail, text = self._mail, self._blocks[at].text
        if _AFTERTHOUGHT.match(text):
            return False
        if mail.signed:
            return mail.has_quote or mail.first is not None or mail.resumed is not None
        if mail.last is None:
            return False
        if _GREETING.match(text) or (mail.top_posted and quote and quote.whole and quote.places.stop == at):
            return True
        if opener := self._openers.get(at):
            if mail.head and mail.head.writer and opener.writer:
                later = bool(mail.head.minute and opener.minute and mail.head.minute != opener.minute)
                return later or differ(mail.head.writer, opener.writer)
            # Outlook quotes a mail from its first word.
            return opener.is_block
        return len(words(text)) >= RUN and at not in self._origins and self._ends_at(mail.last, at)

    def _ends_at(self, last: int, following: int) -> bool:
        """Whether another copy of the current mail stops at its last paragraph so far."""
        if self._mail.is_quoted:
            return self._origins.get(last) in self._last_paragraphs
        return self._in_full.get(last, False) and following not in self._in_full
