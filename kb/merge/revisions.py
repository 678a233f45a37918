"""A change's revisions, from all its snapshots, and the revision that each message was on."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from ingest.records import Discussion, Revision
from kb.merge.model import MergedMessage

_LARGEST_NUMBER = 10**9


def merged(newest_first: list[Discussion], entries: list[MergedMessage]) -> tuple[Revision, ...]:
    """Each revision once, oldest first and numbered: those that snapshots list, then those announced since."""
    numbered: dict[int, Revision] = {}
    for revision in (revision for record in newest_first for revision in record.revisions):
        if revision.number and 0 < revision.number < _LARGEST_NUMBER:
            numbered[revision.number] = _filled(numbered.get(revision.number, revision), revision)
    if numbered:
        return tuple(numbered[number] for number in sorted(numbered))
    as_of = max((record.updated_at or "" for record in newest_first if _has_history(record.revisions)), default="")
    announced = [each for each in _announced(entries) if (each.created_at or "") > as_of]
    pushes = _distinct([*(record.revisions for record in newest_first), announced])
    return tuple(replace(revision, number=number) for number, revision in enumerate(pushes, 1))


def assign(revisions: tuple[Revision, ...], entries: list[MergedMessage]) -> None:
    """Set each entry's revision: the one that it names by number or commit, else the latest at its time."""
    dated = sorted((revision.created_at, revision.number or 0) for revision in revisions if revision.created_at)
    # A commit can be the head twice, if a force-push is taken back.
    by_sha: dict[str | None, list[int | None]] = defaultdict(list)
    for revision in revisions:
        by_sha[revision.sha].append(revision.number)
    for entry in entries:
        message = entry.message
        at = bisect_right(dated, (message.created_at or "", _LARGEST_NUMBER))
        current = dated[at - 1][1] if at else None
        named = by_sha.get(message.sha, []) if message.sha else []
        entry.revision = message.revision or (named[0] if named and current not in named else current)


def _distinct(newest_first: list[Sequence[Revision]]) -> list[Revision]:
    """The pushes of all these lists in order of time. One that an earlier list has, by commit or time, is not added."""
    pushes: list[Revision] = []
    places: dict[str | None, int] = {}
    # A snapshot that has no history names only its head, without a time, and must not hide a dated push.
    for listed in sorted(newest_first, key=_has_history, reverse=True):
        known = len(pushes)
        for revision in listed:
            at = places.get(revision.sha, places.get(revision.created_at))
            if at is None:
                pushes.append(revision)
            else:
                # A later snapshot no longer shows the commit of a push that was overwritten.
                pushes[at] = _filled(pushes[at], revision)
        for at, push in enumerate(pushes[known:], known):
            places.update({name: at for name in (push.sha, push.created_at) if name})
    undated = [push for push in reversed(pushes) if not push.created_at]
    return sorted((push for push in pushes if push.created_at), key=lambda push: push.created_at or "") + undated


def _filled(best: Revision, other: Revision) -> Revision:
    return replace(best, sha=best.sha or other.sha, created_at=best.created_at or other.created_at)


def _has_history(revisions: Sequence[Revision]) -> bool:
    return any(revision.created_at for revision in revisions)


def _announced(entries: list[MergedMessage]) -> list[Revision]:
    notices = (entry.message for entry in entries if entry.message.action in ("opened", "pushed"))
    return [Revision(sha=notice.sha, created_at=notice.created_at) for notice in notices]
