import json
from contextlib import closing

import numpy
import pytest

from kb import KnowledgeBase
from kb.search import models, passages
from kb.search.engine import Searcher
from kb.search.ranking import dense, fusion
from kb.search.ranking.weights import Weights
from kb.store.connection import open_reader, writing
from tests.fakes import FakeEncoder
from tests.search.archive import HUNK, crowd, discussion, ids, ingest, said


def test_a_hit_has_the_comment_its_code_and_what_came_of_it(small):
    hit = small.search("valid slots")[0]
    assert (hit.ref, hit.discussion, hit.project) == ("example/wren#1#remat", "example/wren#1", "example/wren")
    assert (hit.author, hit.role, hit.kind, hit.created_at) == ("noor", "reviewer", "inline", "2024-03-02T10:00:00Z")
    assert (hit.path, hit.line, hit.function) == ("lib/sched/Stage.cpp", 11, "PreRARematStage::rollback")
    assert (hit.hunk, hit.topics[0], hit.decision, hit.outcome) == (HUNK, "Scheduler", "merged", "accepted")
    assert hit.snippet == "Is the old slot still valid here?"
    assert [hit.snippet[start:end] for start, end in hit.marks] == ["slot", "valid"]


def test_a_quote_finds_its_answer_and_is_not_the_answerers_words(small):
    hit = small.search("nested tuples")[0]
    assert (hit.snippet, hit.quote) == ("Those were always allowed.", "What about nested tuples?")


def test_meaning_finds_what_keywords_cannot(small):
    assert ids(small.search("slow lock", mode="keyword")) == []
    assert ids(small.search("slow lock"))[0] == ids(small.search("slow lock", mode="semantic"))[0] == "mutex"


def test_the_end_of_a_long_message_is_found_and_shown(small):
    text = "Nothing of interest happens in this sentence. " * 300 + "\n\n" + "The automobile has a sluggish ram. " * 9
    ingest(small, discussion(3, "Long", "Short.", said("long", text)))
    hit = small.search("slow car memory", mode="semantic")[0]
    assert (ids([hit]), "automobile" in hit.snippet, len(hit.snippet) < 330) == (["long"], True, True)


def test_passages_keep_all_prose_and_drop_noise():
    prose = " ".join(f"Sentence number {n} ends here." for n in range(120))
    assert " ".join(passages.split(prose)) == prose
    assert max(map(len, passages.split(prose))) < 1.4 * passages.SIZE
    noisy = "ACK 3f2a9c1d7e, see https://example.org/x\n\nReviewed-by: Noor <noor@example.org>"
    assert passages.split(noisy) == ["ACK see"]
    assert len(passages.split("word " * 1_000_000)) <= passages.MOST + 1


def test_repeated_and_empty_words_do_not_crowd_the_top(small):
    same = [said(f"same{n}", "Please keep the timer queue sorted.") for n in range(12)]
    other = said("other", "Please keep the timer queue short.")
    ingest(small, discussion(3, "Timer queue", "Adds one.", *same, other, said("ok", "Done.")))
    for mode in ("hybrid", "keyword"):
        found = ids(small.search("keep timer queue", 20, mode=mode))
        assert "other" in found[:3]
        assert "ok" not in found[:13]


def test_no_good_match_says_so(small):
    assert small.search("register pressure").notices == ()
    assert "nearest in meaning" in small.search("slow lock").notices[0]
    assert small.search("zebra quokka").notices == ("Nothing matches.",)
    assert small.search("zebra quokka narwhal slot").notices == ("No good match; these are the closest.",)


@pytest.mark.parametrize(("query", "options"), [("cache", {}), ("cache lock", {"rerank": True}), ("year:2021", {})])
def test_pages_make_up_the_whole(crowded, query, options, monkeypatch):
    monkeypatch.setattr(fusion, "_BY_WORDS", 25)
    whole = crowded.search(query, 1000, mode="keyword", **options)
    pages = [crowded.search(query, 17, offset=at, mode="keyword", **options) for at in range(0, whole.total, 17)]
    assert [hit for page in pages for hit in page] == list(whole)
    assert len(set(ids(whole))) == whole.total > 17
    assert [page.has_more for page in pages] == [True] * (len(pages) - 1) + [False]
    assert len(crowded.search(query, offset=10**30)) == len(crowded.search(query, 0)) == 0


def test_the_order_of_arrival_does_not_matter(crowded, tmp_path):
    with KnowledgeBase(tmp_path / "other.db") as other:
        ingest(other, *crowd()[:19:-1])
        ingest(other, *crowd()[19::-1])
        for mode in ("hybrid", "keyword"):
            assert ids(other.search("cache lock", 30, mode=mode)) == ids(crowded.search("cache lock", 30, mode=mode))


def test_the_reranker_changes_the_order_and_not_the_matches(small, monkeypatch):
    before = ids(small.search("register pressure"))
    liked = small.search("register pressure")[-1].snippet

    def score(self, query, texts):
        return numpy.array([100.0 * (liked in text) for text in texts])

    monkeypatch.setattr("tests.fakes.FakeReranker.score", score)
    assert ids(small.search("register pressure", rerank=True)) == [before[-1], *before[:-1]]


@pytest.mark.parametrize("embed", [True, False])
def test_similar_finds_the_earlier_attempt(base, fake_models, embed):
    first = discussion(1, "Allow trailing commas in lists", "A list may end with a comma.", state="closed")
    second = discussion(2, "Parse trailing commas", "Lists that end with a comma are accepted.")
    ingest(base, first, second, discussion(3, "Paint the shed", "Green suits it."), embed=embed)
    assert [each.discussion for each in base.similar("2")] == ["example/wren#1"]


def test_search_from_sql_joins_to_the_tables(small):
    sql = "SELECT m.author FROM json_each(search_messages(?, 1)) h JOIN messages m ON m.ref = h.value"
    assert small.sql(sql, ["slow lock"]) == [{"author": "pia"}]
    assert small.sql(sql, ["lock reviewer:nobody"]) == small.sql(sql, [None]) == []
    (row,) = small.sql("SELECT similarity('slow car', 'sluggish automobile') AS same, similarity(NULL, 'x') AS none")
    assert row == {"same": pytest.approx(1), "none": None}


def test_a_view_keeps_its_state_while_the_file_changes(small):
    with writing(small.path) as writer, closing(open_reader(small.path)) as db, Searcher().reader(db):
        writer.execute("UPDATE discussions SET decision = 'reverted'")
        assert db.execute("SELECT count(*) FROM discussions WHERE decision = 'reverted'").fetchone() == (0,)


def test_a_missing_title_does_not_blur_the_meaning(base, fake_models, monkeypatch):
    encoder = fake_models[models.DEFAULT_ENCODER] = FakeEncoder()
    monkeypatch.setattr(encoder, "_sum", lambda text: FakeEncoder()._sum(text or "noise"))
    ingest(base, discussion(1, None, "slow car"), discussion(2, "slow car", "car slow"))
    first, second = base.search("slow car", mode="semantic")
    assert first.score - second.score == pytest.approx(Weights().repeat, abs=0.01)


def test_results_are_json(small):
    answer = json.loads(json.dumps(small.search("slot", facets=True).as_dict()))
    assert answer["facets"]["reviewer"]["noor"] == 1
    assert answer["hits"][0]["marks"] == [[11, 15]]


def test_a_snippet_keeps_its_lines_and_its_fence_and_drops_trailers(small):
    code = "Try:\n```c\n" + "int a;\n  step();\n" * 40 + "zebra();\n```\n\nSigned-off-by: Una Quokka <una@example.org>"
    ingest(small, discussion(3, "Code", "Short.", said("code", code)))
    hit = small.search("why not zebra", mode="keyword")[0]
    assert hit.snippet.startswith("```c\n… ") and hit.snippet.endswith("  step();\nzebra();\n```")
    assert [hit.snippet[start:end] for start, end in hit.marks] == ["zebra"]
    assert "Una Quokka" in small.search("quokka", mode="keyword")[0].snippet


@pytest.mark.parametrize("filters", [{}, {"year": "2021"}, {"reviewer": "pia", "year": "2021"}])
def test_the_shortlist_by_meaning_is_that_of_a_whole_sort(crowded, filters, monkeypatch):
    monkeypatch.setattr(dense, "_SHORTLIST", 8)
    with closing(open_reader(crowded.path)) as db, Searcher().reader(db) as reader:
        meaning, allowed = reader.signals("cache lock", "semantic").meaning, reader.allowed(**filters)
    owners = reader.catalog.passages["message"]
    rows = numpy.flatnonzero(allowed[owners])
    expected = owners[rows[reader.catalog.top(owners[rows], meaning._closeness[rows], 8)]]
    assert meaning.shortlist(allowed).tolist() == expected.tolist()
