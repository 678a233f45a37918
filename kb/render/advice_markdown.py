"""Precedents as a comment for a pull request."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from kb.advice.results import MATCHES, HunkAdvice, Precedents
from kb.model import Quote
from kb.render import advice
from kb.render.text import REMARK, clip, day, facts, place, said

# GitHub refuses a comment of over 65,536 characters.
_LONGEST = 60_000
_SPECIAL = re.compile(r"[\\`*_\[\]<>&~|$!]")
# A word joiner after these keeps an old comment from notifying its readers, or linking an issue, once more.
_NOTIFIES = re.compile(r"@(?=\w)|#(?=\d)")
_CODE_SPAN = re.compile(r"(?<!`)(`[^`]++`)(?!`)")


def comment(found: Precedents) -> str:
    """Empty if there is nothing to say, so that a job can post only what is worth reading."""
    sections: list[str] = []
    room = _LONGEST
    for hunk in found.hunks:
        section = "\n".join(_section(hunk))
        room -= len(section) + 2
        if room < 0:
            sections.append(f"{len(found.hunks) - len(sections)} more hunks did not fit.")
            break
        sections.append(section)
    return "\n\n".join(["### Earlier review of this code", *sections, advice.summary(found)]) if sections else ""


def _section(hunk: HunkAdvice) -> Iterator[str]:
    yield f"**{_text(place(hunk.path, hunk.line, hunk.function))}**\n"
    for warning in hunk.warnings:
        yield f"- **A like change was {warning.decision}:** {_link(warning.title or warning.discussion, warning.url)}"
        yield from _quoted(warning.reason)
    for each in hunk.precedents:
        source = _link(each.title or each.discussion, each.url)
        when = facts(each.author, day(each.created_at), MATCHES[each.match])
        yield f"- {source} ({each.decision}) · {_text(when)}"
        yield f"  > {_text(clip(each.text, REMARK))}"
        yield f"\n  **{each.outcome.capitalize()}.** {_text(said(each.answer))}".rstrip()


def _quoted(evidence: Quote | None) -> Iterator[str]:
    if words := said(evidence):
        yield f"  > {_text(words)}"


def _link(title: str, url: str | None) -> str:
    text = _text(clip(title))
    is_web = url and url.startswith(("https://", "http://"))
    return f"[{text}]({quote(url or '', safe='%/:?#=&@+,;~')})" if is_web else text


def _text(text: str) -> str:
    """Other people's words, with no markup but their inline code."""
    pieces = _CODE_SPAN.split(text)
    pieces[::2] = (_NOTIFIES.sub("\\g<0>\u2060", _SPECIAL.sub(r"\\\g<0>", piece)) for piece in pieces[::2])
    return "".join(pieces)
