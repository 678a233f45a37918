"""A file made by any release opens, whole, in this one. The files in released/ are never made again."""

import json
import lzma
from pathlib import Path

import pytest

from kb.store.format import VERSION
from tools.public_columns import public_rows

RELEASED = Path(__file__).parent / "released"


@pytest.fixture(params=range(1, VERSION + 1))
def promised(request, base):
    """Puts that format's file in place, and gives the public rows that it was made with."""
    base.path.write_bytes(lzma.decompress((RELEASED / f"format-{request.param}.db.xz").read_bytes()))
    return json.loads(lzma.decompress((RELEASED / f"format-{request.param}.json.xz").read_bytes()))


def test_every_public_value_and_vector_is_still_there(base, promised):
    status = base.status(check=True)
    assert (status.problems, status.embedded) == ([], 1)
    now = public_rows(base.path)
    for table, rows in promised.items():
        columns = list(rows[0]) if rows else []
        assert sorted(({name: row[name] for name in columns} for row in now[table]), key=repr) == rows


def test_it_can_be_searched_by_meaning(base, promised):
    found = base.search("why not unroll loops by default?")
    assert (found.mode, found[0].discussion) == ("hybrid", "example/tern#101")


def test_its_kept_inputs_correction_and_tombstone_survive_a_rebuild(base, promised):
    assert base.rebuild(embed=False).failures == []
    base.ingest(RELEASED.parents[2] / "examples" / "mail", embed=False)
    now = public_rows(base.path)
    assert {row["key"] for row in promised["discussions"]} == {row["key"] for row in now["discussions"]}
    assert "Defaults" in base.show("example/tern#101").topics
