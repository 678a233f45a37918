"""Changes from a Gerrit server: a project's, or one of them."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from urllib.parse import quote, unquote

import httpx
from msgspec.structs import replace

from ingest import http
from ingest.forges import paging, sync, tokens
from ingest.forges.base import ReadResult
from ingest.forges.gerrit import keys, parser
from ingest.forges.gerrit.detection import is_private
from ingest.forges.gerrit.server import Server, authorization, credentials, find_root
from ingest.forges.gerrit.shapes import Change, Comment
from ingest.forges.shapes import Shape
from ingest.forges.snapshots import snapshot
from ingest.items import BadInput, Checkpoint, Event, Failure, Request, Withdrawn

_PAGE = 100
_DETAILS = ["MESSAGES", "DETAILED_ACCOUNTS", "DETAILED_LABELS", "ALL_REVISIONS", "CURRENT_COMMIT", "CURRENT_FILES"]
_CONTEXT = {"enable-context": "true", "context-padding": 3}
_PROJECT_QUERY = re.compile(r"""(?:project|repo):["{]?([^\s"{}^]+?)["}]?(?:,\d++)?/?""")
_EXPECTED = "give the URL of a change, or of a project as in {}/q/project:NAME"


def read(request: Request) -> Iterator[Event]:
    target = _target(request)
    login = credentials(target.root)
    with http.Client(request.notify, authorization(login)) as client:
        changes = _Changes(Server(client, target.root, login and login[1]), target.project, request)
        if target.number:
            yield from changes.alone(target.number)
        else:
            yield from sync.follow(request, changes)


def _target(request: Request) -> keys.Target:
    # The server's URL goes into every link, so it must not hold a password.
    source = tokens.without_login(request.source)
    target = keys.target(source) or _short_target(httpx.URL(source), request)
    if target.query is None:
        return target
    if not (found := _PROJECT_QUERY.fullmatch(target.query)):
        raise BadInput(f"this is a filtered list: {_EXPECTED.format(target.root)}, and narrow it by --topic or --since")
    return keys.Target(target.root, unquote(found[1]))


def _short_target(url: httpx.URL, request: Request) -> keys.Target:
    """What a change's short URL names, or the URL that a project is cloned from."""
    with http.Client(request.notify) as client:
        root = find_root(client, url)
    if root is None:
        raise BadInput(f"Gerrit's API does not answer there without a login: {_EXPECTED.format('https://HOST')}")
    rest = url.path.removeprefix(httpx.URL(root).path.rstrip("/")).strip("/")
    if found := re.fullmatch(r"(?:c/)?(\d{1,9})(?:/\d++)?", rest):
        return keys.Target(root, number=int(found[1]))
    if not rest or rest.startswith(("q/", "dashboard/")):
        raise BadInput(_EXPECTED.format(root))
    return keys.Target(root, re.sub(r"^(?:a/|p/|plugins/gitiles/)|\.git$", "", rest))


class _NoSuchChange(BadInput):
    """There is no such change, or it may not be seen."""


class _Changes(sync.Listing):
    unit = "changes"

    def __init__(self, server: Server, project: str | None, request: Request) -> None:
        self._server = server
        self._project = project
        self._request = request
        self._has_context = True

    def page(self, after: str | None, *, by_creation: bool) -> sync.ListPage:
        page = paging.page(after, self._lists)
        if not (after or page.entries):
            self._check_project()
        return page

    def fetch(self, numbers: Sequence[int]) -> Iterator[dict[int, list[ReadResult]]]:
        for number in numbers:
            yield {number: [self._result(number)]}

    def _change(self, number: int) -> tuple[str, Change]:
        """A change without its comments, after the path that it is at."""
        paths = [f"/changes/{quote(self._project, safe='')}~{number}"] if self._project else []
        # Servers before 2.15 know only the bare number, and some proxies refuse the `%2F` in a project's name.
        for path in [*paths, f"/changes/{number}"]:
            try:
                return path, self._server.get(path, Change, {"o": _DETAILS})
            except http.Refused as error:
                if error.status != 404:
                    raise
                missing = error
        raise _NoSuchChange(str(missing))

    def alone(self, number: int) -> Iterator[Event]:
        """Reads a source that is only this change."""
        try:
            yield self.one(number)
        except _NoSuchChange as error:
            # If this fails too, it is the project or the server that cannot be seen.
            if self._project:
                self._check_project()
            else:
                self._server.get("/config/server/version", str)
            yield from sync.gone(self._request, self._gone(number), error)
        else:
            yield Checkpoint({})

    def _gone(self, number: int) -> Withdrawn:
        return Withdrawn(self._location(number), "no longer on Gerrit", number=number)

    def one(self, number: int) -> ReadResult:
        path, change = self._change(number)
        comments = {} if change.total_comment_count == 0 else self._comments(f"{path}/comments")
        # The count includes those of robots, which are kept apart.
        if sum(map(len, comments.values())) < (change.total_comment_count or 0):
            for file, found in self._robot_comments(f"{path}/robotcomments").items():
                comments.setdefault(file, []).extend(found)
        whole = replace(change, site=self._server.root, comments=comments, messages=change.messages or [])
        if whole.total_comment_count is None:
            whole.total_comment_count = sum(map(len, comments.values()))
        item = snapshot("gerrit", whole, self._location(number))
        is_hidden = is_private(item.data) and not self._request.internal
        return Withdrawn(item.location, keys.PRIVATE, number=number) if is_hidden else item

    def _result(self, number: int) -> ReadResult:
        try:
            return self.one(number)
        except _NoSuchChange:
            return self._gone(number)
        except (http.Refused, http.Interrupted) as error:
            # If even this fails, the fault is the server's and ends the run.
            next(self._lists(None))
            return Failure(self._location(number), str(error))

    def _comments(self, path: str) -> dict[str, list[Comment]]:
        try:
            if self._has_context:
                return self._server.get(path, dict[str, list[Comment]], _CONTEXT)
        except http.Refused as error:
            # Servers before 3.4 do not know the options, and later ones fail on some files.
            if error.status not in (400, 500):
                raise
            self._has_context = error.status != 400
        return self._server.get(path, dict[str, list[Comment]])

    def _robot_comments(self, path: str) -> dict[str, list[Comment]]:
        try:
            return self._server.get(path, dict[str, list[Comment]])
        except http.Refused as error:
            # Not every server has them.
            if error.status not in (404, 405, 501):
                raise
            return {}

    def _lists(self, until: datetime | None) -> Iterator[paging.TimedEntries]:
        name = f'"{self._project}"' if re.search(r"[^\w./-]", self._project or "") else self._project
        query = f"project:{name}" + (f' before:"{until:%Y-%m-%d %H:%M:%S} +0000"' if until else "")
        options = {"o": ["CURRENT_REVISION", "CURRENT_FILES"]} if self._request.wants else {}
        skipped = 0
        while True:
            params = {"q": query, "n": _PAGE, **options, **({"S": skipped} if skipped else {})}
            changes = self._server.get("/changes/", list[Change], params)
            entries = [
                (at, sync.ListEntry(each.number, at, is_wanted=self._is_wanted(each)))
                for each in changes
                if each.number and (at := parser.time(each.updated))
            ]
            yield paging.TimedEntries(entries, bool(changes and changes[-1].more_changes))
            skipped += len(changes)

    def _is_wanted(self, change: Change) -> bool:
        wants = self._request.wants
        if wants is None or change.current.files is None:
            return True
        return wants(change.subject, parser.labels(change), parser.files(change))

    def _check_project(self) -> None:
        """Raises BadInput if there is no such project, for which a search only comes back empty."""
        try:
            self._server.get(f"/projects/{quote(self._project or '', safe='')}", Shape)
        except http.Refused as error:
            raise BadInput(f"there is no project {self._project}, or it needs a login: {error}") from error

    def _location(self, number: int) -> str:
        return f"{self._server.root}/{number}"
