"""How much of what `precedents` shows bears on the code, beside the latest comments on the same file.

    python -m benchmarks.precedents DB            score by the judgements in precedents_judged.tsv
    python -m benchmarks.precedents DB --sheet    print what is yet to be judged, without saying who showed it
    python -m benchmarks.precedents DB --speed    time the whole command on 50 hunks, beside a search

A case is the hunk of an inline comment from the history's last year, asked with the history that ends a second
before its pull request was opened. A comment bears on a hunk if it is about code that the hunk has (in any version
or file), or about the same logic, so that whoever changes those lines could use it. Being in the same file, class
or long function is not enough, and nor is a remark that means nothing out of its conversation.
"""

import argparse
import hashlib
import sqlite3
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import REVIEWKB, cost
from benchmarks.reviewers import just_before
from kb import KnowledgeBase
from kb.render.text import clip

_JUDGED = Path(__file__).with_name("precedents_judged.tsv")
_FITTED = 600
_CASES = 100
_SHOWN = 3
_TIMED_HUNKS = 50
_LINES = 40
_INLINE = """FROM threads t JOIN messages m ON m.ref = t.message JOIN discussions d ON d.key = t.discussion
             WHERE m.kind = 'inline' AND m.role != 'bot' AND t.hunk LIKE '@@%'"""


class Case(NamedTuple):
    ref: str
    path: str
    hunk: str
    opened_at: str

    @property
    def diff(self) -> str:
        return f"--- a/{self.path}\n+++ b/{self.path}\n{self.hunk}\n"


def shuffled(ref: str) -> bytes:
    return hashlib.sha256(ref.encode()).digest()


def cases(db: sqlite3.Connection) -> list[Case]:
    """Return a hundred hunks in a fixed random order, past those on which the ranking was fitted and tuned."""
    sql = f"""SELECT t.ref, t.path, t.hunk, d.created_at {_INLINE}
              AND m.created_at >= (SELECT date(max(created_at), '-1 year') FROM discussions)"""
    return sorted((Case(*row) for row in db.execute(sql)), key=lambda case: shuffled(case.ref))[
        _FITTED : _FITTED + _CASES
    ]


def shown(base: KnowledgeBase, case: Case) -> dict[str, list[str]]:
    """For each system, the refs of threads and the keys of warnings."""
    until = just_before(case.opened_at)
    hunks = base.precedents(case.diff, _SHOWN, until=until).hunks
    ours = [each.discussion for hunk in hunks for each in hunk.warnings]
    ours += [each.thread for hunk in hunks for each in hunk.precedents]
    sql = f"SELECT t.ref {_INLINE} AND t.path = ? AND m.created_at <= ? ORDER BY m.created_at DESC, t.ref LIMIT ?"
    latest = [ref for (ref,) in base.connection.execute(sql, [case.path, until, _SHOWN])]
    return {"precedents": ours, "latest on the file": latest}


def short(ref: str) -> str:
    return ref.rpartition("/")[2]


def judgements() -> dict[tuple[str, str], bool]:
    rows = (line.split("\t") for line in _JUDGED.read_text().splitlines() if not line.startswith("#"))
    return {(case, item): verdict == "1" for case, item, verdict in rows}


def score(base: KnowledgeBase) -> None:
    judged = judgements()
    answers = [(case, shown(base, case)) for case in cases(base.connection)]
    for system in answers[0][1]:
        verdicts = [[judged.get((short(case.ref), short(ref))) for ref in lists[system]] for case, lists in answers]
        known = [verdict for each in verdicts for verdict in each if verdict is not None]
        print(
            f"{system:<19} speaks on {sum(map(bool, verdicts))} of {len(verdicts)} hunks, "
            f"with something that bears on {sum(map(any, verdicts))}; {sum(known)} of {len(known)} shown bear on the "
            f"code ({sum(known) / max(len(known), 1):.0%}); {sum(map(len, verdicts)) - len(known)} not judged"
        )


def sheet(base: KnowledgeBase) -> Iterator[str]:
    judged = judgements()
    for case in cases(base.connection):
        refs = {ref for each in shown(base, case).values() for ref in each}
        waiting = sorted((ref for ref in refs if (short(case.ref), short(ref)) not in judged), key=shuffled)
        items = [_item(base.connection, ref) for ref in waiting]
        if items:
            yield f"=== {short(case.ref)} {case.path}"
            yield from _abridged(case.hunk, {line[1:].strip() for _, code, _ in items for line in code})
        for ref, (where, code, text) in zip(waiting, items, strict=True):
            yield f">>> {short(ref)} {where}"
            yield from (f"  | {clip(line, 110)}" for line in code)
            yield f"  {clip(text, 300)}"


def _item(db: sqlite3.Connection, ref: str) -> tuple[str, list[str], str]:
    sql = "SELECT path, function, hunk, text FROM threads t JOIN remarks r USING (ref) WHERE ref = ?"
    for path, function, hunk, text in db.execute(sql, [ref]):
        return f"{path} {function or ''}", [line for line in (hunk or "").split("\n") if line[1:].strip()][-2:], text
    return (
        "(a change that was turned down)",
        [],
        db.execute("SELECT title FROM discussions WHERE key = ?", [ref]).fetchone()[0],
    )


def _abridged(hunk: str, wanted: set[str]) -> Iterator[str]:
    """A long hunk's header and end, and above those the lines that any comment on the sheet ends on."""
    lines = [line for line in hunk.split("\n") if line[1:].strip()]
    for index, line in enumerate(lines):
        if not index or index >= len(lines) - _LINES or (len(line[1:].strip()) > 8 and line[1:].strip() in wanted):
            yield line[0] + clip(line[1:], 110)


def speed(base: KnowledgeBase) -> None:
    """Hunks that drew comments are the slow kind: they lie in the files with the longest history."""
    with tempfile.TemporaryDirectory() as folder:
        patch = Path(folder, "hunks.diff")
        patch.write_text("".join(case.diff for case in cases(base.connection)[:_TIMED_HUNKS]), encoding="utf-8")
        for arguments in (["precedents", str(patch)], ["search", "fee estimation", "--mode", "keyword"]):
            # The first run may have to build the search cache.
            runs = [cost([*REVIEWKB, *arguments, "--db", str(base.path)]) for _ in range(6)][1:]
            seconds, megabytes = statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs)
            print(f"{arguments[0]:<11} {seconds:.2f} s  {megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("db")
    parser.add_argument("--sheet", action="store_true")
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    with KnowledgeBase(options.db) as base:
        if options.sheet:
            print(*sheet(base), sep="\n")
        elif options.speed:
            speed(base)
        else:
            score(base)


if __name__ == "__main__":
    main()
