"""Merge requests and issues from a GitLab server: a project's, or one of them."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from ingest import http
from ingest.forges import paging, sync
from ingest.forges.base import ReadResult
from ingest.forges.gitlab import parser, privacy, server
from ingest.forges.gitlab.shapes import Approvals, Issuable, NoteThread, Related, Version
from ingest.forges.shapes import decode
from ingest.forges.snapshots import snapshot
from ingest.items import Checkpoint, Event, Failure, Request, Withdrawn
from ingest.text import times

T = TypeVar("T")


def read(request: Request) -> Iterator[Event]:
    target = server.target(request.source)
    token = server.token(target.root)
    with http.Client(request.notify, {"Authorization": f"Bearer {token}"} if token else None) as client:
        api = server.Api(client, target, token)
        merge_requests, issues = _MergeRequests(api, request), _Issues(api, request)
        if target.number:
            yield from (merge_requests if target.sign == "!" else issues).alone(target.number)
            return
        has_issues = target.sign == "#" or (target.sign is None and api.project.issues_enabled is not False)
        has_merge_requests = target.sign == "!" or (not target.sign and api.project.merge_requests_enabled is not False)
        if not (has_merge_requests or target.sign):
            request.notify("this project's merge requests are turned off, or the token may not read them")
        yield from sync.follow(request, merge_requests if has_merge_requests else None, issues if has_issues else None)


class _Issuables(sync.Listing):
    """What merge requests and issues share."""

    section: str

    def __init__(self, api: server.Api, request: Request) -> None:
        self._api = api
        self._request = request
        # The list gives each in full, which saves asking again.
        self._listed: dict[int, Issuable] = {}

    def page(self, after: str | None, *, by_creation: bool) -> sync.ListPage:
        return paging.page(after, partial(self._lists, "created" if by_creation else "updated"))

    def fetch(self, numbers: Sequence[int]) -> Iterator[dict[int, list[ReadResult]]]:
        for number in numbers:
            yield {number: self._results(number)}

    def count(self, since: str) -> int | None:
        return _total(next(self._api.pages(self.section, {"state": "all", "updated_after": since})).headers)

    def alone(self, number: int) -> Iterator[Event]:
        """Reads a source that is only this one."""
        try:
            yield from self.one(number)
        except http.Refused as error:
            if error.status != 404 or self._exists(number):
                raise
            # If the list fails too, it is the project that cannot be seen.
            next(self._api.pages(self.section))
            yield from sync.gone(self._request, self._withdrawn(number, "no longer on GitLab"), error)
        else:
            yield Checkpoint({})

    def one(self, number: int) -> list[ReadResult]:
        """What became of this one; nothing if it is not wanted."""
        path = f"{self.section}/{number}"
        given = self._listed.pop(number, None) or self._api.get(path, Issuable)
        if given.confidential and not self._request.internal:
            return [self._withdrawn(number, privacy.CONFIDENTIAL)]
        whole = self._completed(given, path)
        return [snapshot("gitlab", replace(whole, is_complete=True), self._location(number))] if whole else []

    @abstractmethod
    def _completed(self, given: Issuable, path: str) -> Issuable | None:
        """The merge request or issue with its notes and all else, or None if it is not wanted."""

    def _results(self, number: int) -> list[ReadResult]:
        try:
            return self.one(number)
        except (http.Refused, http.Interrupted) as error:
            status = error.status if isinstance(error, http.Refused) else None
            if status == 404 and not self._exists(number):
                return [self._withdrawn(number, "no longer on GitLab")]
            if status in (401, 429):
                raise
            # If even this fails, the fault is the server's and ends the run.
            next(self._api.pages(self.section))
            return [Failure(self._location(number), str(error))]

    def _exists(self, number: int) -> bool:
        try:
            self._api.get(f"{self.section}/{number}", Issuable)
        except http.Refused as error:
            return error.status != 404
        return True

    def _withdrawn(self, number: int, cause: str) -> Withdrawn:
        return Withdrawn(self._location(number), cause, number=number, is_issue=self.section == "issues")

    def _lists(self, order: str, until: datetime | None) -> Iterator[paging.TimedEntries]:
        params = {"state": "all", "scope": "all", "order_by": f"{order}_at", "sort": "desc"}
        params |= {f"{order}_before": f"{until:%Y-%m-%dT%H:%M:%SZ}"} if until else {}
        for response in self._api.pages(self.section, params):
            self._listed = {each.iid: each for each in decode(response.content, list[Issuable]) if each.iid}
            entries = [
                (
                    times.utc(getattr(each, f"{order}_at")) or "",
                    sync.ListEntry(number, times.utc(each.updated_at) or ""),
                )
                for number, each in self._listed.items()
            ]
            yield paging.TimedEntries(entries, server.has_more(response), _total(response.headers))

    def _is_wanted(self, given: Issuable, files: Sequence[str]) -> bool:
        return self._request.wants is None or self._request.wants(given.title, given.label_names, files)

    def _optional(self, path: str, shape: type[T]) -> T | None:
        """An answer that some editions, settings and tokens do not give."""
        try:
            return self._api.get(path, shape)
        except http.Refused as error:
            if error.status not in (403, 404):
                raise
            return None

    def _location(self, number: int) -> str:
        return f"{self._api.project.web_url}/-/{self.section}/{number}"


class _Issues(_Issuables):
    unit = section = "issues"

    def _completed(self, given: Issuable, path: str) -> Issuable | None:
        if not self._is_wanted(given, ()):
            return None
        closers = self._optional(f"{path}/closed_by?per_page=100", list[Related]) if given.state == "closed" else None
        threads = self._api.all(f"{path}/discussions", list[NoteThread])
        return replace(given, discussions=threads, closing_merge_requests=closers)


class _MergeRequests(_Issuables):
    unit = "merge requests"
    section = "merge_requests"

    def _completed(self, given: Issuable, path: str) -> Issuable | None:
        versions = self._api.all(f"{path}/versions", list[Version])
        latest = self._optional(f"{path}/versions/{versions[0].id}", Version) if versions else None
        if latest and latest.diffs and not self._is_wanted(given, parser.files(latest)):
            return None
        given = replace(given, discussions=self._api.all(f"{path}/discussions", list[NoteThread]))
        noted = {(note.position.head_sha, note.position.new_path) for note in given.notes if note.position}
        heads = {head for head, _ in noted}
        for index, version in enumerate(versions):
            if index == 0:
                version = latest or version
            elif version.head_commit_sha in heads:
                version = replace(self._optional(f"{path}/versions/{version.id}", Version) or version, commits=None)
            heads.discard(version.head_commit_sha)
            # Only the diffs that notes are about are kept, and the names of the other files.
            for file in version.diffs or ():
                file.diff = file.diff if (version.head_commit_sha, file.new_path) in noted else None
            versions[index] = version
        closed = self._optional(f"{path}/closes_issues?per_page=100", list[Related])
        approvals = self._optional(f"{path}/approvals", Approvals)
        return replace(given, versions=versions, approvals=approvals, closes_issues=closed)


def _total(headers: Mapping[str, str]) -> int | None:
    """The length of a list, which GitLab stops telling above 10,000."""
    total = headers.get("X-Total", "")
    return int(total) if total.isdecimal() else None
