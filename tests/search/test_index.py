import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from kb import KnowledgeBase
from kb.search import cache_paths, changes, index
from kb.search.catalog import cache, quantize
from kb.search.engine import Searcher
from kb.store.connection import open_reader, writing
from tests.search.archive import SMALL, crowd, discussion, ids, ingest, said

EDITED = {**SMALL[0], "updated_at": "2025-01-01T00:00:00Z", "messages": [said("mutex", "A spinlock now.", "pia")]}


@pytest.fixture
def builds(monkeypatch):
    """Caches even a small catalog, and counts the times that one is built from nothing."""
    made = []
    build = cache.build
    monkeypatch.setattr(cache, "SMALLEST", 1)
    monkeypatch.setattr(quantize, "SAMPLE", 100)
    monkeypatch.setattr(cache, "build", lambda db: made.append(1) or build(db))
    return made


def fresh(path, query="cache lock"):
    with KnowledgeBase(path) as base:
        return base.search(query, 30, facets=True)


def test_edited_words_leave_the_index(small):
    ingest(small, EDITED)
    assert ids(small.search("sluggish", mode="keyword")) == []
    assert ids(small.search("spinlock")) == ["mutex"]
    assert index.problems(small.connection) == []


def test_rows_changed_behind_its_back_are_noticed_and_mended(small):
    with writing(small.path) as db:
        db.execute("UPDATE messages SET text = 'Tampered' WHERE ref LIKE '%#mutex'")
        assert "1 messages are missing from the search index" in index.problems(db)[0]
    ingest(small, EDITED)
    assert index.problems(small.connection) == []
    assert ids(small.search("sluggish", mode="keyword")) == []


def test_forgetting_leaves_no_words_vectors_or_cache(small, builds):
    small.search("mutex")
    file = cache_paths.catalog_file(small.connection)
    assert file.exists()
    small.forget(person="pia")
    assert not file.exists()
    assert b"sluggish" not in small.path.read_bytes()
    assert small.sql("SELECT count(*) AS n FROM search_vectors") == [{"n": 10}]
    assert index.problems(small.connection) == []


def test_the_full_text_tables_lead_to_the_public_ones(small):
    sql = "SELECT title FROM discussions WHERE id IN (SELECT rowid FROM discussions_fts('comma'))"
    assert small.sql(sql) == [{"title": "[Parser] Accept trailing commas"}]
    sql = "SELECT author FROM messages WHERE id IN (SELECT rowid FROM messages_fts('mutex'))"
    assert small.sql(sql) == [{"author": "pia"}]


def test_a_running_searcher_catches_up_with_every_kind_of_change(crowded, builds):
    first = crowd()[0]
    steps = [
        lambda writer: ingest(writer, discussion(7, "[Net] New", "cache lock", said("a", "lock cache!")), embed=False),
        lambda writer: writer.embed(),
        lambda writer: ingest(writer, {**first, "updated_at": "2025-01-01T00:00:00Z", "body": "cache lock here"}),
        lambda writer: writer.correct("decision", "example/wren#7", "rejected"),
        lambda writer: writer.correct("topic", "example/wren#7", "Sound"),
        lambda writer: writer.correct("same_person", "quill", "pia"),
    ]
    seen = crowded.search("cache lock", 30, facets=True)
    for step in steps:
        with KnowledgeBase(crowded.path) as writer:
            step(writer)
        built = len(builds)
        before, seen = seen, crowded.search("cache lock", 30, facets=True)
        assert seen != before
        assert fresh(crowded.path) == seen
        assert len(builds) == built
        cache_paths.discard_catalog(crowded.connection)
        assert fresh(crowded.path) == seen


def test_a_cache_of_another_history_is_not_used(crowded, builds, tmp_path):
    with KnowledgeBase(shutil.copy(crowded.path, tmp_path / "fork.db")) as fork:
        ingest(fork, discussion(7, "One way", "zebra", author="una"))
    ingest(crowded, discussion(7, "Another way", "zebra", author="vik"))
    assert fresh(crowded.path, "zebra").facets["reviewer"] == {"vik": 1}
    crowded.close()
    shutil.copy(fork.path, crowded.path)
    assert fresh(crowded.path, "zebra").facets["reviewer"] == {"una": 1}


def test_a_cache_older_than_the_log_is_built_again(small, builds, monkeypatch):
    small.search("mutex")
    monkeypatch.setattr(changes, "KEPT", 1)
    ingest(small, EDITED)
    assert (ids(small.search("spinlock")), len(builds)) == (["mutex"], 2)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-99], lambda data: data.replace(b"pia", b"pie")]
)
def test_a_damaged_cache_is_replaced(crowded, builds, damage):
    expected = fresh(crowded.path)
    file = cache_paths.catalog_file(crowded.connection)
    file.write_bytes(damage(file.read_bytes()))
    assert (fresh(crowded.path), fresh(crowded.path), len(builds)) == (expected, expected, 2)


def test_search_needs_nowhere_to_write(small, builds, monkeypatch):
    monkeypatch.setenv("REVIEWKB_CACHE", str(small.path / "not a folder"))
    with closing(sqlite3.connect(f"{small.path.as_uri()}?immutable=1", uri=True)) as db:
        db.row_factory = sqlite3.Row
        assert ids(Searcher().search(db, "slow lock"))[0] == "mutex"


def test_threads_search_while_a_writer_commits(crowded):
    searcher = Searcher()

    def totals(_):
        with closing(open_reader(crowded.path)) as db:
            return [searcher.search(db, "zebra", mode="keyword", facets=True).total for _ in range(25)]

    with ThreadPoolExecutor(3) as pool:
        running = pool.map(totals, range(3))
        for number in range(4):
            ingest(crowded, discussion(number + 1, "New", f"zebra {number}"))
        assert all(seen == sorted(seen) for seen in running)
    assert totals(0)[0] == 4
