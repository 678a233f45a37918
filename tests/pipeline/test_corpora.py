"""Whole corpora of pull requests, from the files to the public tables."""

from tests.made_up import column


def test_secp256k1_keeps_every_inline_comment_in_a_thread(base, corpora):
    report = base.ingest(corpora / "secp256k1", embed=False)
    assert (report.added, report.failed) == (19_807, 0)
    assert column(base, "SELECT count(*) FROM discussions GROUP BY kind ORDER BY kind") == [517, 1308]
    threaded = """SELECT count(DISTINCT m.ref) FROM messages m JOIN remarks r ON r.message = m.ref
                  JOIN threads t ON t.ref = r.thread WHERE m.kind = 'inline' AND t.path NOT NULL"""
    assert column(base, threaded) == [6018]
    assert base.status(check=True).problems == []


def test_mathlib_names_its_broken_files_and_stores_the_rest(base, corpora):
    report = base.ingest(corpora / "mathlib-slice", embed=False)
    assert report.failed == 4 and all(failure.location.endswith(".json") for failure in report.failures)
    assert column(base, "SELECT count(*) FROM discussions") == [191]
    assert column(base, "SELECT count(*) FROM discussions WHERE decision = 'merged'") == [65]
