"""Answers as short plain text, which costs an assistant less to read than JSON."""

from collections.abc import Iterable, Iterator

from kb.queries.show import DiscussionView, MessageView, ThreadView
from kb.render.text import REMARK, clip, day, facts, place, ruling, safe, said
from kb.search.results import Results

LONGEST = 12_000
_LISTED = 5
_MESSAGE = 800
_PAGE = 10


def bounded(lines: Iterable[str], notices: Iterable[str] = ()) -> str:
    """Whole lines, as many as fit. Notices always do."""
    notes = [clip(notice, REMARK) for notice in notices]
    kept: list[str] = []
    room = LONGEST - sum(map(len, notes)) - 100
    for line in lines:
        room -= len(line) + 1
        if room < 0:
            kept.append("(Cut here: ask about less at a time.)")
            break
        kept.append(line)
    return safe("\n".join([*kept, *notes]).strip())


def hits(results: Results) -> Iterator[str]:
    for number, hit in enumerate(results, results.offset + 1):
        yield f"{number}. " + facts(hit.title, f"{hit.discussion} ({hit.decision})")
        where = hit.path and place(hit.path, hit.line, hit.function)
        yield "  " + facts(hit.author, day(hit.created_at), where, hit.outcome and f"thread {hit.outcome}")
        yield f'  "{clip(hit.snippet, REMARK)}"'
        yield "  " + clip(hit.url or hit.ref, REMARK)
    if results.has_more:
        yield f"{results.total:,} match; offset={results.offset + len(results)} gives more."
    elif not results:
        yield "Nothing matches."


def discussion(view: DiscussionView, page: int) -> Iterator[str]:
    """Page 0 is the digest; the conversation follows, without bots and empty messages."""
    messages = [message for message in view.messages if message.text and message.role != "bot"]
    pages = -(-len(messages) // _PAGE)
    yield facts(view.title, f"{view.key} ({view.decision})", view.author, day(view.created_at), view.url)
    if page == 0:
        yield from _digest(view)
        yield f"{len(messages)} messages; page=1 to page={pages} give them." if pages else "It has no messages."
        return
    yield f"Page {page} of {pages}."
    threads = {thread.messages[0]: thread for thread in reversed(view.threads)}
    for message in messages[(page - 1) * _PAGE : page * _PAGE]:
        yield from _message(message, threads.get(message.ref))


def _digest(view: DiscussionView) -> Iterator[str]:
    digest = view.digest
    if digest.proposal:
        yield f"Proposal: {said(digest.proposal)}"
    evidence = digest.decision.evidence
    link = clip(evidence.url) if evidence else ""
    yield f"Decision: {ruling(digest.decision)}. {said(evidence)} {link}".strip()
    related = [facts(f"{each.relation} {each.key}", each.title, each.decision) for each in digest.related]
    yield from _section("Related", related)
    standings = [
        f"{clip(each.reviewer)} ({each.stance}) {clip(each.evidence.text if each.evidence else None)}"
        for each in digest.reviewers
    ]
    yield from _section("Reviewers", standings, 2 * _LISTED)
    for title, points in (("Declined", digest.declined), ("Follow-ups", digest.follow_ups), ("Open", digest.open)):
        told = [[quote for quote in (point.raised, point.answer) if quote] for point in points]
        yield from _section(title, [facts(*map(said, quotes), quotes[0].url) for quotes in told if quotes])


def _section(title: str, entries: list[str], most: int = _LISTED) -> Iterator[str]:
    if entries:
        yield f"{title} ({most} of {len(entries)}):" if entries[most:] else f"{title}:"
    yield from (f"- {entry}".rstrip() for entry in entries[:most])


def _message(message: MessageView, thread: ThreadView | None) -> Iterator[str]:
    where = None
    if thread and thread.path:
        where = f"{place(thread.path, thread.line, thread.function)} ({thread.outcome})"
    stance = message.stance if message.stance != "none" else None
    yield "- " + facts(message.author, message.role, day(message.created_at), stance, where, message.url)
    yield f'  "{clip(message.text, _MESSAGE)}"'
