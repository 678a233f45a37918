"""The rows of one assembled discussion."""

import json
import sqlite3
from collections.abc import Iterator, Sequence

from ingest import diffs
from kb.merge.model import Assembled
from kb.pipeline.people import Directory
from kb.store.insert import Row, insert

_LARGEST = 2**63 - 1
_CHILDREN = ("threads", "commits", "discussion_files", "revisions", "votes", "platform_links", "messages")


def write(
    db: sqlite3.Connection, found: Assembled, cluster: int, digest: bytes, people: Directory, first_id: int
) -> None:
    """Insert a discussion that has no rows. Its messages' ids count from `first_id`."""
    key, head = found.key, found.head
    author_identity, author, _ = people.look_up(head.author)
    closer_identity, closer, _ = people.look_up(head.closed_by)
    # sqlite-utils and Datasette join a full-text index on the rowid.
    number = db.execute("SELECT coalesce(max(id), 0) + 1 FROM discussions").fetchone()[0]
    discussion = dict(
        key=key, project=head.project, kind=head.kind, number=_fitting(head.number), title=head.title, url=head.url,
        author=author, draft=bool(head.draft), created_at=head.created_at, updated_at=head.updated_at,
        state=head.state, state_reason=head.state_reason, closed_at=head.closed_at, closed_by=closer,
        base_branch=head.base_branch, merge_commit=head.merge_commit, change_id=head.change_id,
        version=_fitting(found.version), labels=json.dumps(head.labels, ensure_ascii=False),
        id=number, rowid=number, cluster=cluster, digest=digest, author_identity=author_identity,
        closer_identity=closer_identity,
    )  # fmt: skip
    tables: dict[str, Iterator[Row]] = {
        "discussions": iter([discussion]),
        "messages": _messages(found, author, first_id, people),
        "threads": _threads(found),
        "remark_rows": _remarks(found),
        "discussion_files": _files(found),
        "commits": _commits(found),
        "revisions": _revisions(found),
        "votes": _votes(found),
        "platform_links": (dict(discussion=key, kind=link.kind, target=link.target) for link in head.links),
    }
    for table, rows in tables.items():
        insert(db, table, list(rows))


def delete(db: sqlite3.Connection, keys: Sequence[str]) -> None:
    """Delete these discussions' rows."""
    rows = [(key,) for key in keys]
    db.executemany("DELETE FROM remark_rows WHERE message IN (SELECT ref FROM messages WHERE discussion = ?)", rows)
    for table in _CHILDREN:
        db.executemany(f"DELETE FROM {table} WHERE discussion = ?", rows)
    db.executemany("DELETE FROM discussions WHERE key = ?", rows)


def _messages(found: Assembled, owner: str | None, first_id: int, people: Directory) -> Iterator[Row]:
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


def _threads(found: Assembled) -> Iterator[Row]:
    for thread in found.threads:
        code = thread.code
        yield dict(
            ref=thread.ref, discussion=found.key, message=thread.message, path=code.path, line=_fitting(code.line),
            function=code.function, side=code.side, resolved=thread.resolved, outdated=thread.outdated, hunk=code.hunk,
        )  # fmt: skip


def _remarks(found: Assembled) -> Iterator[Row]:
    texts = {entry.ref: entry.message.text for entry in found.entries}
    for point in found.remarks:
        yield dict(
            own_ref=None if point.ref == point.message else point.ref, message=point.message, position=point.position,
            thread=point.thread, quote=point.quote, text=None if point.text == texts[point.message] else point.text,
        )  # fmt: skip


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
