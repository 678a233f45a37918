"""GitHub cuts a query off after ten seconds. The remedy is to ask for less."""

from collections.abc import Callable
from typing import TypeVar

from ingest import http
from ingest.forges.github.client import queries
from ingest.forges.github.client.api import Api, Overloaded

T = TypeVar("T")


def retry_smaller(api: Api, ask: Callable[[int], T], size: int = queries.PAGE) -> T:
    """What `ask(size)` gives, with the size of its lists halved after each failure."""
    for attempt in range(http.ATTEMPTS - 1):
        try:
            return ask(size)
        except Overloaded as error:
            api.client.wait(http.FIRST_WAIT * 2**attempt, str(error))
            size = max(1, size // 2)
    return ask(size)
