"""Whatever comes in, the result is records that the store can keep, or a refusal in one line."""

import copy
import json

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest import formats, references
from ingest.items import BadInput, Item
from ingest.text import markdown
from tests.forge import dumps
from tests.forge.discourse_server import post, topic

SEEDED = settings(derandomize=True, deadline=None, max_examples=150, database=None)
FORMATS = ["github-rest", "github-graphql", "github-event", "discourse", "jsonl"]
SAID = {"id": "IC_kwBNBQ", "body": "a", "author": {"login": "b"}, "replyTo": {"id": "c"}}
NODE = {"url": f"{dumps.WEB}/pull/7", "number": 7, "reviews": [SAID], "commits": {"edges": [{"node": {"oid": "1"}}]}}
NODE["reviewThreads"] = {"totalCount": 1, "nodes": [{"line": 1, "path": "a", "comments": {"nodes": [SAID]}}]}
SAMPLES = [
    dumps.discussed(),
    dumps.inline(3),
    {"actor": {}, "payload": {"action": "closed", "pull_request": dumps.pull(), "comment": dumps.inline(3)}},
    {"data": {"repository": {"pullRequest": NODE}}, "errors": [{"message": "a"}]},
    {"total_count": 1, "items": [dumps.pull()]},
    topic(7, [post(7, 1, None, cooked="<p>a</p>"), post(7, 2)], tags=["a"], site="https://example.org"),
    {"reviewkb": 1, "key": "a", "body": "b", "messages": [{"id": 1, "author": {"email": "c"}, "path": "d"}]},
]
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
ODD = st.sampled_from(["\0", "\ud83d", 2**70, "9" * 30, f"{dumps.WEB}\0/pull/7", f"{dumps.WEB}/pull/0"])
VALUES = st.recursive(
    SCALARS | ODD, lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=3), inner), max_leaves=3
)
MARKS = ["\n", "\n\n", "> ", "```", "~~~", "`", "<!--", "-->", "    ", "# ", "- [ ] ", "**", "a", "#1", "-- ", "@b"]
TEXTS = st.lists(st.sampled_from(MARKS) | st.text(max_size=3), max_size=30).map("".join)


def check(data):
    items = [each for each in dumps.events(data) if isinstance(each, Item)]
    for format, content in [*((each.format, each.data) for each in items), *((name, data) for name in FORMATS)]:
        try:
            records = formats.parse(format, content)
        except BadInput as error:
            assert "\n" not in str(error)
            continue
        assert formats.parse("records", msgspec.json.encode(records)) == records
        assert "\\x00" not in repr(records).replace("\\\\", "")
        assert all(each.key and abs(each.number or 0) < 2**63 for each in records)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@SEEDED
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 999), st.booleans(), VALUES), max_size=3))
def test_any_shape(sample, changes):
    sample = copy.deepcopy(sample)
    for place, remove, value in changes:
        if found := list(places(sample)):
            owner, key = found[place % len(found)]
            owner[key] = copy.deepcopy(value)
            if remove:
                del owner[key]
    check(json.dumps(sample).encode())


@SEEDED
@given(st.sampled_from(SAMPLES), st.integers(0, 3000), st.integers(0, 50), st.binary(max_size=8))
def test_any_bytes(sample, start, length, noise):
    data = json.dumps(sample).encode()
    start %= len(data)
    check(data[:start] + noise + data[start + length :])


@SEEDED
@given(TEXTS)
def test_any_text_whatever_its_line_ends(text):
    text = text.replace("\r", "")
    remarks = markdown.remarks(text)
    assert all(each.text.strip() for each in remarks)
    assert markdown.remarks(text.replace("\n", "\r\n")) == remarks
    assert "o/r#1" not in references.find(text, "o/r#1", "o/r")
