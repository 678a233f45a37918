"""Accounts that say they are people and behave like scripts."""

import re
import sqlite3
from collections import Counter

FEWEST_DISCUSSIONS = 10
SAMPLE = 60
TEMPLATES = 4
TEMPLATE_SHARE = 0.85
# People repeat themselves too ("LGTM, thanks!", a Reviewed-by line), but not at this length.
SHORTEST_TEMPLATE = 80

_VARYING = re.compile(r"https?://\S+|[@#]\S+|\S*\d\S*")


def writes_from_templates(db: sqlite3.Connection, name: str) -> bool:
    """Whether this person's latest comments, on many discussions, nearly all come from a few templates."""
    rows = db.execute(
        """SELECT discussion, substr(text, 1, 300) FROM messages
           WHERE author = ? AND kind != 'event' AND text != '' ORDER BY created_at DESC, ref LIMIT ?""",
        [name, SAMPLE],
    ).fetchall()
    long = [text for _, text in rows if len(text) >= SHORTEST_TEMPLATE and "-by: " not in text]
    if len({key for key, _ in rows}) < FEWEST_DISCUSSIONS or len(long) < TEMPLATE_SHARE * len(rows):
        return False
    openings = Counter(tuple(_VARYING.sub(" ", text).split()[:8]) for text in long)
    repeated = [count for words, count in openings.most_common(TEMPLATES) if count > 2 and len(words) == 8]
    return sum(repeated) >= TEMPLATE_SHARE * len(rows)
