"""A mail's text, zone by zone: the writer's own words apart from all that surrounds them."""

import re

from msgspec import Struct
from msgspec.structs import replace

from ingest import lockstep
from ingest.mail import footers, patches, quotes, signatures, unmarked
from ingest.mail.quoted_code import QuotedPatch
from ingest.mail.quotes import QuoteAndAnswer
from ingest.records import Remark
from ingest.text import attributions, header_blocks, trailers

_ARMOUR = re.compile(
    r"\n-----BEGIN PGP (?:SIGNED MESSAGE-----(?:\n(?:Hash|NotDashEscaped): [^\n]*+)*+"
    r"|(?:SIGNATURE|PUBLIC KEY BLOCK)-----(?:\n++(?!-)[^\n]++)*+(?:\n-----END PGP [^\n]*+)?)"
)
_NOT_WORDS = re.compile(
    # Addressees, and the marks that part a patch from its description.
    r"\n(?:(?:From|C[Cc]|To): [^@\n]*+@[^\n]*+|---|[- ]*+(?:>8|8<)[-<>8 ]*+|diffstat:"
    # Who wrote or did what follows.
    r"|(?:On|At) [^\n\d]*+\d[^\n]*+(?<= wrote:)|-{3,7}+ (?:Additional )?Comments? [#F][^\n]*+(?<=---)"
    r"|(?:MIME-Version|Content-Transfer-Encoding): \S++|Content-Type: text/plain; charset=\S++(?: format=\w++)?"
    r"|From [0-9a-f]{40} [^\n]*+|Subject: \[PATCH[^\n]*+|Date: [A-Z][a-z]{2}, \d[^\n]*+"
    r"|[A-Z](?=[^\n]*+(?<=[:.]))(?:[^<\n]++<[^<>\n]++> changed:"
    r"|[\w .'-]{1,60} (?:commented on|updated|resolved|closed|assigned) [A-Z]++-\d++[:.]))(?=\n)"
)
# Finding what a remark answers costs far more than reading it, and no review has this many.
_MOST_QUOTES = 2000
_SIGN_OFF_WORDS = 8
_BLANK_LINES = re.compile(r"\n\n\n+")


class Zones(Struct, frozen=True, kw_only=True):
    remarks: tuple[Remark, ...]
    # The writer's own diffs, not quoted ones.
    diff: str | None
    # The text for display: quotes and signature in, diffs and the archive's notices out.
    body: str


def split(text: str) -> Zones:
    return lockstep.run(split_in_steps(text))


def split_in_steps(text: str) -> lockstep.Steps[Zones]:
    remarks: list[Remark] = []
    bodies, diffs = [], []
    for part in f"\n{text}\n".split(f"\n{footers.NEXT_PART}"):
        part = _without_armour(part if part.endswith("\n") else part + "\n")
        body, diff = patches.extract(part)
        body = footers.without_attachment_notices(body)
        yield
        marked = unmarked.mark(body)
        if diff and len(marked) != len(body):
            # A patch in a mail that is quoted without marks is not the writer's own.
            marked, diff = patches.extract(unmarked.mark(part))
            body = body if diff else part
        yield
        turns = quotes.turns(patches.without_diffstat(patches.without_fields(marked)))
        yield
        remarks += _remarks(turns)
        bodies.append(body.strip("\n"))
        diffs.append(diff)
    return Zones(
        remarks=tuple(_with_courtesies_joined(remarks)),
        diff="".join(diffs) or None,
        body="\n\n".join(filter(None, bodies)).rstrip(),
    )


def _without_armour(text: str) -> str:
    return re.sub(r"\n- (?=-)", "\n", _ARMOUR.sub("", text)) if "-----BEGIN PGP " in text else text


def _remarks(turns: list[QuoteAndAnswer]) -> list[Remark]:
    remarks = []
    patch = QuotedPatch()
    unanswered = ""
    for index, turn in enumerate(turns):
        lines = [line for line in turn.lines if not (0 < len(line) < quotes.LONGEST_SNIP and quotes.is_snip(line))]
        text = _words(_own_lines(lines, quotes_above=index, quotes_below=len(turns) - index - 1))
        quote = turn.quote if index <= _MOST_QUOTES else ""
        if quote and (text or index + 1 < len(turns)):
            patch.read(quote)
        unanswered = quote if quote.strip("> \n") else unanswered
        if text:
            remarks.append(_remark(text, unanswered, patch))
            unanswered = ""
        if len(lines) < len(turn.lines):
            patch.snip()
    if len(remarks) == 1 and unanswered and not (remarks[0].quote or remarks[0].code):
        return [replace(remarks[0], quote=quotes.beginning(turns[1].quote))]
    return remarks


def _own_lines(lines: list[str], quotes_above: int, quotes_below: int) -> list[str]:
    if not any(lines):
        return []
    if quotes_below:
        lines = attributions.without_attribution(lines)
    # In the thick of an interleaved reply, only its delimiter shows a signature.
    if quotes_above and quotes_below > 1 and "-- " not in lines:
        return lines
    own = signatures.strip(lines)
    # Gmail starts a new mail with the delimiter, and some write below it.
    if not (own or quotes_above or quotes_below) and "-- " in lines[:3]:
        return signatures.strip(lines[lines.index("-- ") + 1 :])
    return own


def _words(lines: list[str]) -> str:
    if not lines:
        return ""
    kept = [line for line in map(str.rstrip, lines) if line[-1:] != ":" or not attributions.is_full_attribution(line)]
    text = _NOT_WORDS.sub("", "\n".join(["", *kept, ""]))
    text = _BLANK_LINES.sub("\n\n", header_blocks.without_banners(text)).strip("\n")
    return "" if signatures.is_ruler(text) else text


def _remark(text: str, quote: str, patch: QuotedPatch) -> Remark:
    if not quote:
        return Remark(text=text)
    code = patch.code()
    if code and _signs_off(text):
        # It stands under the last hunk, but speaks of the whole patch.
        return Remark(text=text, quote=None if patch.ends_in_code else quotes.ending(quote))
    return Remark(text=text, quote=patch.excerpt() if patch.ends_in_code else quotes.ending(quote), code=code)


def _signs_off(text: str) -> bool:
    found = trailers.find(text)
    return bool(found) and len(text[: found[0].start].split()) <= _SIGN_OFF_WORDS


def _with_courtesies_joined(remarks: list[Remark]) -> list[Remark]:
    """A greeting and a closing make no point of their own, whatever quote they stand next to."""
    if len(remarks) > 1 and signatures.is_closing(remarks[-1].text):
        closing = remarks.pop()
        remarks[-1] = replace(remarks[-1], text=f"{remarks[-1].text}\n\n{closing.text}")
    if len(remarks) > 1 and signatures.is_greeting(remarks[0].text):
        greeting = remarks.pop(0)
        remarks[0] = replace(remarks[0], text=f"{greeting.text}\n\n{remarks[0].text}")
    return remarks
