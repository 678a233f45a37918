"""Whole pull requests or issues by GraphQL: many in a call, then the rest of any list that is longer than a page."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ingest import http
from ingest.forges.base import ReadResult
from ingest.forges.github.client import queries
from ingest.forges.github.client.api import Answer, Api, Fault, Json, Overloaded
from ingest.forges.github.client.shrinking import retry_smaller
from ingest.forges.snapshots import snapshot
from ingest.items import Failure, Withdrawn

BATCH = 25
# Good calls before the batch is doubled again: each failure costs ten seconds and extra quota.
_GOOD_CALLS = 4
_WHOLE = {"pageInfo": {"hasNextPage": False, "hasPreviousPage": False}, "unfiltered": True}


class Details:
    def __init__(self, api: Api, query_set: queries.Queries) -> None:
        self._query_set = query_set
        self._api = api
        self._batch = BATCH
        self._good_calls = 0

    def batches(self, numbers: Sequence[int]) -> Iterator[dict[int, list[ReadResult]]]:
        """What became of each of these, in order, a call's worth at a time."""
        start = 0
        while start < len(numbers):
            batch = numbers[start : start + self._batch]
            try:
                answer = self._together(batch) if len(batch) > 1 else None
            except Overloaded as error:
                self._batch, self._good_calls = len(batch) // 2, 0
                self._api.client.wait(http.FIRST_WAIT, f"{error}; asking for {self._batch} at a time")
                continue
            yield {number: self._results(number, answer) for number in batch}
            start += len(batch)
            self._good_calls += 1
            if self._good_calls >= _GOOD_CALLS:
                self._batch, self._good_calls = min(BATCH, self._batch * 2), 0

    def one(self, number: int) -> list[ReadResult]:
        """What became of this one; nothing if there is none with the number."""
        results = self._results(number, None)
        return [] if isinstance(results[0], Withdrawn) else results

    def _together(self, numbers: Sequence[int]) -> Answer:
        answer = self._api.about_repository(self._query_set.details(numbers, queries.PAGE))
        # A few that are damaged are cheaper to ask for alone.
        damaged = sum(any(fault.is_transient for fault in _faults(answer, number)) for number in numbers)
        if damaged > len(numbers) // 2:
            raise answer.error()
        return answer

    def _alone(self, number: int) -> Answer:
        """A whole answer if one can be had, else the last that had any of the pull request."""
        partial_answers = []

        def ask(size: int) -> Answer:
            answer = self._api.about_repository(self._query_set.details([number], size))
            found = answer.data.get(queries.alias(number))
            if any(fault.is_transient for fault in answer.faults) or not (found or answer.faults):
                if found:
                    partial_answers.append(answer)
                raise Overloaded(str(answer.error()))
            return answer

        try:
            return retry_smaller(self._api, ask)
        except Overloaded:
            if not partial_answers:
                raise
            return partial_answers[-1]

    def _results(self, number: int, answer: Answer | None) -> list[ReadResult]:
        location = self._api.target.location(number)
        try:
            if answer is None or _faults(answer, number) or not answer.data.get(queries.alias(number)):
                answer = self._alone(number)
            faults = _faults(answer, number)
            if not isinstance(pull := answer.data.get(queries.alias(number)), dict):
                if not any(fault.type == "NOT_FOUND" for fault in faults):
                    return [Failure(location, str(answer.error()))]
                is_issue = self._query_set.field == "issue"
                return [Withdrawn(location, "no longer on GitHub", number=number, is_issue=is_issue)]
            faults += self._complete(number, pull)
        except Overloaded as error:
            # If even this fails, the fault is the server's and ends the run.
            self._api.about_repository(self._query_set.index(1, described=False), order="UPDATED_AT", after=None)
            return [Failure(location, str(error))]
        missing = [Failure(location, f"stored with a part missing: {fault.message}") for fault in faults[:1]]
        return [snapshot("github-graphql", pull, location), *missing]

    def _complete(self, number: int, pull: Json) -> list[Fault]:
        faults = []
        for field in self._query_set.lists():
            faults += self._extend(pull.get(field), partial(self._more, number, field))
        for thread in (pull.get("reviewThreads") or {}).get("nodes") or ():
            if thread:
                faults += self._extend(thread.get("comments"), partial(self._more_replies, thread.get("id")))
        return faults

    def _extend(self, connection: Json | None, ask: Callable[[str, int], Answer]) -> list[Fault]:
        """Adds the later pages to a list, and marks it whole. Cursors are dropped: they are not content."""
        if not connection:
            return []
        faults: list[Fault] = []
        asked = set()
        info = connection.pop("pageInfo", None) or {}
        while info.get("hasNextPage"):
            if (after := info.get("endCursor")) is None or after in asked:
                raise Overloaded("GitHub's pages of a list do not advance")
            asked.add(after)
            page = retry_smaller(self._api, partial(ask, after))
            connection["nodes"] = [*(connection.get("nodes") or ()), *(page.data.get("nodes") or ())]
            faults += page.faults
            info = page.data.get("pageInfo") or {}
        if info and connection.get("nodes") is not None:
            connection |= _WHOLE
        return faults

    def _more(self, number: int, field: str, after: str, size: int) -> Answer:
        answer = self._api.about_repository(self._query_set.more(field, size), number=number, after=after)
        return _inside(answer, self._query_set.field, field)

    def _more_replies(self, thread: str | None, after: str, size: int) -> Answer:
        return _inside(self._api.query(queries.more_replies(size), id=thread, after=after), "node", "comments")


def _faults(answer: Answer, number: int) -> list[Fault]:
    return [fault for fault in answer.faults if fault.path[1:2] in ((), (queries.alias(number),))]


def _inside(answer: Answer, owner: str, field: str) -> Answer:
    if not (connection := (answer.data.get(owner) or {}).get(field)):
        raise Overloaded(str(answer.error()))
    return Answer(connection, answer.faults)
