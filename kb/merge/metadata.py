"""A discussion's own fields, from records that may disagree."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from msgspec.structs import replace

from ingest.records import Commit, Discussion
from kb.merge.model import InputRecord
from kb.merge.normalize import DAY, gap, merged_person, squeezed_ascii


def recency(each: InputRecord) -> tuple[object, ...]:
    """A sort key for snapshots. A comment can be edited or deleted without the pull request's time moving."""
    record = each.record
    last_edit = max((m.updated_at or m.created_at or "" for m in record.messages), default="")
    time = record.updated_at or last_edit
    return (
        time,
        each.seen_at or "",
        bool(record.complete),
        last_edit,
        len(record.messages),
        each.digest,
    )


def without_false_merges(newest_first: list[Discussion]) -> list[Discussion]:
    """These records, where a commit that only cites the pull request's number no longer claims to be its merge.

    git keeps the "(#101)" of a title when it reapplies that commit, and people borrow the number of a closed request.
    """
    if len(newest_first) < 2 or newest_first[0].kind != "pull_request":
        return newest_first
    ended: Discussion | None = None
    checked = []
    for record in reversed(newest_first):
        if ended and _is_commit_mail(record) and _only_cites(record, ended):
            events = tuple(replace(message, action=None, commit=None) for message in record.messages)
            record = Discussion(kind=record.kind, key=record.key, envelope=record.envelope, messages=events)
        elif record.state and not (ended and ended.state == "merged" and ended.merge_commit):
            ended = None if record.state == "open" else record
        checked.append(record)
    return checked[::-1]


def _only_cites(commit_mail: Discussion, ended: Discussion) -> bool:
    if ended.state == "merged" and ended.merge_commit:
        return ended.merge_commit != commit_mail.merge_commit
    late = (gap(ended.closed_at or ended.updated_at, commit_mail.updated_at) or 0) > DAY
    return late and squeezed_ascii(ended.title or "") != squeezed_ascii(commit_mail.title or "")


def _is_commit_mail(record: Discussion) -> bool:
    return bool(record.envelope and record.messages) and all(m.action == "merged" and m.commit for m in record.messages)


def head_of_named(newest_first: list[Discussion]) -> Discussion:
    """The fields of a discussion that has a key of its own."""
    if len(newest_first) == 1:
        return replace(newest_first[0], messages=(), envelope=None, commits=(), complete=())
    # Robots and archives shorten and damage what the platform itself gives whole.
    trusted = sorted(
        newest_first, key=lambda record: (_is_commit_mail(record), bool(record.envelope), not record.updated_at)
    )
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
    """The records that show the present state. A merge is final, though mail calls it "closed"."""
    merged = any(record.state == "merged" for record in newest_first)
    state = "merged" if merged else _first(newest_first, "state")
    return [record for record in trusted if record.state == state]


def _since_whole_snapshot(newest_first: list[Discussion]) -> list[Discussion]:
    last = next((index for index, record in enumerate(newest_first) if record.complete), len(newest_first))
    return newest_first[: last + 1]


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
