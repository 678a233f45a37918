"""The rows of assembled discussions."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ingest import diffs
from ingest.records import BETWEEN_REMARKS
from kb.merge.model import Assembled
from kb.pipeline.people import Directory
from kb.store.insert import Row, insert

_LARGEST = 2**63 - 1
_CHILDREN = ("thread_rows", "commits", "discussion_files", "revisions", "votes", "platform_links", "messages")
_DELETIONS = (
    """DELETE FROM remark_refs WHERE ref IN (
           SELECT coalesce(own_ref, ref) FROM messages JOIN remark_rows ON message = id WHERE discussion IN {})""",
    "DELETE FROM remark_rows WHERE message IN (SELECT id FROM messages WHERE discussion IN {})",
    "DELETE FROM hunks WHERE id IN (SELECT hunk_id FROM thread_rows WHERE discussion IN {})",
    *(f"DELETE FROM {table} WHERE discussion IN {{}}" for table in _CHILDREN),
    "DELETE FROM discussions WHERE key IN {}",
)


class Unwritten(NamedTuple):
    """A discussion that has no rows, with its cluster and the digest by which a change to it will be seen."""

    discussion: Assembled
    cluster: int
    digest: bytes


def write(
    db: sqlite3.Connection, batch: Sequence[Unwritten], people: Directory, message_ids: Callable[[int], int]
) -> None:
    """Insert these discussions. `message_ids` gives the first of so many unused ids."""
    discussion_ids, thread_ids, hunk_ids = (_unused_ids(db, name) for name in ("discussions", "thread_rows", "hunks"))
    tables: dict[str, list[Row]] = defaultdict(list)
    for found, cluster, digest in batch:
        first_id = message_ids(len(found.entries))
        threads = {thread.ref: next(thread_ids) for thread in found.threads}
        tables["discussions"].append(_discussion(found, next(discussion_ids), cluster, digest, people))
        tables["messages"] += _messages(found, first_id, people)
        hunks = _shared_hunks(found, hunk_ids, tables["hunks"])
        tables["thread_rows"] += _threads(found, threads, hunks)
        for remark, ref in _remarks(found, first_id, threads):
            tables["remark_rows"].append(remark)
            tables["remark_refs"].append(ref)
        tables["discussion_files"] += _files(found)
        tables["commits"] += _commits(found)
        tables["revisions"] += _revisions(found)
        tables["votes"] += _votes(found)
        tables["platform_links"] += (
            dict(discussion=found.key, kind=link.kind, target=link.target) for link in found.head.links
        )
    for table, rows in tables.items():
        insert(db, table, rows)


def delete(db: sqlite3.Connection, keys: Sequence[str]) -> None:
    """Delete these discussions' rows."""
    for statement in _DELETIONS:
        db.execute(statement.format("(SELECT value FROM json_each(?))"), [json.dumps(keys)])


def _unused_ids(db: sqlite3.Connection, table: str) -> Iterator[int]:
    return count(db.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0])


def _discussion(found: Assembled, number: int, cluster: int, digest: bytes, people: Directory) -> Row:
    head = found.head
    author_identity, author, _ = people.look_up(head.author)
    closer_identity, closer, _ = people.look_up(head.closed_by)
    # sqlite-utils and Datasette join a full-text index on the rowid.
    return dict(
        key=found.key, project=head.project, kind=head.kind, number=_fitting(head.number), title=head.title,
        url=head.url, author=author, draft=bool(head.draft), created_at=head.created_at, updated_at=head.updated_at,
        state=head.state, state_reason=head.state_reason, closed_at=head.closed_at, closed_by=closer,
        base_branch=head.base_branch, merge_commit=head.merge_commit, change_id=head.change_id,
        version=_fitting(found.version), labels=json.dumps(head.labels, ensure_ascii=False),
        id=number, rowid=number, cluster=cluster, digest=digest, author_identity=author_identity,
        closer_identity=closer_identity,
    )  # fmt: skip


def _messages(found: Assembled, first_id: int, people: Directory) -> Iterator[Row]:
    _, owner, _ = people.look_up(found.head.author)
    for position, entry in enumerate(found.entries):
        message = entry.message
        identity, name, is_bot = people.look_up(message.author)
        text = message.text
        yield dict(
            ref=entry.ref, discussion=found.key, position=position, parent=entry.parent, author=name,
            role="bot" if is_bot else "author" if name and name == owner else "reviewer", kind=message.kind,
            created_at=message.created_at, action=message.action, url=message.url, subject=message.subject,
            id=first_id + position, rowid=first_id + position, identity=identity, markdown=message.markdown,
            association=message.association,
            revision=_fitting(entry.revision), sha=message.sha, hidden=message.hidden, text=text,
            body=None if message.body.rstrip() in (text, "") else message.body,
        )  # fmt: skip


def _shared_hunks(found: Assembled, ids: Iterator[int], rows: list[Row]) -> dict[str | None, tuple[int, int]]:
    """For each hunk, the id of a stored one that begins with it, and its length in bytes. Adds those to `rows`."""
    places: dict[str | None, tuple[int, int]] = {}
    stored, number = "", 0
    for hunk in sorted({thread.code.hunk for thread in found.threads if thread.code.hunk}, reverse=True):
        utf8 = hunk.encode()
        if not stored.startswith(hunk):
            stored, number = hunk, next(ids)
            rows.append(dict(id=number, utf8=utf8))
        places[hunk] = number, len(utf8)
    return places


def _threads(found: Assembled, ids: dict[str, int], hunks: dict[str | None, tuple[int, int]]) -> Iterator[Row]:
    for thread in found.threads:
        code = thread.code
        hunk_id, hunk_bytes = hunks.get(code.hunk, (None, None))
        yield dict(
            id=ids[thread.ref], ref=thread.ref, discussion=found.key,
            own_message=None if thread.message == thread.ref else thread.message, path=code.path,
            line=_fitting(code.line), function=code.function, side=code.side, resolved=thread.resolved,
            outdated=thread.outdated, hunk_id=hunk_id, hunk_bytes=hunk_bytes,
        )  # fmt: skip


def _remarks(found: Assembled, first_id: int, threads: dict[str, int]) -> Iterator[tuple[Row, Row]]:
    """Each remark's row of `remark_rows`, and of `remark_refs`."""
    messages = {entry.ref: (number, entry.message) for number, entry in enumerate(found.entries, first_id)}
    end = 0
    for point in found.remarks:
        message, whole = messages[point.message]
        start = size = None
        if len(whole.remarks) > 1:
            start, size = end + len(BETWEEN_REMARKS) if point.position else 1, len(point.text.encode())
            end = start + size
        row = dict(
            message=message, position=point.position, thread=threads[point.thread] if point.thread else 0,
            own_ref=None if point.ref == point.message else point.ref, quote=point.quote, text_start=start,
            text_bytes=size,
        )  # fmt: skip
        yield row, dict(ref=point.ref, message=message, position=point.position)


def _files(found: Assembled) -> Iterator[Row]:
    commented = {thread.code.path: "commented" for thread in found.threads if thread.code.path}
    for path, basis in (commented | dict.fromkeys(found.head.files, "changed")).items():
        yield dict(discussion=found.key, path=path, basis=basis)


def _commits(found: Assembled) -> Iterator[Row]:
    for position, (ref, commit) in enumerate(found.commits):
        yield dict(
            discussion=found.key, position=position, message=ref, sha=commit.sha, subject=commit.subject,
            patch_id=commit.patch_id or (diffs.patch_id(commit.diff) if commit.diff else None), text=commit.text,
            diff=commit.diff,
        )  # fmt: skip


def _revisions(found: Assembled) -> Iterator[Row]:
    for each in found.head.revisions:
        yield dict(
            discussion=found.key, number=each.number, sha=each.sha, created_at=each.created_at, forced=each.forced
        )


def _votes(found: Assembled) -> Iterator[Row]:
    for entry in found.entries:
        for label, value in {vote.label: vote.value for vote in entry.message.votes}.items():
            yield dict(discussion=found.key, message=entry.ref, label=label, value=_fitting(value) or 0)


def _fitting(number: int | None) -> int | None:
    return number if number is not None and abs(number) <= _LARGEST else None
