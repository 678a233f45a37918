"""Which project a change belongs to, and how to tell the user what was made of it."""

import json
from collections import Counter

from kb.advice.as_of import AsOf
from kb.advice.change import Change
from kb.advice.reviewers import related
from kb.search.reader import Reader
from kb.text.plurals import counted

_CLOSEST = 10


def project_of(reader: Reader, asked: Change, until: str | None) -> str | None:
    """Return the project of a change's discussion, else of most of the work like it. None if the file has only one."""
    db = reader.db
    first, last = db.execute(
        "SELECT (SELECT min(project) FROM discussions), (SELECT max(project) FROM discussions)"
    ).fetchone()
    if first == last:
        return None
    if asked.key:
        weights = {asked.key: 1.0}
    else:
        as_of, allowed = AsOf.of(reader, until, None, None)
        weights = related.by_paths(as_of, asked.paths).weights
        weights = weights or related.by_folders(db, asked.paths, are_known=False).weights
        if not weights and (asked.title or related.may_go_by_names(db, asked)):
            weights = dict(Counter(related.by_words(reader, asked, allowed, None).weights).most_common(_CLOSEST))
    totals: dict[str, float] = {}
    sql = "SELECT key, project FROM discussions WHERE key IN (SELECT value FROM json_each(?)) AND project IS NOT NULL"
    for key, project in db.execute(sql, [json.dumps(list(weights))]):
        totals[project] = totals.get(project, 0) + weights[key]
    return max(sorted(totals), key=totals.__getitem__, default=None)


def in_words(asked: Change, has_known_files: bool, author: str | None, project: str | None) -> str:
    """Return a sentence or two on how the input was read."""
    count = len(asked.paths)
    paths = counted(count, "path")
    what = {
        "diff": f"a diff of {paths}",
        "revision": f'commits that change {paths} ("{asked.title}")',
        "discussion": f"the discussion {asked.key}",
        "paths": paths,
        "description": "a description",
    }[asked.kind]
    parts = [f"Read as {what}", project and f"within {project}", author and f"leaving out {author}"]
    unknown = f" No stored review is known to touch {'it' if count == 1 else 'them'}."
    return ", ".join(filter(None, parts)) + "." + (unknown if count and not has_known_files else "")
