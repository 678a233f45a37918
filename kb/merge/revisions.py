"""A change's revisions, from all its snapshots, and the revision that each message was on."""

from bisect import bisect_right

from msgspec.structs import replace

from ingest.records import Discussion, Revision
from kb.merge.model import Entry

_LARGEST_NUMBER = 10**9


def merged(newest_first: list[Discussion], entries: list[Entry]) -> tuple[Revision, ...]:
    """Each revision once, oldest first and numbered. Where no snapshot lists any, robots' notices of pushes do."""
    listed = [revision for record in newest_first for revision in record.revisions]
    if numbered := {r.number: r for r in reversed(listed) if r.number and 0 < r.number < _LARGEST_NUMBER}:
        return tuple(numbered[number] for number in sorted(numbered))
    # A later snapshot no longer shows the commit of a push that was overwritten.
    by_time: dict[str | None, Revision] = {}
    for revision in listed or _announced(entries):
        known = by_time.setdefault(revision.created_at or revision.sha, revision)
        by_time[revision.created_at or revision.sha] = replace(known, sha=known.sha or revision.sha)
    ordered = sorted(by_time.values(), key=lambda revision: revision.created_at or "")
    return tuple(replace(revision, number=number) for number, revision in enumerate(ordered, 1))


def assign(revisions: tuple[Revision, ...], entries: list[Entry]) -> None:
    """Set each entry's revision: the one that it names by number or commit, else the latest at its time."""
    dated = sorted((revision.created_at, revision.number or 0) for revision in revisions if revision.created_at)
    for entry in entries if revisions else ():
        message = entry.message
        at = bisect_right(dated, (message.created_at or "", _LARGEST_NUMBER))
        current = dated[at - 1][1] if at else None
        # A commit can be the head twice, if a force-push is taken back.
        named = [revision.number for revision in revisions if revision.sha == message.sha] if message.sha else []
        entry.revision = message.revision or (named[0] if named and current not in named else current)


def _announced(entries: list[Entry]) -> list[Revision]:
    notices = (entry.message for entry in entries if entry.message.action in ("opened", "pushed"))
    return [Revision(sha=notice.sha, created_at=notice.created_at) for notice in notices]
