"""Phabricator's inline comments, as LLVM's instance lays them out and as the stock one does."""

import re

from ingest.mail.relays.damage import repaired_diff
from ingest.mail.relays.parts import LOGIN
from ingest.records import Code

_PLACE = r"(?P<path>[^\n:]++)(?::(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?)?"
_RULED = re.compile(rf"^={{16}}\nComment at:\s{_PLACE}[^\n]*+\n", re.MULTILINE)
_END_OF_CODE = re.compile(r"^-{16}$", re.MULTILINE)
_EARLIER = re.compile(rf"\n*+{LOGIN} wrote:\n((?:>[^\n]*+(?:\n|\Z))++)")
_OLDER = re.compile(rf"> ?{LOGIN} wrote:|> ?>[^\n]*+")
_STOCK_HEADING = re.compile(r"^INLINE COMMENTS\n", re.MULTILINE)
_STOCK = re.compile(
    rf"(?:\A\n*+|\n\n)> (?:(?P<writer>{LOGIN}) wrote in )?(?P<path>[^\s:]++):(?P<first>\d{{1,9}})"
    r"(?:-(?P<last>\d{1,9}))?(?P<quoted>(?:\n>[^\n]*+)*+)(?=\n|\Z)"
)

Inline = tuple[Code, str]


def split(text: str) -> tuple[str, list[Inline]]:
    """The comment on the revision as a whole, and each inline comment with its code."""
    if first := _RULED.search(text):
        return text[: first.start()], [_ruled(*section) for section in _sections(_RULED, text)]
    comment, *stock = _STOCK_HEADING.split(text, maxsplit=1)
    inlines = [_stock(*section) for section in _sections(_STOCK, "".join(stock))]
    return (comment, inlines) if inlines else (text, [])


def _sections(heading: re.Pattern[str], text: str) -> list[tuple[re.Match[str], str]]:
    heads = list(heading.finditer(text))
    ends = [*(head.start() for head in heads[1:]), len(text)]
    return [(head, text[head.end() : end]) for head, end in zip(heads, ends, strict=False)]


def _code(head: re.Match[str], hunk: str) -> Code:
    line = head["last"] or head["first"]
    return Code(path=head["path"].strip(), line=int(line) if line else None, hunk=hunk.strip("\n") or None)


def _ruled(head: re.Match[str], section: str) -> Inline:
    hunk, *rest = _END_OF_CODE.split(section, maxsplit=1)
    hunk, body = (hunk, rest[0]) if rest else ("", hunk)
    if earlier := _EARLIER.match(body):
        # The whole thread so far is quoted, oldest innermost. What is answered is its last comment.
        last = [line for line in earlier[1].splitlines() if not _OLDER.fullmatch(line)]
        body = "\n".join([*last, "", body[earlier.end() :]])
    return _code(head, repaired_diff(hunk)), _with_quotes_apart(body)


def _stock(head: re.Match[str], body: str) -> Inline:
    """A thread's first comment quotes the code, and a later one the comment before it."""
    if head["writer"]:
        return _code(head, ""), f"{head['quoted']}\n{body}"
    return _code(head, re.sub(r"\n> ?", "\n", head["quoted"])), body


def _with_quotes_apart(body: str) -> str:
    """The text with each quote ended at its last ">", as in Phabricator; Markdown would run on."""
    return re.sub(r"^(>[^\n]*+\n)(?=[^>\n])", "\\1\n", body, flags=re.MULTILINE)
