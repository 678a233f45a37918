import io
import json
import re

import pytest

from ingest.forges import scan, split
from ingest.items import Failure, Ignored, Item
from tests.forge import dumps
from tests.forge.dumps import events, lines, only, parsed, pull

PULLS = [pull(number, body='Braces } ] and "quotes" \\ {') for number in (1, 2, 3)]
LAYOUTS = {
    "array": json.dumps(PULLS),
    "indented array": json.dumps(PULLS, indent=2),
    "array with tabs": json.dumps(PULLS, indent="\t"),
    "lines": lines(*PULLS),
    "joined objects": "".join(json.dumps(each, indent=2) + "\n" for each in PULLS),
    "joined pages": json.dumps(PULLS[:2]) + json.dumps(PULLS[2:]),
    "array of pages": json.dumps([PULLS[:2], [], PULLS[2:]]),
}


class Trickle(io.BytesIO):
    def read(self, size):
        return super().read(3)


def numbers(found):
    return [each.number for each in parsed(found)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_in_pieces_of_any_size(layout):
    whole = events(LAYOUTS[layout])
    assert parsed(whole) == [dumps.record(each) for each in PULLS]
    assert len({each.location for each in whole}) == len(whole) == 3
    assert list(split.items(Trickle(LAYOUTS[layout].encode()), "dump")) == whole


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_cut_loses_nothing_before_it(layout):
    text = LAYOUTS[layout]
    for end in range(text.rindex('"url"'), text.rindex("}"), 7):
        found = events(text[:end])
        assert numbers(found) == [1, 2]
        assert [each.cause for each in only(Failure, found)] == ["the JSON is cut off"]


def test_an_array_cut_between_two_values_is_a_failure_too():
    found = events(json.dumps(PULLS)[:-1])
    assert (numbers(found), len(only(Failure, found))) == ([1, 2, 3], 1)


@pytest.mark.parametrize("damage", ['{"title": "cut in a str', '{"labels": [', '{"a": nonsense}', "curl: (56) reset"])
def test_a_damaged_line_is_named_and_the_rest_kept(damage):
    found = events((lines(PULLS[0]) + damage + "\n") * 20 + lines(PULLS[2]))
    assert numbers(found) == [1] * 20 + [3]
    assert [each.location for each in only(Failure, found)] == [f"dump:{line}" for line in range(2, 41, 2)]


def test_a_big_array_is_streamed():
    stream = io.BytesIO(json.dumps([pull(1, body="x" * 100_000)] * 200).encode())
    assert isinstance(next(split.items(stream, "dump")), Item)
    assert stream.tell() < len(stream.getvalue()) / 3


@pytest.mark.parametrize("layout", [json.dumps, lambda values: lines(*values)])
def test_a_value_over_the_limit_is_refused_alone(monkeypatch, layout):
    monkeypatch.setattr(scan, "ITEM_BYTES", 2000)
    text = layout([PULLS[0], pull(2, body='"}' * 3000), PULLS[2]]).encode()
    for stream in (io.BytesIO(text), Trickle(text)):
        found = list(split.items(stream, "dump"))
        assert numbers(found) == [1, 3]
        assert "over the limit" in only(Failure, found)[0].cause


def test_deep_nesting_is_refused_alone():
    found = events('{"a":' * 50_000 + "1" + "}" * 50_000 + "\n" + lines(PULLS[0]))
    assert (numbers(found), only(Failure, found)[0].cause) == ([1], "JSON is nested too deeply")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", Failure("dump", "the file is empty")),
        ({"message": "Not Found", "status": "404"}, Failure("dump", "the service answered with an error: Not Found")),
        ({"data": None, "errors": [{"message": "Late"}]}, Failure("dump", "the service answered with an error: Late")),
        (
            {"errors": ["Slow down"], "error_type": "rate_limit"},
            Failure("dump", "the service answered with an error: Slow down"),
        ),
        ({"version": 2, "last_backup": "2024"}, Ignored("dump", "a backup's own state")),
        ([], Ignored("dump", "an empty list")),
    ],
)
def test_what_holds_no_review(content, expected):
    assert events(content) == [expected]


def test_a_flood_of_unknown_values_is_summed_up():
    failures = only(Failure, events(lines(PULLS[0], *[{}] * 1100)))
    assert (len(failures), failures[-1].cause) == (101, "1,000 more values are JSON in no known format")


def test_an_unknown_value_among_known_ones_is_a_failure():
    (failure,) = only(Failure, events(lines(PULLS[0], {"colour": 1})))
    assert failure == Failure("dump:2", "JSON in no known format: an object with 'colour'")


@pytest.mark.parametrize(
    ("content", "looks"),
    [
        ([{"reviewer": "bo", "says": "Fine"}] * 3, "an object with 'reviewer', 'says'; .* \\(3 of them\\)"),
        ({"data": [1, 2], "errors": 0}, "an object with 'data', 'errors'"),
        ({"issue": {"title": "Slow"}, "url": "https://example.org/a/b/issues/3"}, "an object with 'issue', 'url'"),
        ([1, 2], "no object"),
    ],
)
def test_an_unknown_shape_is_described_with_what_to_give_instead(content, looks):
    (found,) = events(content)
    assert not found.understood
    assert re.search(looks, found.cause) and "JSON Lines" in found.cause


def test_gerrits_guard_line_is_skipped():
    found = events(")]}'\n" + json.dumps(PULLS) + "\n)]}'\n" + json.dumps(PULLS)[:-1])
    assert (numbers(found), len(only(Failure, found))) == ([1, 2, 3] * 2, 1)
