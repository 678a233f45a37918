"""What is indexed of each message: its own words, its heading, and the quotes and code that it answers."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kb.model import DISOWNED
from kb.search import passages

# An answer is about the end of what it quotes, and a comment about the last lines of its hunk.
_QUOTE_TAIL = 400
_HUNK_TAIL = 400
_COMMIT_TEXT = 400
_MOST_COMMITS = 30
_MOST_FILES = 20
_CHANGED_FUNCTION = re.compile(r"\n@@ [-+0-9, ]{1,60}@@ ([^\n(]{1,120})")

_MESSAGES = f"""
    SELECT d.id, d.title, m.id, m.ref, m.parent, iif(m.kind = 'mail', m.subject, NULL), m.text
    FROM discussions d JOIN messages m ON m.discussion = d.key
    WHERE d.key IN (SELECT value FROM json_each(?)) AND m.kind != 'event'
        AND coalesce(m.hidden, '') NOT IN {DISOWNED}
    ORDER BY d.key, m.position
"""
_CONTEXT = f"""
    SELECT m.id, substr(r.quote, -{_QUOTE_TAIL}), t.path, t.function,
        iif(t.message = m.ref, substr((SELECT hunk FROM threads WHERE ref = t.ref), -{_HUNK_TAIL}), NULL)
    FROM messages m CROSS JOIN remark_rows r ON r.message = m.id CROSS JOIN thread_rows t ON t.id = r.thread
    WHERE m.discussion IN (SELECT value FROM json_each(?)) AND (r.quote IS NOT NULL OR r.thread)
    ORDER BY m.discussion, m.position, r.position
"""
_COMMITS = f"""
    SELECT coalesce(c.message, (SELECT ref FROM messages WHERE discussion = c.discussion ORDER BY position)),
        iif(c.message IS NULL, c.subject || ' ' || coalesce(substr(c.text, 1, {_COMMIT_TEXT}), ''), NULL), c.diff
    FROM commits c
    WHERE c.discussion IN (SELECT value FROM json_each(?)) AND (c.message IS NOT NULL OR c.position < {_MOST_COMMITS})
    ORDER BY c.discussion, c.position
"""
_FILES = f"""
    SELECT (SELECT ref FROM messages WHERE discussion = j.value ORDER BY position), (
        SELECT group_concat(path, ' ') FROM (
            SELECT path FROM discussion_files WHERE discussion = j.value AND basis = 'changed'
            ORDER BY path LIMIT {_MOST_FILES}))
    FROM json_each(?) j
"""


class Document(NamedTuple):
    """What is indexed of one message.

    Ids are those of `messages` and `discussions`. `heading` is None unless the message is its own head. A message that
    proposes a change counts as quoting its commits' messages, and their files and functions.
    """

    message: int
    discussion: int
    head: int
    parent: int
    heading: str | None
    text: str
    quotes: str
    code: str

    def passages(self) -> list[str]:
        """The texts to embed. A head's first is its heading, even if that is empty."""
        own = passages.split(self.text)
        return own if self.heading is None else [self.heading[: passages.SIZE], *own]


def load(db: sqlite3.Connection, keys: Sequence[str]) -> Iterator[Document]:
    """The documents of these discussions. A message with no words is one only if it is a head."""
    # A search imports this module and never comes here, so it is spared compiling these patterns.
    from ingest.mail import subjects

    wanted = [json.dumps(list(keys))]
    quotes, code = _context(db.execute(_CONTEXT, wanted))
    rows = db.execute(_MESSAGES, wanted).fetchall()
    ids = {row[3]: row[2] for row in rows}
    for ref, described, diff in db.execute(_COMMITS, wanted):
        if ref in ids:
            quotes[ids[ref]] += filter(None, [described, *dict.fromkeys(_CHANGED_FUNCTION.findall(diff or ""))])
    for ref, paths in db.execute(_FILES, wanted):
        if paths and ref in ids:
            quotes[ids[ref]].append(paths)
    heads: dict[tuple[int, str], int] = {}
    for discussion, title, id, _, parent, subject, text in rows:
        heading = (subject and subjects.parse(subject).title) or title or ""
        head = heads.setdefault((discussion, heading), id)
        if text or head == id:
            yield Document(
                id,
                discussion,
                head,
                ids.get(parent, id),
                heading if head == id else None,
                text,
                "\n".join(quotes.get(id, ())),
                "\n".join(code.get(id, ())),
            )


def _context(rows: sqlite3.Cursor) -> tuple[dict[int, list[str]], dict[int, dict[str, None]]]:
    quotes = defaultdict(list)
    code: dict[int, dict[str, None]] = defaultdict(dict)
    for id, quote, *place in rows:
        if quote and not (place[-1] and quote[-40:] in place[-1]):
            quotes[id].append(quote)
        for part in place:
            if part:
                code[id][part] = None
    return quotes, code
