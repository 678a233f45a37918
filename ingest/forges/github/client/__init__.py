"""Pull requests and issues from github.com or GitHub Enterprise: a repository, or one of them."""

from collections.abc import Iterator

from ingest import http
from ingest.forges import sync
from ingest.forges.base import ReadResult
from ingest.forges.github.client import hosts, rest
from ingest.forges.github.client.api import Api, Missing
from ingest.forges.github.client.details import Details
from ingest.forges.github.client.index import Index
from ingest.forges.github.client.queries import Queries
from ingest.items import BadInput, Checkpoint, Event, Request, Withdrawn


def read(request: Request) -> Iterator[Event]:
    target = hosts.target(request.source)
    token = hosts.token(target)
    if token is None and target.number is None:
        raise BadInput(f"GitHub lists a whole repository only with a token: {hosts.how_to_sign_in(target)}")
    with http.Client(request.notify, {"Authorization": f"Bearer {token}"} if token else None) as client:
        api = Api(client, target, token, request.notify)
        if target.number is None:
            yield from _repository(api, request)
            return
        try:
            yield from _one(api, target.number) if token else [rest.one(api, target.number)]
        except Missing as error:
            # A repository that cannot be seen says nothing of the discussion: the token may have lapsed.
            if not rest.shows_repository(api):
                raise
            withdrawn = Withdrawn(target.location(target.number), "no longer on GitHub", number=target.number)
            yield from sync.gone(request, withdrawn, error)
        else:
            yield Checkpoint({})


def _repository(api: Api, request: Request) -> Iterator[Event]:
    pulls, issues = (Index(api, query_set, request) for query_set in _queries(api))
    section = api.target.section
    return sync.follow(request, None if section == "issues" else pulls, None if section == "pulls" else issues)


def _one(api: Api, number: int) -> list[ReadResult]:
    for query_set in _queries(api):
        if results := Details(api, query_set).one(number):
            return results
    raise Missing(f"{api.target.repository} has no pull request or issue {number}")


def _queries(api: Api) -> tuple[Queries, Queries]:
    return Queries("pullRequest", api.target.is_cloud), Queries("issue", api.target.is_cloud)
