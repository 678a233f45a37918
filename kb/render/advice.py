"""Advice in words, for a terminal and for a coding assistant alike. Each function gives plain lines."""

from collections.abc import Iterator, Sequence

from kb.advice.results import (
    MATCHES,
    CodeChange,
    FailedChange,
    HunkAdvice,
    Origin,
    Precedent,
    Precedents,
    Reviewers,
    Why,
)
from kb.render.conventions import record
from kb.render.text import REMARK, clip, day, facts, place, ruling, said
from kb.text.plurals import counted

_CODE = 120
_MESSAGE_LINES = 20


def summary(found: Precedents) -> str:
    """Return a sentence on how many hunks have precedents."""
    hunks = counted(found.examined, "hunk")
    if count := sum(bool(hunk.precedents or hunk.warnings) for hunk in found.hunks):
        return f"Precedents for {count} of {hunks}."
    return f"Found no precedent for the {hunks}. The idea may still have been discussed: try a search."


def outcome(thread: Precedent) -> str:
    """Return what came of a thread as a sentence, or nothing if that is not known."""
    if thread.basis == "code":
        return "The lines then changed."
    return "" if thread.outcome == "unknown" else f"{thread.outcome.capitalize()}."


def precedents(found: Precedents) -> Iterator[str]:
    for hunk in found.hunks:
        yield from advice(hunk)
        yield ""
    if found.examined:
        yield summary(found)


def advice(hunk: HunkAdvice) -> Iterator[str]:
    yield place(hunk.path, hunk.line, hunk.function)
    for warning in hunk.warnings:
        yield from _warning(warning)
    for each in hunk.precedents:
        yield from _precedent(each)
    for convention in hunk.conventions:
        example = convention.examples[0]
        yield f'  - Often asked of such code: "{clip(convention.statement, REMARK)}"'
        yield from _indented(record(convention), example.url or example.ref)
    for origin in hunk.origins:
        yield "  Changes lines from " + facts(origin.title, origin.discussion, day(origin.created_at))
        yield from _indented(origin.url)


def _warning(warning: FailedChange) -> Iterator[str]:
    yield f"  ! A like change was {warning.decision}: " + facts(
        warning.title, warning.discussion, day(warning.decided_at)
    )
    yield from _indented(said(warning.reason), (warning.reason and warning.reason.url) or warning.url)


def _precedent(each: Precedent) -> Iterator[str]:
    where = place(each.path, each.line, each.function)
    yield "  - " + facts(each.author, day(each.created_at), f"{each.discussion} ({each.decision})", MATCHES[each.match])
    code = clip((each.hunk or "").rpartition("\n")[2][1:], _CODE)
    yield from _indented(
        f"{where}: {code}" if code else where,
        f'"{clip(each.text, REMARK)}"',
        outcome(each) and f"{outcome(each)} {said(each.answer)}",
        each.url or each.ref,
    )


def reviewers(found: Reviewers) -> Iterator[str]:
    yield clip(found.reading, REMARK)
    for number, person in enumerate(found.reviewers, 1):
        known_as = f" ({person.display_name})" if person.display_name not in (None, person.name) else ""
        active = person.last_active_at and f"last active {day(person.last_active_at)}"
        yield f"{number}. " + facts(person.name + known_as, f"{person.score:.0%}", active)
        for review in person.reviews:
            verb = "wrote" if review.role == "author" else "reviewed"
            yield f"  - {verb} " + facts(review.title, day(review.created_at), ", ".join(review.paths[:3]))
            yield from _indented(review.url or review.discussion)


def why(found: Why) -> Iterator[str]:
    if found.path:
        span = f"-{found.end_line}" if found.end_line != found.line else ""
        yield f"{place(found.path, found.line, None)}{span}: " + clip(found.code.partition("\n")[0])
    for each in found.skipped:
        yield "  Looked past " + _commit(each)
    if commit := found.commit:
        yield ("  Mostly written in " if found.others else "  Written in " if found.path else "") + _commit(commit)
        if commit.path != found.path:
            yield f"    then at {place(commit.path, commit.line, None)}"
        yield from _message(commit)
    if review := found.review:
        yield ""
        yield facts(review.title, review.discussion)
        yield from _indented(review.url, f"Found so: {clip(review.how, REMARK)}", indent="  ")
        if review.proposal and review.proposal.text != review.title:
            yield f"  Proposal: {said(review.proposal)}"
        yield f"  Decision: {ruling(review.decision)}. {said(review.decision.evidence)}".rstrip()
    if found.mentions:
        yield from ("", "Comments that name it")
        for mention in found.mentions:
            quote = mention.quote
            yield "  - " + facts(quote.author, day(quote.created_at), mention.discussion, mention.name)
            yield from _indented(f'"{clip(quote.text, REMARK)}"', quote.url or quote.ref)
    if review and review.threads:
        yield from ("", "Threads nearest the code")
        for thread in review.threads:
            yield from _precedent(thread)
    yield from _changes("Other lines were written in", found.others)
    yield from _changes("Earlier changes of this code", found.earlier)


def _message(commit: Origin) -> Iterator[str]:
    lines = commit.message.splitlines()
    yield from (f"    | {clip(line, 3 * REMARK)}".rstrip() for line in lines[:_MESSAGE_LINES])
    if lines[_MESSAGE_LINES:]:
        yield "    | …"


def _changes(heading: str, changes: Sequence[CodeChange]) -> Iterator[str]:
    if changes:
        yield from ("", heading)
    for each in changes:
        yield "  - " + facts(_commit(each.commit), counted(each.lines, "line") if each.lines else None)
        if review := each.review:
            yield from _indented(facts(review.title, f"{review.discussion} ({review.decision.decision})"), review.url)
            yield from (f"  {line}" for thread in review.threads for line in _precedent(thread))


def _commit(origin: Origin) -> str:
    return facts(origin.sha[:12], origin.subject, origin.author, day(origin.created_at))


def _indented(*lines: str | None, indent: str = "    ") -> Iterator[str]:
    return (indent + clip(line, 3 * REMARK) for line in lines if line)
