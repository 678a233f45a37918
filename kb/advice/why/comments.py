"""What was said in review about some code: the threads nearest to it, and the comments that use its names."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kb.advice import threads
from kb.advice.as_of import AsOf
from kb.advice.precedents import lines
from kb.advice.results import NameMention, Precedent
from kb.advice.substance import substance
from kb.model import DISOWNED
from kb.queries.evidence import quote_of
from kb.search.index import TEXT
from kb.text import quoting

# A thread this many lines away counts half.
_NEAR = 10
_FAR = 300
_BY_MATCH = {"code": 0.5, "function": 0.25, "file": 0}
_MOST_NAMES = 12
# A name in more messages than these is an everyday word of the project, or of little note outside its own review.
_COMMON, _RARE = 100, 12
_FEWEST_WORDS = 6
_CODE_SPAN = re.compile(r"`[^`]*+`")
_STATEMENT = 60
_NAMING = f"""
    SELECT m.ref, m.discussion, d.title, d.project, m.text
    FROM (SELECT rowid FROM {TEXT}(?) LIMIT {_COMMON + 1}) f CROSS JOIN messages m ON m.id = f.rowid
    CROSS JOIN discussions d ON d.key = m.discussion
    WHERE m.role != 'bot' AND coalesce(m.hidden, '') NOT IN {DISOWNED}
    ORDER BY m.kind = 'inline', m.created_at, m.ref
"""


class AskedCode(NamedTuple):
    """The code asked about: its files then and now, its lines, and where it began when it was written."""

    paths: Collection[str]
    texts: Sequence[str]
    function: str | None = None
    line: int | None = None


def nearest_threads(db: sqlite3.Connection, key: str, code: AskedCode) -> list[Precedent]:
    """Return the threads on the code's files in a discussion and its earlier versions, nearest first.

    Line numbers shift while a change is reviewed, so the same words count for more than the same number.
    """
    as_of, function = AsOf(db), threads.short_name(code.function)
    mine = {lines.parse(text.strip()).words for text in code.texts}
    found = []
    for thread in threads.on_files(db, threads.with_earlier_versions(db, key), code.paths):
        if opening := threads.opening(as_of, thread):
            above = [at for at, each in enumerate(lines.ending(thread.tail, 3)) if each.words in mine]
            distance = abs(thread.line - code.line) if thread.line and code.line else _FAR
            match = "function" if function and function == threads.short_name(thread.function) else "file"
            if above:
                match, distance = "code", above[0]
            nearness = _BY_MATCH[match] + 0.45 / (1 + distance / _NEAR)
            score = nearness + 0.05 * substance(opening.text, opening.point)
            found.append(threads.describe(as_of, thread, opening, match, score))
    return sorted(found, key=lambda each: (-each.score, each.thread))


def mentions(
    db: sqlite3.Connection, names: Iterable[str], keys: Sequence[str], shown: Collection[str]
) -> Iterator[NameMention]:
    """Yield the sentences that use these names: in the discussions `keys`, then for rare names in their project.

    The messages in `shown` are passed over.
    """
    own = {each for key in keys for each in threads.with_earlier_versions(db, key)}
    sql = "SELECT project FROM discussions WHERE key IN (SELECT value FROM json_each(?))"
    projects = {project for (project,) in db.execute(sql, [json.dumps(keys)])}
    found = []
    for name in list(dict.fromkeys(names))[:_MOST_NAMES]:
        rows = db.execute(_NAMING, [f'"{lines.normalize(name)}"']).fetchall()
        for ref, key, title, project, text in rows if len(rows) < _COMMON else ():
            if key in own or (len(rows) <= _RARE and (project in projects or not projects)):
                found.append(((key not in own, len(rows)), name, ref, key, title, text))
    seen = set(shown)
    for _, name, ref, key, title, text in sorted(found, key=lambda each: each[0]):
        word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        naming = (
            each for each in quoting.read(text) if word.search(_CODE_SPAN.sub(_if_short, each)) and _is_prose(each)
        )
        sentence = None if ref in seen else next(naming, None)
        if sentence and sentence not in seen and (quote := quote_of(db, ref, quoting.with_reason(sentence, text))):
            seen.update((ref, sentence))
            yield NameMention(name=name, discussion=key, title=title, quote=quote)


def _if_short(code: re.Match[str]) -> str:
    """Return a span of code unless it is a whole statement, which has its names in passing."""
    return code[0] if len(code[0]) < _STATEMENT else ""


def _is_prose(sentence: str) -> bool:
    """Whether it is more than a pasted line of code or of a log."""
    words = sentence.split()
    return len(words) >= _FEWEST_WORDS and 2 * sum(word.strip(".,:?").isalpha() for word in words) > len(words)
