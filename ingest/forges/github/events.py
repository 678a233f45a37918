"""A webhook's payload, or an event of GH Archive: a pull request or an issue at one moment, and one comment."""

from msgspec.structs import replace

from ingest.forges.github import pulls, rest
from ingest.forges.github.rest_layouts import Gathered, kind_of
from ingest.forges.github.rest_shapes import Comment, Pull, Repository, User
from ingest.forges.shapes import Shape, decode, present
from ingest.records import Discussion


class Thread(Shape):
    comments: list[Comment | None] | None = None


class Payload(Shape):
    action: str | None = None
    pull_request: Pull | None = None
    issue: Pull | None = None
    comment: Comment | None = None
    review: Comment | None = None
    thread: Thread | None = None
    sender: User | None = None
    repository: Repository | None = None


class Event(Payload):
    payload: Payload | str | None = None
    actor: User | str | None = None
    repo: Repository | None = None
    created_at: str | None = None


def parse(data: bytes) -> list[Discussion]:
    event = decode(data, Event)
    payload = decode(event.payload.encode(), Payload) if isinstance(event.payload, str) else event.payload or event
    pull = payload.pull_request or payload.issue
    if pull is None:
        return []
    gathered = Gathered(pull)
    if payload.comment:
        gathered.comments[kind_of(payload.comment)] = [payload.comment]
    if payload.review:
        gathered.comments["review"] = [payload.review]
    if payload.thread:
        gathered.comments["inline"] = present(payload.thread.comments)
        gathered.resolved = payload.action == "resolved"
    if payload.action in ("closed", "merged"):
        _note_ending(pull, payload.action, payload.sender or event.actor, event.created_at)
    record = rest.discussion(gathered)
    record = replace(record, updated_at=record.updated_at or pulls.time(event.created_at))
    if (repository := payload.repository or event.repo) and repository.id:
        record = replace(record, repository_id=str(repository.id))
    if payload.action in ("opened", "synchronize") and payload.pull_request and record.revisions:
        pushed_at = record.created_at if payload.action == "opened" else record.updated_at
        record = replace(record, revisions=(replace(record.revisions[-1], created_at=pushed_at),))
    if payload.action != "deleted":
        return [record]
    return [_with_deletion(record, is_itself_deleted=not (payload.comment or payload.review))]


def _note_ending(pull: Pull, action: str, actor: User | str | None, at: str | None) -> None:
    """Fills in what the event tells: since 2025 GH Archive's pull requests are little more than a URL."""
    pull.state = "closed"
    pull.merged = pull.merged or action == "merged"
    pull.closed_at = pull.closed_at or at
    pull.closed_by = User(login=actor) if isinstance(actor, str) else actor


def _with_deletion(record: Discussion, is_itself_deleted: bool) -> Discussion:
    messages = tuple(
        each
        if each.kind == "description" and not is_itself_deleted
        else replace(each, deleted=True, body="", remarks=())
        for each in record.messages
    )
    return replace(record, messages=messages)
