from datetime import date

import pytest

from ingest.sources import periods
from tests.servers import waits

__all__ = ["waits"]


@pytest.fixture(autouse=True)
def clock(monkeypatch, waits):
    """Today is `clock[0]`, and no wait takes any time."""
    days = [date(2024, 3, 20)]
    monkeypatch.setattr(periods, "today", lambda: days[0])
    return days
