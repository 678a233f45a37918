"""Pull requests from github.com or GitHub Enterprise: a repository, or one of them."""

from collections.abc import Iterator

from ingest import http
from ingest.forges import sync
from ingest.forges.github.client import hosts, rest
from ingest.forges.github.client.api import Api
from ingest.forges.github.client.details import Details
from ingest.forges.github.client.index import Index
from ingest.items import BadInput, Checkpoint, Event, Request


def read(request: Request) -> Iterator[Event]:
    target = hosts.target(request.source)
    token = hosts.token(target)
    if token is None and target.number is None:
        raise BadInput(f"GitHub lists a whole repository only with a token: {hosts.how_to_sign_in(target)}")
    with http.Client(request.notify, {"Authorization": f"Bearer {token}"} if token else None) as client:
        api = Api(client, target, token)
        if target.number is None:
            yield from sync.follow(request, Index(api, request))
            return
        yield from Details(api).one(target.number) if token else [rest.pull(api, target.number)]
        yield Checkpoint({})
