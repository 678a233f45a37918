"""Precedents as a comment for a pull request."""

from collections.abc import Iterator

from kb.advice.results import MATCHES, HunkAdvice, Precedents
from kb.render import advice
from kb.render.conventions import record
from kb.render.markdown import block_quote, escape, link
from kb.render.text import day, facts, place, said

# GitHub refuses a comment of over 65,536 characters.
_LONGEST = 60_000


def comment(found: Precedents) -> str:
    """Return a comment for a pull request. It is empty without a precedent, so that a job posts only what matters."""
    if not any(hunk.precedents or hunk.warnings for hunk in found.hunks):
        return ""
    hunks = [hunk for hunk in found.hunks if hunk.precedents or hunk.warnings or hunk.conventions]
    sections: list[str] = []
    room = _LONGEST
    for hunk in hunks:
        section = "\n".join(_section(hunk))
        room -= len(section) + 2
        if room < 0:
            sections.append(f"{len(hunks) - len(sections)} more hunks did not fit.")
            break
        sections.append(section)
    return "\n\n".join(["### Earlier review of this code", *sections, advice.summary(found)])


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
    for convention in hunk.conventions:
        yield f"- {link('Often asked of such code', convention.examples[0].url)}. {record(convention)}"
        yield block_quote(convention.statement, "  ")
    for origin in hunk.origins:
        yield f"- Changes lines from {link(origin.title or origin.discussion, origin.url)}"
