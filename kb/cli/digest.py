"""A discussion's digest, for a terminal."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from kb.model import Quote, Ruling
from kb.queries.digest import Point
from kb.queries.show import DiscussionView, Mention
from kb.render.text import safe

LISTED = 8


def digest_lines(discussion: DiscussionView) -> Iterator[Text]:
    digest = discussion.digest
    yield from _section("Proposal", [_said(digest.proposal)] if digest.proposal else [])
    yield from _section("Decision", [_ruling(digest.decision)])
    related = [f"{link.relation} {_named(Mention(link.key, link.title, link.decision))}" for link in digest.related]
    yield from _section("Related", related)
    standings = [f"{s.reviewer} ({s.stance}) {_words(s.evidence)}".strip() for s in digest.reviewers]
    yield from _section("Reviewers", standings, most=None)
    yield from _section("Declined", [_point(point) for point in digest.declined])
    yield from _section("Follow-ups", [_point(point) for point in digest.follow_ups])
    yield from _section("Still open", [_point(point) for point in digest.open])
    yield from _section("Mentions", [_named(mention) for mention in discussion.mentions])
    yield from _section("Mentioned by", [_named(mention) for mention in discussion.mentioned_by])


def _section(title: str, entries: Sequence[str], most: int | None = LISTED) -> Iterator[Text]:
    if entries:
        yield Text(f"\n{title}", "bold")
    for entry in entries[:most]:
        yield Text("  " + safe(entry).replace("\n", "\n    "))
    if most and entries[most:]:
        yield Text(f"  and {len(entries) - most} more: see --json", "dim")


def _ruling(ruling: Ruling) -> str:
    facts = [
        ruling.decision,
        ruling.decided_by and f"by {ruling.decided_by}",
        ruling.decided_at and f"on {ruling.decided_at[:10]}",
        f"({ruling.basis})" if ruling.decision != "undecided" or ruling.basis == "corrected" else None,
    ]
    return "\n".join(filter(None, [" ".join(filter(None, facts)), _said(ruling.evidence)]))


def _point(point: Point) -> str:
    return "\n".join(filter(None, [_said(point.raised), _said(point.answer), point.path]))


def _said(quote: Quote | None) -> str:
    words = _words(quote)
    return f"{quote.author}: {words}" if quote and quote.author and words else words


def _words(quote: Quote | None) -> str:
    return f'"{" ".join(quote.text.split())}"' if quote and quote.text else ""


def _named(mention: Mention) -> str:
    return f"{mention.key} {mention.title or ''} [{mention.decision}]" if mention.decision else mention.key
