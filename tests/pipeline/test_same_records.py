"""The same inputs give the same records, however they arrive."""

import json
import tempfile
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.items import Item, Request
from ingest.sources import read
from kb import KnowledgeBase
from kb.pipeline import intake
from tests.conftest import EXAMPLES
from tests.made_up import ADA, BEN, feed, mail, patch, records

ITEMS = [event.data.decode() for event in read(Request(source=str(EXAMPLES))) if isinstance(event, Item)]
FILES = sorted(path for path in EXAMPLES.rglob("*") if path.is_file() and path.name != "README.md")


def built(runs):
    with tempfile.TemporaryDirectory() as folder, KnowledgeBase(Path(folder, "reviews.db")) as base:
        for texts in runs:
            feed(base, *texts)
        assert base.status(check=True).problems == []
        return records(base.path)


@st.composite
def arrivals(draw, inputs):
    """All of the inputs, some more than once, shuffled and cut into runs."""
    order = draw(st.permutations(inputs + draw(st.lists(st.sampled_from(inputs), max_size=4))))
    cuts = sorted(draw(st.sets(st.integers(1, len(order)), max_size=4)) | {0, len(order)})
    return [order[start:end] for start, end in pairwise(cuts)]


@pytest.fixture(scope="module")
def example_files():
    texts = [path.read_text(encoding="utf-8") for path in FILES]
    return texts, built([texts])


@settings(max_examples=10)
@given(st.data())
def test_any_order_and_repetition_of_the_examples(example_files, data):
    texts, expected = example_files
    mails = [item for item in ITEMS if item.startswith("From ")]
    others = [text for text in texts if not text.startswith("From ")]
    assert built(data.draw(arrivals(mails + others))) == expected


@st.composite
def tangled_mail(draw):
    """Ids that clash, loop and go missing; parts and versions that do not add up."""
    names = st.sampled_from("abcdef")
    fields = {
        "sender": draw(st.sampled_from([ADA, BEN, "Ada Quill <aq@example.net>", "Ben <ben@example.net>"])),
        "minute": draw(st.sampled_from([0, 1, 7, 2000, 50_000])),
        "refs": draw(st.lists(names, max_size=2)),
    }
    if draw(st.booleans()):
        tag = draw(st.sampled_from(["PATCH", "PATCH 1/2", "PATCH 2/2", "PATCH v2", "PATCH v2 1/2"]))
        return patch(draw(names), tag, draw(st.sampled_from(["ring: one", "ring: two"])), **fields)
    subject = draw(st.sampled_from(["[PATCH 0/2] ring: both", "Re: [PATCH] ring: one", "Sizes", "Re: Sizes"]))
    body = draw(st.sampled_from(["Applied, thanks.", "Why is that so?", "> Why is that so?\n\nIt just is."]))
    return mail(draw(st.none() | names), subject, body, **fields)


@settings(max_examples=40)
@given(st.data(), st.lists(tangled_mail(), min_size=2, max_size=7))
def test_any_order_of_tangled_mail(data, mails):
    assert built(data.draw(arrivals(mails))) == built([mails])


def test_small_batches_and_worker_processes_change_nothing(examples_db, base, monkeypatch):
    monkeypatch.setattr(intake, "CHUNK_ITEMS", 2)
    monkeypatch.setattr(intake, "BATCH_CHUNKS", 1)
    base.ingest(EXAMPLES, embed=False)
    assert records(base.path) == records(examples_db)


def reversed_keys(text):
    try:
        return json.dumps(json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs))))
    except ValueError:
        return text


RESAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "key order": lambda text: reversed_keys(text).encode(),
}


@pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)
def test_files_saved_another_way(examples_db, base, tmp_path, resave):
    (tmp_path / "saved").mkdir()
    for number, path in enumerate(FILES):
        (tmp_path / "saved" / str(number)).write_bytes(resave(path.read_text(encoding="utf-8")))
    assert base.ingest(tmp_path / "saved", embed=False).failures == []
    assert records(base.path) == records(examples_db)
    assert base.ingest(EXAMPLES, embed=False).added == 0
    assert records(base.path) == records(examples_db)


def test_running_again_adds_nothing(examples):
    before = records(examples.path)
    for report in (examples.ingest(EXAMPLES, embed=False), examples.sync(embed=False), examples.rebuild(embed=False)):
        assert (report.added, report.updated, report.failed) == (0, 0, 0)
        assert report.already_there >= len(before["messages"])
    assert records(examples.path) == before
