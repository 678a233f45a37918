"""A discussion's heading and digest, in about a screen of text."""

from collections.abc import Iterator, Sequence
from itertools import islice

from kb.model import CONVERSATION_KINDS, STANDINGS, Quote
from kb.queries.results import DiscussionView, Mention, Point, Related, Standing
from kb.render.text import REMARK, Line, clip, day, facts, listed, place, ruling, said, topics

_LISTED = 3
_NAMED = 8
# Letters. Fewer are a set phrase, and no repetition when a longer quote has them too.
_PHRASE = 25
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


class _Printed:
    """The words that a digest has shown so far."""

    def __init__(self, title: str | None) -> None:
        self._title = _letters(title)
        self._quotes: list[tuple[str | None, str]] = []

    def add(self, quote: Quote | None) -> bool:
        """Note a quote. False if it has no words, or only those of the title or of its writer's earlier quotes."""
        words = _letters(quote.text if quote else None)
        if not quote or not words or (words in self._title and 2 * len(words) > len(self._title)):
            return False
        for author, earlier in self._quotes:
            if author == quote.author and (words in earlier or (earlier in words and len(earlier) > _PHRASE)):
                return False
        self._quotes.append((quote.author, words))
        return True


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
    printed = _Printed(view.title)
    for title, quote in (("Proposal", digest.proposal), ("Opens with", digest.opening)):
        if quote and printed.add(quote):
            yield Line(f'{title}: "{clip(quote.text, REMARK)}"')
    yield from _decision(view, links, printed)
    yield from _section("Related", [[_related(each)] for each in _weightiest_first(digest.related)])
    replies = list(filter(printed.add, digest.replies))
    for title, reply in zip(("First reply", "Last reply") if replies[1:] else ("Reply",), replies, strict=False):
        yield Line(f"{title}: {_with_link(said(reply), links and reply.url)}")
    if others := [name for name in digest.participants if name not in {each.author for each in replies}]:
        yield Line(f"Also took part: {listed(others, _NAMED)}")
    # A point has its file and line, so it is given the words before a standing is.
    groups = (("Still open", digest.open), ("Declined", digest.declined), ("Follow-ups", digest.follow_ups))
    sections = [(title, _points(points, links, printed)) for title, points in groups]
    if standings := list(_standings(digest.reviewers, printed)):
        yield Line("Reviewers:", "bold")
        yield from (Line(f"  {each}") for each in standings)
    for title, entries in sections:
        yield from _section(title, entries)
    related = {each.key for each in digest.related}
    for title, mentions in (("Mentions", view.mentions), ("Mentioned by", view.mentioned_by)):
        if keys := [_short_key(each, view) for each in mentions if each.key not in related]:
            yield Line(f"{title}: {listed(keys, _NAMED)}", "dim")


def _decision(view: DiscussionView, links: bool, printed: _Printed) -> Iterator[Line]:
    decided = view.digest.decision
    if decided.decision == "undecided" and decided.basis != "corrected":
        if view.kind not in CONVERSATION_KINDS:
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
    elif decided.evidence:
        words = said(decided.evidence) if printed.add(decided.evidence) else ""
        if shown := _with_link(words, links and decided.evidence.url):
            yield Line(f"  {shown}")


def _standings(standings: Sequence[Standing], printed: _Printed) -> Iterator[str]:
    for stance in STANDINGS:
        group = [each for each in standings if each.stance == stance]
        quoted = list(islice((each for each in group if stance in _QUOTED and printed.add(each.evidence)), _LISTED))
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


def _points(points: Sequence[Point], links: bool, printed: _Printed) -> list[list[str]]:
    """The lines of each point that has something new to say. Those beyond what is listed are only counted."""
    entries: list[list[str]] = []
    for point in points:
        if entries[_LISTED - 1 :]:
            entries.append([])
        elif quotes := [quote for quote in (point.raised, point.answer) if quote and printed.add(quote)]:
            first, *rest = map(said, quotes)
            url = next((quote.url for quote in quotes if links and quote.url), None)
            head = f"{place(point.path, point.line, None)} {first}" if point.path else first
            entries.append([_with_link(head, url), *rest])
    return entries


def _letters(text: str | None) -> str:
    return "".join(filter(str.isalnum, text or "")).casefold()


def _with_link(text: str, url: str | bool | None) -> str:
    return f"{text} {clip(url, REMARK)}".strip() if isinstance(url, str) else text


def _weightiest_first(related: Sequence[Related]) -> list[Related]:
    """The related discussions, with what became of this one before what it replaced."""
    return sorted(related, key=lambda each: not each.relation.endswith(" by"))


def _related(related: Related) -> str:
    return facts(f"{related.relation} {related.key}", related.title, related.decision)


def _short_key(mention: Mention, view: DiscussionView) -> str:
    repository, mark, number = mention.key.rpartition("#")
    return mark + number if mark and repository == view.key.rpartition("#")[0] else mention.key
