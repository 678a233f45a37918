"""A discussion's own fields, from sightings that may disagree."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from msgspec.structs import replace

from ingest.records import Commit, Discussion
from kb.merge.model import Sighting
from kb.merge.normalize import merged_person


def recency(sighting: Sighting) -> tuple[object, ...]:
    """Orders snapshots. A comment can be edited or deleted without the pull request's time moving."""
    record = sighting.record
    last_edit = max((m.updated_at or m.created_at or "" for m in record.messages), default="")
    time = record.updated_at or last_edit
    return (
        time,
        sighting.seen_at or "",
        bool(record.complete),
        last_edit,
        len(record.messages),
        sighting.digest,
    )


def head_of_named(newest_first: list[Discussion]) -> Discussion:
    """The fields of a discussion that has a key of its own."""
    if len(newest_first) == 1:
        return replace(newest_first[0], messages=(), envelope=None, commits=(), complete=())
    # Robots and archives shorten and damage what the platform itself gives whole.
    trusted = sorted(newest_first, key=lambda record: (record.envelope is not None, not record.updated_at))
    ending = _ending(newest_first, trusted)
    return Discussion(
        kind=trusted[0].kind,
        project=_first(trusted, "project"),
        number=_first(trusted, "number"),
        title=_first(trusted, "title"),
        url=_first(trusted, "url"),
        author=reduce(merged_person, (record.author for record in trusted)),
        created_at=_first(trusted, "created_at"),
        updated_at=_first(newest_first, "updated_at"),
        draft=_first(newest_first, "draft"),
        base_branch=_first(trusted, "base_branch"),
        state=_first(ending, "state"),
        closed_at=_first(ending, "closed_at"),
        closed_by=_first(ending, "closed_by"),
        merge_commit=_first(ending, "merge_commit"),
        state_reason=_first(ending, "state_reason"),
        change_id=_first(trusted, "change_id"),
        links=tuple(link for record in _since_whole_snapshot(newest_first) for link in record.links),
        labels=_union(record.labels for record in _since_whole_snapshot(newest_first)),
        files=_union(record.files for record in _since_whole_snapshot(newest_first))
        or _union(record.files for record in newest_first),
    )


def _ending(newest_first: list[Discussion], trusted: list[Discussion]) -> list[Discussion]:
    """The sightings that show the present state. A merge is final, though mail calls it "closed"."""
    merged = any(record.state == "merged" for record in newest_first)
    state = "merged" if merged else _first(newest_first, "state")
    return [record for record in trusted if record.state == state]


def _since_whole_snapshot(newest_first: list[Discussion]) -> list[Discussion]:
    last = next((index for index, record in enumerate(newest_first) if record.complete), len(newest_first))
    return newest_first[: last + 1]


def head_of_thread(first: Discussion, submissions: list[Discussion], is_start: bool) -> Discussion:
    """The fields of a mail thread, from its first stored mail. A reply's writer is not its author."""
    opener = first.messages[0] if first.messages else None
    return Discussion(
        kind=first.kind,
        project=first.project,
        title=first.title,
        url=first.url or (opener.url if opener else None),
        author=(first.author or opener.author) if opener and is_start else None,
        draft=first.draft,
        created_at=first.created_at or (opener.created_at if opener else None),
        labels=first.labels,
        files=_union(record.files for record in submissions),
    )


def commits_of(newest_first: list[Discussion]) -> list[Commit]:
    """The commits of the last push, then those that landed. A mailed copy lends its diff."""
    landed = [c for r in reversed(newest_first) if r.envelope and r.merge_commit for c in r.commits]
    pushes = [r.commits for r in newest_first if r.commits and not (r.envelope and r.merge_commit)]
    diffs = {commit.sha: commit.diff for push in pushes for commit in push if commit.sha and commit.diff}
    pushed = [replace(c, diff=diffs[c.sha]) if c.sha in diffs else c for c in next(iter(pushes), ())]
    return list(dict.fromkeys(pushed + landed))


def _first(records: list[Discussion], name: str) -> Any:
    return next((value for record in records if (value := getattr(record, name)) is not None), None)


def _union(groups: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group))
