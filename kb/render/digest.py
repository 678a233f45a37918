"""A discussion's heading and digest, in about a screen of text."""

from collections.abc import Iterator, Sequence

from kb.model import STANDINGS
from kb.queries.results import DiscussionView, Mention, Point, Related, Standing
from kb.render.text import REMARK, Line, clip, day, facts, listed, place, ruling, said, topics

_LISTED = 3
_NAMED = 8
# Objections are quoted. For the rest, who it was says enough.
_QUOTED = ("reject", "changes")
_STANDINGS = {
    "applied": "applied it",
    "approve": "signed off",
    "stale": "signed off an earlier revision",
    "reject": "opposes it",
    "changes": "wants changes",
    "addressed": "asked for changes, since addressed",
    "concept": "for the idea",
    "none": "also commented",
}
_BASES = {"prose": "read from the words", "inferred": "inferred", "corrected": "corrected by hand", "git": "from git"}


def heading(view: DiscussionView) -> Iterator[Line]:
    """The title, what the discussion is, and its link."""
    yield Line(clip(view.title, REMARK) or "(no title)", "bold")
    kind = view.kind.replace("_", " ") + (" (draft)" if view.draft else "")
    author = view.author and f"by {view.author}"
    yield Line(facts(view.key, kind, author, day(view.created_at), topics(view.topics, view.inferred_topics)))
    if view.url:
        yield Line(clip(view.url, REMARK), "dim")


def lines(view: DiscussionView, *, links: bool = False) -> Iterator[Line]:
    """The heading and the digest. `links` adds the URL of each quote."""
    digest = view.digest
    yield from heading(view)
    yield Line("")
    if view.version_summary:
        yield Line(clip(view.version_summary), "bold")
    for title, quote in (("Proposal", digest.proposal), ("Opens with", digest.opening)):
        if quote:
            yield Line(f'{title}: "{clip(quote.text, REMARK)}"')
    yield from _decision(view, links)
    yield from _section("Related", [[_related(each)] for each in _weightiest_first(digest.related)])
    for title, reply in zip(
        ("First reply", "Last reply") if digest.replies[1:] else ("Reply",), digest.replies, strict=False
    ):
        yield Line(f"{title}: {_with_link(said(reply), links and reply.url)}")
    if others := [name for name in digest.participants if name not in {each.author for each in digest.replies}]:
        yield Line(f"Also took part: {listed(others, _NAMED)}")
    elsewhere = (digest.decision.evidence, *(point.raised for point in digest.open[:_LISTED]))
    if standings := list(_standings(digest.reviewers, {quote.text for quote in elsewhere if quote})):
        yield Line("Reviewers:", "bold")
        yield from (Line(f"  {each}") for each in standings)
    for title, points in (
        ("Still open", digest.open),
        ("Declined", digest.declined),
        ("Follow-ups", digest.follow_ups),
    ):
        yield from _section(title, [_point(point, links) for point in points])
    related = {each.key for each in digest.related}
    for title, mentions in (("Mentions", view.mentions), ("Mentioned by", view.mentioned_by)):
        if keys := [_short_key(each, view) for each in mentions if each.key not in related]:
            yield Line(f"{title}: {listed(keys, _NAMED)}", "dim")


def _decision(view: DiscussionView, links: bool) -> Iterator[Line]:
    decided = view.digest.decision
    if decided.decision == "undecided" and decided.basis != "corrected":
        if view.kind not in ("issue", "thread"):
            yield Line("Decision: undecided" + (" (open)" if view.state == "open" else ""), "bold")
        elif view.state == "open":
            yield Line("State: open", "bold")
        return
    # GitHub says "completed" of any issue whose closer did not choose a reason.
    how = (
        view.state == "closed"
        and view.state_reason not in (None, "completed")
        and f", as {str(view.state_reason).replace('_', ' ')}"
    )
    basis = _BASES.get(decided.basis)
    yield Line(f"Decision: {ruling(decided)}{how or ''}" + (f" ({basis})" if basis else ""), "bold")
    if decided.evidence and decided.basis == "git":
        yield Line(f"  commit {clip(decided.evidence.text, REMARK)}")
    elif decided.evidence and (shown := _with_link(said(decided.evidence), links and decided.evidence.url)):
        yield Line(f"  {shown}")


def _standings(standings: Sequence[Standing], quoted_elsewhere: set[str | None]) -> Iterator[str]:
    for stance in STANDINGS:
        group = [each for each in standings if each.stance == stance]
        worded = [each for each in group if stance in _QUOTED and each.evidence and each.evidence.text]
        quoted = [each for each in worded if each.evidence and each.evidence.text not in quoted_elsewhere][:_LISTED]
        for each in quoted:
            yield f"{_STANDINGS[stance]}: {said(each.evidence)}"
        if names := [each.reviewer for each in group if each not in quoted]:
            yield f"{_STANDINGS[stance]}: {listed(names, _NAMED)}"


def _section(title: str, entries: Sequence[list[str]]) -> Iterator[Line]:
    if entries:
        yield Line(f"{title} ({_LISTED} of {len(entries)}):" if entries[_LISTED:] else f"{title}:", "bold")
    for first, *rest in entries[:_LISTED]:
        yield Line(f"  - {first}")
        yield from (Line(f"    {each}") for each in rest)


def _point(point: Point, links: bool) -> list[str]:
    quotes = [quote for quote in (point.raised, point.answer) if quote and quote.text]
    first, *rest = [said(quote) for quote in quotes] or [""]
    url = next((quote.url for quote in quotes if links and quote.url), None)
    return [_with_link(f"{place(point.path, point.line, None)} {first}" if point.path else first, url), *rest]


def _with_link(text: str, url: str | bool | None) -> str:
    return f"{text} {clip(url, REMARK)}".strip() if isinstance(url, str) else text


def _weightiest_first(related: Sequence[Related]) -> list[Related]:
    """What became of it comes before what it replaced."""
    return sorted(related, key=lambda each: not each.relation.endswith(" by"))


def _related(related: Related) -> str:
    return facts(f"{related.relation} {related.key}", related.title, related.decision)


def _short_key(mention: Mention, view: DiscussionView) -> str:
    repository, mark, number = mention.key.rpartition("#")
    return mark + number if mark and repository == view.key.rpartition("#")[0] else mention.key
