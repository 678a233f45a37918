import json

from kb import KnowledgeBase


def test_the_five_saved_pages(corpora, base):
    base.ingest(corpora / "llvm" / "pages", embed=False)
    rows = base.sql("SELECT title, topics, decision FROM reviews GROUP BY discussion")
    assert len(rows) == 5

    def page(words):
        (row,) = (row for row in rows if words in row["title"])
        return json.loads(row["topics"]), row["decision"]

    assert page("Scoring system") == (["AMDGPU", "Scheduler"], "undecided")
    assert page("inreg") == (["AMDGPU"], "undecided")
    assert page("PGOAnalysisMap")[1] == "undecided"
    assert page("Hoist Q")[0] == ["AMD"]
    # Nothing in the file shows which of its title's words name a part of the project.
    assert page("Introducing classes") == ([], "undecided")


def test_bors_merges_are_merged(corpora, tmp_path):
    with KnowledgeBase(tmp_path / "mathlib.db") as base:
        base.ingest(corpora / "mathlib-slice", embed=False)
        assert base.sql("SELECT count(*) AS n FROM discussions WHERE decision = 'merged'") == [{"n": 65}]
