"""What is stored once, or by number, reads back whole."""

import os
import sqlite3
from contextlib import closing

import pytest
import zstandard

from kb import KnowledgeBaseError
from kb.store import compaction, packs
from tests.made_up import BEN, column, comment, feed, mail, pull, records, rows

TOP = "@@ -0,0 +1,9 @@\n+/* größe */\n+int size = 64;"
HUNKS = [TOP, f"{TOP}\n+int mask = 63;", f"{TOP}\n+int mask = 63;\n+int head;", f"{TOP}\n+long mask;", TOP]


def reviewed(hunks, updated=500):
    inline = [comment(n, "bokoro", "Why?", path="src/ring.c", diff_hunk=hunk) for n, hunk in enumerate(hunks, 1)]
    return pull(inline, updated=updated)


def test_a_hunk_that_begins_a_longer_one_is_stored_once(base):
    feed(base, reviewed(HUNKS))
    assert column(base, "SELECT hunk FROM threads ORDER BY ref") == HUNKS
    assert column(base, "SELECT count(*) FROM hunks") == [2]


def test_a_rewritten_discussion_leaves_no_hunk_or_ref_behind(base):
    feed(base, reviewed(HUNKS))
    feed(base, reviewed(HUNKS[:1], updated=600))
    assert column(base, "SELECT CAST(utf8 AS TEXT) FROM hunks") == [TOP]
    assert sorted(column(base, "SELECT ref FROM remark_refs")) == sorted(column(base, "SELECT ref FROM remarks"))


def test_each_remark_of_a_mail_has_its_own_words(base):
    reply = "> Größe 64?\n\nZu groß — 32 reicht.\n\n> And the mask?\n\nIt follows.\nAlways.\n\n> Tests?\n\n很好"
    feed(base, mail("a", body="Größe 64?\n\nAnd the mask?\n\nTests?"), mail("b", body=reply, sender=BEN, refs=["a"]))
    assert rows(base, "SELECT ref, text FROM remarks WHERE message = 'b@x' ORDER BY position") == [
        ("b@x", "Zu groß — 32 reicht."),
        ("b@x#2", "It follows.\nAlways."),
        ("b@x#3", "很好"),
    ]


@pytest.mark.parametrize("between", [" ", "\n"])
def test_the_sentence_that_raises_a_point_reads_back_whether_or_not_it_was_wrapped(base, between):
    request = f"Please rename größe to capacity in this function and in{between}all of its callers as well."
    text = f"Die Größe — I have read through all of this file twice by now. {request}"
    feed(base, pull([comment(1, "bokoro", text, path="src/ring.c", diff_hunk=TOP)]))
    assert column(base, "SELECT point_text FROM threads") == [request.replace("\n", " ")]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM remarks WHERE ref = 'x'",
        "SELECT * FROM remarks WHERE message = 'x'",
        "SELECT * FROM remarks WHERE thread IN (SELECT ref FROM threads WHERE discussion = 'x')",
        "SELECT (SELECT count(*) FROM remarks WHERE thread = t.ref) FROM threads t WHERE path = 'x'",
        "SELECT * FROM threads JOIN remarks USING (ref) WHERE discussion = 'x'",
        "SELECT * FROM messages m LEFT JOIN threads t ON t.message = m.ref WHERE m.discussion = 'x'",
    ],
)
def test_the_views_are_searched_by_index(base, sql):
    feed(base, *(reviewed(HUNKS).replace("/pull/7", f"/pull/{n}").replace("ring.c", f"{n}.c") for n in range(40)))
    steps = [step for *_, step in rows(base, f"EXPLAIN QUERY PLAN {sql}")]
    assert [step for step in steps if step.startswith(("SCAN", "MATERIALIZE")) or "AUTOMATIC" in step] == []


def test_a_forgotten_input_leaves_its_pack_and_the_others_stay(base, monkeypatch):
    monkeypatch.setattr(packs, "PACK_BYTES", 600)
    feed(base, "".join(mail(f"m{n}", f"Subject {n}", f"Word number{n}.") for n in range(12)))
    assert 1 < column(base, "SELECT count(*) FROM packs")[0] < 12
    base.forget(discussion="m5@x")
    kept = b"".join(map(zstandard.decompress, column(base, "SELECT zstd FROM packs")))
    assert [n for n in range(12) if f"number{n}.".encode() not in kept] == [5]
    before = records(base.path)
    assert base.rebuild(embed=False).failures == []
    assert records(base.path) == before


def test_a_large_file_gives_back_its_free_pages_once_it_has_doubled(base, monkeypatch):
    def free_pages_after_ingest(number, kilobytes):
        with closing(sqlite3.connect(base.path)) as db:
            db.executescript("CREATE TABLE scratch AS SELECT zeroblob(500000); DROP TABLE scratch")
        feed(base, mail(f"m{number}", f"Subject {number}", os.urandom(kilobytes * 500).hex(" ", 20)))
        return column(base, "PRAGMA freelist_count")[0]

    feed(base, mail("first"))
    assert free_pages_after_ingest(1, 1) > 0
    monkeypatch.setattr(compaction, "WORTH_IT_BYTES", 0)
    assert free_pages_after_ingest(2, 1) == 0
    assert free_pages_after_ingest(3, 1) > 0
    assert free_pages_after_ingest(4, 2000) == 0
    assert base.status(check=True).problems == []


def test_an_index_with_another_programs_collation_is_named_as_the_cause(base, monkeypatch):
    feed(base, mail("first"))
    monkeypatch.setattr(compaction, "WORTH_IT_BYTES", 0)
    with closing(sqlite3.connect(base.path)) as db:
        db.create_collation("backwards", lambda a, b: (a < b) - (a > b))
        db.executescript(
            """CREATE TABLE "my notes" AS SELECT 'x' AS note;
               CREATE INDEX mine ON "my notes" (note COLLATE backwards)"""
        )
        with pytest.raises(KnowledgeBaseError, match="an index that only another program can sort"):
            feed(base, mail("second", "Tides"))
        db.execute("DROP INDEX mine")
    base.sync(embed=False)
    assert base.status(check=True).problems == []
    assert column(base, "SELECT count(decision) FROM decisions") == [2]
