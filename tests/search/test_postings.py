from contextlib import closing

import numpy
import pytest

from kb.pipeline import rows
from kb.search import index, postings
from kb.search.catalog import cache
from kb.search.index import HEADINGS, TEXT
from kb.store.connection import open_reader, transaction, writing
from tests.search.archive import WORDS, crowd, discussion, ingest, said


@pytest.fixture(autouse=True)
def every_list_kept(monkeypatch):
    monkeypatch.setattr(cache, "SMALLEST", 1)
    monkeypatch.setattr(postings, "_LEAST_STEP", 1)
    monkeypatch.setattr(postings, "_SHORTEST", 1)


def checked(base, held=None):
    """The catalog, once its lists have been compared with the index's."""
    with closing(open_reader(base.path)) as db:
        catalog = cache.current(db, held)
        for table in (TEXT, HEADINGS):
            for phrase in (*WORDS.split(), "locked", "cache lock", "zebra"):
                expected = [id for (id,) in db.execute(f"SELECT rowid FROM {table}(?)", [f'"{phrase}"'])]
                assert catalog.having(db, table, phrase).tolist() == expected
    return catalog


@pytest.mark.parametrize("ids", [[], [1], [254, 255, 510, 766], [255], [3, 1_000_000, 1_000_001]])
def test_gaps_of_any_size_survive_packing(ids):
    assert postings._unpack(postings._pack(numpy.array(ids, numpy.int32))).tolist() == ids


def test_any_form_of_a_common_word_is_answered_from_the_saved_catalog(crowded):
    checked(crowded)
    assert len(checked(crowded).having(None, TEXT, "locks")) > 100


def test_the_lists_outlast_small_changes_and_are_read_anew_after_large_ones(crowded):
    first = checked(crowded)
    ingest(crowded, {**crowd()[0], "updated_at": "2025-01-01T00:00:00Z", "body": "cache lock zebra"}, embed=False)
    crowded.correct("decision", crowd()[1]["key"], "rejected")
    edited = checked(crowded, first)
    assert edited.postings.gaps is first.postings.gaps
    assert checked(crowded).postings.below == edited.postings.below == first.size < edited.size
    ingest(crowded, discussion(7, "More", "", *(said(f"z{n}", f"zebra {n}") for n in range(80))), embed=False)
    assert len(checked(crowded, edited).having(None, TEXT, "zebra")) == 81


@pytest.mark.parametrize("seen_between", [False, True])
def test_an_id_that_is_given_out_again_loses_its_former_words(crowded, seen_between):
    held = first = checked(crowded)
    with writing(crowded.path) as db, transaction(db):
        keys = list(db.execute("SELECT discussion FROM messages ORDER BY id DESC").fetchone())
        index.remove(db, keys)
        rows.delete(db, keys)
    if seen_between:
        held = checked(crowded, held)
    ingest(crowded, discussion(7, "Comet", "tulip", said("a", "anvil"), said("b", "zebra")), embed=False)
    held = checked(crowded, held)
    assert held.postings.below < held.size == first.size
