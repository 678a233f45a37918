"""The example data shows what its README says."""

import re
from pathlib import Path

README = Path(__file__).parents[2] / "examples" / "README.md"


def test_the_decisions_are_those_listed(examples):
    listed = re.findall(r"^\|([^|]*)\|.*\| (\w+) \|$", README.read_text(encoding="utf-8"), re.MULTILINE)[1:]
    expected = [decision for files, decision in listed for _ in files.split(",")]
    assert sorted(row["decision"] for row in examples.sql("select decision from discussions")) == sorted(expected)


def test_points_are_accepted_declined_and_deferred(examples):
    threads = examples.sql("select outcome from threads where discussion = 'example/tern#118' and path is not null")
    assert sorted(row["outcome"] for row in threads) == ["accepted", "declined", "deferred"]
