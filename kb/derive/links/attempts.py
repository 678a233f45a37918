"""Which later change a closed one was opened again as, where nobody says so."""

import json
import sqlite3
from collections.abc import Sequence

from kb.derive import fingerprints

_LIKE_TITLE = 0.5


def following(db: sqlite3.Connection, key: str, names: Sequence[tuple[str, str]]) -> dict[str, str]:
    """The next attempt, under the fingerprint that leads to it. Each name comes with the latest time to look at."""
    leads = {other: name for name, until in names for other, _ in fingerprints.holders(db, name, until) if other != key}
    if not leads:
        return {}
    # The same change for another branch is a backport, unless its author only mended the choice of branch.
    rows = db.execute(
        """SELECT o.key, o.author = d.author, o.title, d.title, o.state = 'merged'
           FROM json_each(?) CROSS JOIN discussions o ON o.key = value CROSS JOIN discussions d ON d.key = ?
           WHERE o.project IS d.project AND o.kind = d.kind AND (o.created_at, o.key) > (d.created_at, d.key)
             AND (o.base_branch IS d.base_branch
                  OR o.author = d.author AND julianday(o.created_at) - julianday(d.closed_at) BETWEEN -0.05 AND 1)
             AND coalesce(o.closed_at > d.closed_at OR o.state = 'merged', 1)
           ORDER BY o.created_at, o.key""",
        [json.dumps(list(leads)), key],
    )
    for other, same_author, title, own_title, is_merged in rows.fetchall():
        had, has = fingerprints.patch_subjects(db, key), fingerprints.patch_subjects(db, other)
        shared = [subject for name, subject in had.items() if name in has]
        if same_author and fingerprints.of_subject(title or "") == fingerprints.of_subject(own_title or ""):
            return {leads[other]: other}
        is_distinct = any(map(fingerprints.is_distinct, shared))
        # A change that is stacked on this one, or opened by mistake from the same fork, also has its commits.
        is_alike = fingerprints.similarity(title or "", own_title or "") >= _LIKE_TITLE
        takes_its_place = is_merged or (is_alike and (same_author or fingerprints.is_distinct(title or "")))
        if is_distinct and takes_its_place and 2 * len(shared) > len(had):
            return {leads[other]: other}
    return {}
