"""Keeps `git_names`: the names under which a commit may be found in a discussion, and what it reverts."""

import json
import re
import sqlite3
from collections.abc import Iterator

from ingest import references
from kb.derive import fingerprints, queue
from kb.derive.links.resolving import NAMES_OF_CHANGED
from kb.store.insert import insert
from kb.store.select import reachable

# How long after committing a patch its author may still post it.
POSTED_LATE = "30 days"

_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{7,64})\b", re.M)
_PARTIAL_REVERT = re.compile(r"^[^\"]*\bpart(?:ly|ial)", re.I)
_REVERTED = """
    SELECT target.git_commit FROM json_each(?)
    CROSS JOIN git_names revert ON revert.git_commit = value AND revert.kind = 'reverts'
    CROSS JOIN git_names target ON target.name = revert.name AND target.kind = 'sha'"""


def name(db: sqlite3.Connection, subject: str) -> None:
    """Rewrite the names of the commit with this `id`, which may have been deleted, and have it matched."""
    number = int(subject)
    _publish_reverted(db, number)
    db.execute("DELETE FROM git_names WHERE git_commit = ?", [number])
    query = "SELECT sha, subject, text, patch_id, authored_at FROM git_commits WHERE id = ?"
    if row := db.execute(query, [number]).fetchone():
        rows = [{"git_commit": number, "kind": kind, "name": value} for kind, value in _names(*row)]
        insert(db, "git_names", rows, on_conflict="IGNORE")
        _publish_reverted(db, number)
    queue.add(db, "match", [subject])


def alert(db: sqlite3.Connection, keys_json: str) -> None:
    """Have every commit matched again that came, or could have come, from one of these discussions."""
    if not db.execute("SELECT 1 FROM git_names UNION ALL SELECT 1 FROM git_matches LIMIT 1").fetchone():
        return
    db.execute(
        f"""WITH {NAMES_OF_CHANGED},
            patches AS (SELECT c.patch_id, c.message FROM changed CROSS JOIN commits c ON c.discussion = key),
            rows AS (SELECT d.number, d.change_id FROM changed CROSS JOIN discussions d USING (key)),
            offered (name) AS (
                SELECT name FROM names UNION SELECT '#' || number FROM rows UNION SELECT change_id FROM rows
                UNION SELECT patch_id FROM patches
                UNION SELECT m.created_at FROM patches CROSS JOIN messages m ON m.ref = patches.message)
            INSERT OR IGNORE INTO pending (step, subject)
            SELECT 'match', git_commit FROM offered CROSS JOIN git_names USING (name)
            UNION ALL SELECT 'match', git_commit FROM changed CROSS JOIN git_matches ON discussion = key
            UNION ALL SELECT 'match', c.id FROM changed CROSS JOIN fingerprint_lists f ON f.discussion = changed.key
            CROSS JOIN json_each(f.fingerprints) j
            CROSS JOIN git_names n ON n.name = j.value CROSS JOIN git_commits c ON c.id = n.git_commit
            WHERE n.kind = 'sha' OR date(c.committed_at, '+{POSTED_LATE}', '+1 day') >= f.created_at""",
        [keys_json],
    )


def _names(sha: str, subject: str, text: str, patch_id: str | None, authored_at: str) -> Iterator[tuple[str, str]]:
    yield "sha", fingerprints.of_sha(sha)
    yield "subject", fingerprints.of_subject(subject)
    yield "date", authored_at
    if patch_id:
        yield "patch_id", patch_id
    for mention in (*references.in_commit(subject, text), *references.in_trailers(text)):
        if mention.change_id:
            yield "change_id", mention.change_id
        elif mention.name:
            yield "trailer" if mention.is_certain else "link", mention.name
        elif mention.number and mention.repository:
            yield "trailer", f"{mention.repository}{mention.sign}{mention.number}"
        elif mention.number:
            yield "number", f"#{mention.number}"
    if not _PARTIAL_REVERT.match(subject):
        yield from (("reverts", fingerprints.of_sha(undone)) for undone in _REVERTS.findall(text))


def _publish_reverted(db: sqlite3.Connection, number: int) -> None:
    """Have the discussions published again whose commits this one reverts, or puts back."""
    sql = "SELECT discussion FROM json_each(?) CROSS JOIN git_matches ON git_commit = value"
    undone = db.execute(sql, [json.dumps(reachable(db, _REVERTED, number))])
    queue.add(db, "publish", [key for (key,) in undone])
