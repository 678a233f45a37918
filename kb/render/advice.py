"""Advice in words, for a terminal and for a coding assistant alike. Each function gives plain lines."""

from collections.abc import Iterator

from kb.advice.results import MATCHES, HunkAdvice, Origin, Precedent, Precedents, Reviewers, Setback, Why
from kb.render.text import REMARK, clip, day, facts, place, ruling, said

_CODE = 120


def summary(found: Precedents) -> str:
    hunks = f"{found.examined} hunk{'s' * (found.examined != 1)}"
    return f"Precedents for {len(found.hunks)} of {hunks}." if found.hunks else f"No precedents for the {hunks}."


def precedents(found: Precedents) -> Iterator[str]:
    for hunk in found.hunks:
        yield from advice(hunk)
        yield ""
    if found.examined:
        yield summary(found)


def advice(hunk: HunkAdvice) -> Iterator[str]:
    yield place(hunk.path, hunk.line, hunk.function)
    for warning in hunk.warnings:
        yield from _setback(warning)
    for each in hunk.precedents:
        yield from _precedent(each)


def _setback(warning: Setback) -> Iterator[str]:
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
        f"{each.outcome.capitalize()}. {said(each.answer)}",
        each.url or each.ref,
    )


def reviewers(found: Reviewers) -> Iterator[str]:
    for number, person in enumerate(found.reviewers, 1):
        known_as = f" ({person.display_name})" if person.display_name not in (None, person.name) else ""
        active = person.last_active_at and f"last active {day(person.last_active_at)}"
        yield f"{number}. " + facts(person.name + known_as, f"{person.score:.0%}", active)
        for review in person.reviews:
            verb = "wrote" if review.role == "author" else "reviewed"
            yield f"  - {verb} " + facts(review.title, day(review.created_at), ", ".join(review.paths[:3]))
            yield from _indented(review.url or review.discussion)


def why(found: Why) -> Iterator[str]:
    yield f"{place(found.path, found.line, None)}: {clip(found.code)}"
    for each in found.skipped:
        yield "  Looked past " + _commit(each)
    if commit := found.commit:
        yield "  Written in " + _commit(commit)
        if commit.path != found.path:
            yield f"    then at {place(commit.path, commit.line, None)}"
    if review := found.review:
        yield ""
        yield facts(review.title, review.discussion)
        yield from _indented(review.url, f"Found so: {clip(review.how, REMARK)}", indent="  ")
        yield from _indented(f"Proposal: {said(review.proposal)}" if review.proposal else None, indent="  ")
        yield f"  Decision: {ruling(review.decision)}. {said(review.decision.evidence)}".rstrip()
        yield ""
        yield "Threads nearest the line" if review.threads else "No thread there is about this file."
        for thread in review.threads:
            yield from _precedent(thread)


def _commit(origin: Origin) -> str:
    return facts(origin.sha[:12], origin.subject, origin.author, day(origin.created_at))


def _indented(*lines: str | None, indent: str = "    ") -> Iterator[str]:
    return (indent + clip(line, 3 * REMARK) for line in lines if line)
