"""A file made by any release opens, whole, in this one. The files in released/ are never made again."""

import json
import lzma
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from kb import KnowledgeBase, KnowledgeBaseError
from kb.store.format import VERSION
from tools.public_columns import public_rows

RELEASED = Path(__file__).parent / "released"
# What a file records, as opposed to what a release reads into it. Later releases may judge better.
RECORDED = ("discussions", "messages", "remarks", "threads", "commits", "discussion_files", "aliases", "corrections")
JUDGED = {"decision", "topic", "topics", "inferred_topics", "stance", "outcome", "point"}


@pytest.fixture(params=range(1, VERSION + 1))
def promised(request, base):
    """Puts that format's file in place, and gives the public rows that it was made with."""
    base.path.write_bytes(lzma.decompress((RELEASED / f"format-{request.param}.db.xz").read_bytes()))
    return json.loads(lzma.decompress((RELEASED / f"format-{request.param}.json.xz").read_bytes()))


def recorded(rows, columns):
    """The rows' recorded values. Of two people with one login, the second has gained a suffix."""
    plain = [{name: row[name] for name in columns if name not in JUDGED} for row in rows]
    for row in plain:
        row |= {name: re.sub(r" \(\S+\)$", "", row[name]) for name in ("author", "closed_by") if row.get(name)}
    return sorted(plain, key=repr)


def raw(base, query):
    with closing(sqlite3.connect(base.path)) as db:
        return db.execute(query).fetchall()


def test_every_record_vector_and_public_column_is_still_there(base, promised):
    status = base.status(check=True)
    assert (status.problems, status.embedded) == ([], 1)
    now = public_rows(base.path)
    for table, rows in promised.items():
        assert not rows or rows[0].keys() <= now[table][0].keys()
    for table in RECORDED:
        assert recorded(now[table], promised[table][0]) == recorded(promised[table], promised[table][0])


def test_it_can_be_searched_by_meaning(base, promised):
    found = base.search("why not unroll loops by default?")
    assert (found.mode, found[0].discussion) == ("hybrid", "example/tern#101")


def test_what_is_new_is_filled_from_the_kept_inputs_and_cursors_stay(base, promised):
    cursors = raw(base, "SELECT name, cursor FROM sources")
    assert base.sql("SELECT host FROM people WHERE name = 'ivarnhagen'") == [{"host": "github.com"}]
    assert base.sql("SELECT 1 FROM revisions") and base.history("example/tern#124").steps
    assert raw(base, "SELECT name, cursor FROM sources") == cursors


def test_its_kept_inputs_correction_and_tombstone_survive_a_rebuild(base, promised):
    assert base.rebuild(embed=False).failures == []
    base.ingest(RELEASED.parents[2] / "examples" / "mail", embed=False)
    now = public_rows(base.path)
    assert {row["key"] for row in promised["discussions"]} == {row["key"] for row in now["discussions"]}
    assert "Defaults" in base.show("example/tern#101").topics


def test_an_older_file_that_cannot_be_written_is_told_how_to_get_an_upgraded_copy(tmp_path, monkeypatch):
    path, copy = tmp_path / "old.db", tmp_path / "copy.db"
    path.write_bytes(original := lzma.decompress((RELEASED / "format-1.db.xz").read_bytes()))
    # Permissions do not bind root, as whom CI runs.
    monkeypatch.setattr("os.access", lambda target, mode: Path(target) not in (path, tmp_path))
    with KnowledgeBase(path) as old:
        with pytest.raises(KnowledgeBaseError, match="snapshot"):
            old.show("example/tern#101")
        monkeypatch.undo()
        old.snapshot(copy)
    with KnowledgeBase(copy) as new:
        assert new.show("example/tern#101").decision == "rejected"
    assert path.read_bytes() == original


def first_format(base, script=""):
    base.path.write_bytes(lzma.decompress((RELEASED / "format-1.db.xz").read_bytes()))
    with closing(sqlite3.connect(base.path)) as db:
        db.executescript(script)


def test_an_upgrade_keeps_no_link_that_only_the_earlier_rules_saw(base):
    first_format(base, "INSERT INTO links VALUES ('example/tern#112', 'example/tern#101', 'supersedes')")
    assert base.sql("SELECT 1 FROM links WHERE target = 'example/tern#101' AND kind = 'supersedes'") == []
    assert base.sql("SELECT 1 FROM links WHERE kind = 'reverts'")


def test_a_users_views_read_the_same_after_an_upgrade(base):
    first_format(
        base,
        """CREATE VIEW "my hunks" AS SELECT t.ref, hunk, text FROM threads t JOIN remarks ON thread = t.ref;
           CREATE VIEW my_count AS SELECT count(*) FROM threads;
           CREATE TRIGGER my_guard INSTEAD OF DELETE ON my_count BEGIN SELECT 1; END;
           CREATE TABLE gone (x); CREATE VIEW my_broken AS SELECT x FROM gone; DROP TABLE gone;""",
    )
    queries = ['SELECT * FROM "my hunks" ORDER BY 1, 3', "SELECT * FROM my_count"]
    queries.append("SELECT sql FROM sqlite_master WHERE name LIKE 'my%' ORDER BY name")
    before = [raw(base, query) for query in queries]
    assert base.show("example/tern#101").decision == "rejected"
    assert all(before) and [raw(base, query) for query in queries] == before


def test_an_upgraded_file_has_no_free_room(base):
    first_format(base)
    assert base.sql("SELECT * FROM pragma_freelist_count, pragma_auto_vacuum") == [
        {"freelist_count": 0, "auto_vacuum": 2}
    ]
