"""Groups the versions and attempts of one piece of work, as `supersedes` links tie them, into `proposals`."""

import json
import sqlite3
from collections.abc import Iterable

from kb.derive import queue
from kb.model import LANDED
from kb.store.select import reachable

# A link may name a discussion that is not stored; two versions that both replace it are still one proposal.
_NEIGHBOURS = """
    SELECT target FROM json_each(?1) CROSS JOIN links ON source = value WHERE kind = 'supersedes'
    UNION SELECT source FROM json_each(?1) CROSS JOIN links ON target = value WHERE kind = 'supersedes'"""
_VERSIONS = """
    SELECT d.key, d.decision, p.proposal, p.position,
           EXISTS (SELECT 1 FROM links WHERE target = d.key AND kind = 'supersedes')
    FROM json_each(?) CROSS JOIN discussions d ON d.key = value LEFT JOIN proposals p ON p.discussion = d.key
    ORDER BY d.created_at, d.version, d.key"""


def group(db: sqlite3.Connection, keys: Iterable[str]) -> None:
    """Rewrite the rows of each proposal that one of these discussions belongs to."""
    done: set[str] = set()
    for key in keys:
        if key in done:
            continue
        versions = db.execute(_VERSIONS, [json.dumps(reachable(db, _NEIGHBOURS, key))]).fetchall()
        if not versions:
            continue
        done.update(row[0] for row in versions)
        going_on = [row for row in versions if row[1] != "superseded"]
        going_on = [row for row in going_on if not row[4]] or going_on
        final = ([row for row in versions if row[1] in LANDED] or going_on or versions)[-1]
        # A change that is closed in favour of an older one comes before it.
        if all(row[4] for row in versions[versions.index(final) + 1 :]):
            versions.sort(key=lambda row: row is final)
        proposal = final[0]
        db.executemany(
            "INSERT OR REPLACE INTO proposals (discussion, proposal, position) VALUES (?, ?, ?)",
            [(row[0], proposal, at) for at, row in enumerate(versions, 1) if row[2:4] != (proposal, at)],
        )


def retract(db: sqlite3.Connection, keys_json: str) -> None:
    """Delete these discussions' rows, and have the versions next to them grouped again."""
    queue.add(db, "group", [key for (key,) in db.execute(_NEIGHBOURS, [keys_json])])
    db.execute("DELETE FROM proposals WHERE discussion IN (SELECT value FROM json_each(?))", [keys_json])
