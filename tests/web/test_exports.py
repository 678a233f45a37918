import csv
import io
import json

import pytest

from kb import KnowledgeBase
from kb.web import served
from tests.web.client import Site, find, write_discussion

FORMULAS = ["=1+1", "@SUM(1)", "+1", "-1+1", '=HYPERLINK("a,b")\nmore', "＝1"]
HARMLESS = ['a,=1+1,"=2', "b\n=1", "x" * 140_000]
COMMENTS = [*FORMULAS, *HARMLESS, *(f"Remark {number}." for number in range(25))]
MESSAGES = len(COMMENTS) + 1


@pytest.fixture(scope="module")
def small_pages(tmp_path_factory):
    """Ten rows are a page, and all comments were written at one time."""
    folder = tmp_path_factory.mktemp("exports")
    source = write_discussion(folder / "a.jsonl", "a", "A", COMMENTS)
    KnowledgeBase(folder / "reviews.db").ingest(source, embed=False)
    described = {"databases": {"reviews": {"tables": {name: {"size": 10} for name in ("messages", "remarks")}}}}
    with Site(folder / "reviews.db", metadata=described, max_returned_rows=10) as site:
        yield site


def records(response):
    limit = csv.field_size_limit(1 << 20)
    try:
        return list(csv.DictReader(io.StringIO(response.text, newline="")))
    finally:
        csv.field_size_limit(limit)


@pytest.mark.parametrize(
    "path", ["/reviews/messages.csv", "/reviews/remarks.csv?_dl=1", "/reviews.csv?sql=select+text+from+messages"]
)
def test_no_cell_runs_as_a_formula_and_no_other_is_changed(small_pages, path):
    found = {record["text"] for record in records(small_pages.get(path))}
    assert {f"'{formula}" for formula in FORMULAS} | set(HARMLESS) < found
    assert len(found) == MESSAGES


def test_a_heading_is_text_and_a_negative_number_a_number(small_pages):
    response = small_pages.get("/reviews.csv", params={"sql": "select -2 as '=A1', -1e-20 as b, char(9) || '=1' as c"})
    assert records(response) == [{"'=A1": "-2", "b": "-1e-20", "c": "'\t=1"}]


@pytest.mark.parametrize("order", ["", "?_sort_desc=created_at", "?_sort=author", "?_sort_desc=discussion"])
def test_the_links_of_a_table_export_all_of_it(small_pages, order):
    page = small_pages.page(f"/reviews/messages{order}")

    def export(label):
        return small_pages.get(find(page, ".export-links a, .advanced-export a", label).attributes["href"])

    lines = map(json.loads, export("newline-delimited").text.splitlines())
    for rows in (records(export("CSV")), export("array").json(), export("object").json().values(), lines):
        assert sorted(int(row["position"]) for row in rows) == list(range(MESSAGES))


def test_a_page_that_is_asked_for_is_a_page(small_pages):
    response = small_pages.get("/reviews/messages.json?_shape=array&_size=3")
    assert (len(response.json()), "next" in response.links) == (3, True)
    assert len(records(small_pages.get("/reviews/messages.csv?_size=3"))) == 3


def test_a_query_is_exported_whole_or_says_that_it_is_not(small_pages, monkeypatch):
    sql = "sql=select+ref+from+messages"
    assert len(small_pages.get(f"/reviews.json?_shape=array&{sql}").json()) == MESSAGES
    assert small_pages.get(f"/reviews.json?{sql}").json()["truncated"]
    assert small_pages.get("/reviews.csv?sql=select+*+from+nowhere").status_code == 400
    monkeypatch.setattr(served, "LARGEST_EXPORT", 20)
    for path in (f"/reviews.json?_shape=array&{sql}", f"/reviews.csv?{sql}"):
        refusal = small_pages.get(path)
        assert (refusal.status_code, "at most 20 rows" in refusal.text) == (400, True)
