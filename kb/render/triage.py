"""The open proposals and the follow-ups, as text and as rows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from kb.model import Quote
from kb.queries.results import FollowUp, OpenProposal, Triage
from kb.render.text import Line, clip, day, facts, place, said
from kb.text.plurals import counted

HEADINGS = {
    "ready": "Signed off and ready",
    "changed": "Signed off, but changed since",
    "reviewer": "Waiting on a reviewer",
    "disputed": "Disputed",
    "author": "Waiting on the author",
    "quiet": "Gone quiet",
}
COLUMNS = (
    "status", "waits_on", "key", "title", "author", "since", "days", "reason", "said_by", "evidence", "url", "kept_by",
)  # fmt: skip
_TITLE = 90


def lines(found: Triage, limit: int | None = None) -> Iterator[Line]:
    """Each group of proposals, then the follow-ups; of each at most `limit`."""
    as_of = f", as of {day(found.as_of)}" if found.as_of else ""
    yield Line(f"{counted(len(found.proposals), 'open proposal')}{as_of}.")
    yield from (Line(notice, "dim") for notice in found.notices)
    for status, members in groupby(found.proposals, lambda each: each.status):
        group = list(members)
        yield from _heading(HEADINGS[status], len(group), limit)
        for proposal in group[:limit]:
            yield from _proposal(proposal)
    if found.follow_ups:
        yield from _heading(f"Follow-ups promised since {day(found.since)}", len(found.follow_ups), limit)
        for follow_up in found.follow_ups[:limit]:
            yield from _follow_up(follow_up)
    if found.older:
        yield Line("")
        yield Line(f"Left out: {found.older:,} with no known ending, silent since before {day(found.since)}.", "dim")


def rows(found: Triage) -> Iterator[tuple[object, ...]]:
    """The values of `COLUMNS` for each proposal, then for each follow-up under the status `follow_up`."""
    for each in found.proposals:
        quote = each.evidence or Quote()
        head = each.status, each.waits_on, each.key, each.title, each.author, each.since, each.days
        yield *head, each.reason, quote.author, quote.text, quote.url or each.url, None
    for one in found.follow_ups:
        quote, kept_by = one.promise, one.kept_by and (one.kept_by.key or one.kept_by.commit)
        start = "follow_up", None, one.key, one.title, None, quote.created_at, None
        yield *start, one.point, quote.author, quote.text, quote.url, kept_by


def _heading(title: str, count: int, limit: int | None) -> Iterator[Line]:
    yield Line("")
    yield Line(
        f"{title} ({limit} of {count:,})" if limit is not None and count > limit else f"{title} ({count:,})", "bold"
    )


def _proposal(proposal: OpenProposal) -> Iterator[Line]:
    yield Line("  " + facts(proposal.key, clip(proposal.title, _TITLE), proposal.author and f"by {proposal.author}"))
    turn = f"the {proposal.waits_on}'s turn" if proposal.status in ("quiet", "disputed") else None
    who = proposal.evidence.author if proposal.evidence else None
    words = _short(proposal.evidence) or clip(who)
    yield Line("    " + " · ".join(filter(None, (_age(proposal.days), turn, clip(proposal.reason), words))), "dim")


def _follow_up(follow_up: FollowUp) -> Iterator[Line]:
    where = follow_up.path and place(follow_up.path, follow_up.line, None)
    yield Line("  " + facts(follow_up.key, clip(follow_up.title, _TITLE), day(follow_up.promise.created_at), where))
    for quote in (Quote(text=follow_up.point, author=follow_up.raised_by), follow_up.promise):
        if quote.text:
            yield Line(f"    {_short(quote)}", "dim")
    if kept := follow_up.kept_by:
        name = kept.key or f"commit {(kept.commit or '')[:12]}"
        lead = "seems kept by" if kept.decision == "merged" else "seems under way in"
        yield Line("    " + facts(f"{lead} {name}", clip(kept.title, _TITLE), kept.reason))


def _short(quote: Quote | None) -> str:
    return said(quote and replace(quote, text=clip(quote.text)))


def _age(days: int | None) -> str | None:
    if days is None:
        return None
    if days < 90:
        return counted(days, "day")
    return f"{days // 30} months" if days < 730 else f"{days // 365} years"
