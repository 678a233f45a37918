from msgspec.structs import replace

from ingest import formats
from ingest.items import BadInput
from tests.made_up import column, feed, mail, records


def test_a_better_parser_is_applied_without_the_source(base, tmp_path, monkeypatch):
    feed(base, mail("a"))
    for path in tmp_path.glob("input-*"):
        path.unlink()
    parse = formats.parse_in_steps

    def better(*item):
        records = yield from parse(*item)
        return [replace(record, title="Better") for record in records]

    monkeypatch.setattr(formats, "parse_in_steps", better)
    assert base.rebuild(embed=False).updated == 1
    assert column(base, "SELECT title FROM discussions") == ["Better"]


def test_a_parser_that_now_fails_loses_nothing(examples, monkeypatch):
    def refuse(*_):
        raise BadInput("not today")

    before = records(examples.path)
    monkeypatch.setattr(formats, "parse_in_steps", refuse)
    assert {failure.cause for failure in examples.rebuild(embed=False).failures} == {"not today"}
    assert records(examples.path) == before


def test_unchanged_text_keeps_its_vectors(examples, fake_models):
    assert examples.embed().embedded > 0
    assert examples.rebuild().embedded == 0
    assert examples.status().embedded == 1
