"""Markdown in which other people's words stay text, and precedents as a comment for a pull request."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from kb.advice.results import MATCHES, HunkAdvice, Precedents
from kb.render import advice
from kb.render.text import REMARK, clip, day, facts, place, safe, said

# GitHub refuses a comment of over 65,536 characters.
_LONGEST = 60_000
_INLINE_MARK = re.compile(r"[\\`*_\[\]<>&~|$!]|#(?!\d)")
# What would open a list, a rule, a heading's underline, a table's divider or a GitLab quick action.
_BLOCK_MARK = re.compile(r"^\d++(?=[.)](?: |$))|^(?=[-+=:/])")
# A word joiner after these keeps an old comment from notifying its readers, linking an issue or drawing an emoji.
_ACTIVE = re.compile(r"@(?=\w)|#(?=\d)|\bGH-(?=\d)|(?<![\w:]):(?=(?:[\w+-]|\\_)++:)")
# A URL is matched too: one that runs into a backtick takes it along, and what follows is then no code.
_URL_OR_CODE = re.compile(r"(?:://|www\.)\S*+|(?<!`)(`[^`]++`)(?!`)", re.IGNORECASE)


def escape(words: str) -> str:
    """Return text on one line with no markup but its inline code, fit for any place in a line outside a table."""
    words = " ".join(safe(words).split())
    pieces, end = [], 0
    for match in _URL_OR_CODE.finditer(words):
        if match[1]:
            pieces += [_escape_prose(words[end : match.start()]), match[1]]
            end = match.end()
    return _BLOCK_MARK.sub(r"\g<0>\\", "".join([*pieces, _escape_prose(words[end:])]))


def link(title: str, url: str | None) -> str:
    """Return an escaped title, as a link if the address is on the web."""
    text = escape(clip(title))
    is_web = url and url.startswith(("https://", "http://"))
    return f"[{text}]({quote(url or '', safe='%/:?#=&@+,;~')})" if is_web else text


def block_quote(words: str | None, indent: str = "") -> str:
    """Return someone's words, escaped and cut to the length of a remark, as a quotation of one line."""
    return f"{indent}> {escape(clip(words, REMARK))}"


def comment(found: Precedents) -> str:
    """Return a comment for a pull request. It is empty without a precedent, so that a job posts only what matters."""
    hunks = [hunk for hunk in found.hunks if hunk.precedents or hunk.warnings]
    sections: list[str] = []
    room = _LONGEST
    for hunk in hunks:
        section = "\n".join(_section(hunk))
        room -= len(section) + 2
        if room < 0:
            sections.append(f"{len(hunks) - len(sections)} more hunks did not fit.")
            break
        sections.append(section)
    return "\n\n".join(["### Earlier review of this code", *sections, advice.summary(found)]) if sections else ""


def _section(hunk: HunkAdvice) -> Iterator[str]:
    yield f"**{escape(place(hunk.path, hunk.line, hunk.function))}**\n"
    for warning in hunk.warnings:
        yield f"- **A like change was {warning.decision}:** {link(warning.title or warning.discussion, warning.url)}"
        if words := said(warning.reason):
            yield f"  > {escape(words)}"
    for each in hunk.precedents:
        source = link(each.title or each.discussion, each.url)
        yield f"- {source} ({each.decision}) · {escape(facts(each.author, day(each.created_at), MATCHES[each.match]))}"
        yield block_quote(each.text, "  ")
        if outcome := advice.outcome(each):
            yield f"\n  **{outcome}** {escape(said(each.answer))}".rstrip()
    for origin in hunk.origins:
        yield f"- Changes lines from {link(origin.title or origin.discussion, origin.url)}"


def _escape_prose(words: str) -> str:
    return _ACTIVE.sub("\\g<0>\u2060", _INLINE_MARK.sub(r"\\\g<0>", words))
