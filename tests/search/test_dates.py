from datetime import UTC, datetime

import pytest

from kb.errors import UsageError
from kb.text.dates import period

NOW = datetime(2024, 3, 31, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("texts", "first", "last"),
    [
        (["2024"], "2024-01-01", "2024-12-31"),
        (["2024-02", "2024/2", " 2024.02 "], "2024-02-01", "2024-02-29"),
        (["2024-03-30", "2024/3/30", "20240330", "Yesterday"], "2024-03-30", "2024-03-30"),
    ],
)
def test_whole_days(texts, first, last):
    assert {period(text, now=NOW) for text in texts} == {(first, f"{last}T23:59:59Z")}


@pytest.mark.parametrize(
    ("texts", "day"),
    [
        (["7d", "1W", "168h", "7 days ago", "1.week.ago"], "2024-03-24"),
        (["2024-03-24T14:00+02:00", "2024/03/24 12:00", "2024-03-24 12:00:00 UTC"], "2024-03-24"),
        (["1m", "1 month"], "2024-02-29"),
        (["1y", "12mo"], "2023-03-31"),
    ],
)
def test_instants(texts, day):
    assert {end for text in texts for end in period(text, now=NOW)} == {f"{day}T12:00:00Z"}


@pytest.mark.parametrize("text", ["", "soon", "2024-02-30", "2024-00", "0000", "7", "-7d", "999999y", "03/04/2024"])
def test_what_is_no_date_is_refused_by_name(text):
    with pytest.raises(UsageError, match=r"^since takes a date"):
        period(text, "since", NOW)
