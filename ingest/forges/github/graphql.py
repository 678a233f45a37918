"""One pull request or issue as GitHub's GraphQL API or `gh --json` gives it, with any choice of fields."""

from collections.abc import Iterator
from typing import NamedTuple

from ingest.forges import building
from ingest.forges.accounts import github_person
from ingest.forges.github import node_ids, pulls, pushes
from ingest.forges.github.connections import is_whole, nodes
from ingest.forges.github.graphql_shapes import (
    Actor,
    Comment,
    Connection,
    Pull,
    PullCommit,
    Reference,
    Review,
    Thread,
    TimelineItem,
)
from ingest.forges.shapes import decode, one_line, page_key, present, small
from ingest.records import Commit, Discussion, Link, Message, MessageKind, Person, Revision, State

_TIMELINE_KINDS: dict[str | None, MessageKind] = {"IssueComment": "comment", "PullRequestReview": "review"}


class _Placed(NamedTuple):
    kind: MessageKind
    comment: Comment
    thread: Thread = Thread()
    answered: Reference | None = None


def parse(data: bytes) -> list[Discussion]:
    pull = decode(data, Pull)
    comments = list(_comments(pull))
    where = pulls.address([pull.url, pull.permalink, *(each.comment.url for each in comments)])
    where = where or pulls.address([_repository_url(pull)])
    kind = where.kind if where else "pull_request"
    commits = [each.commit or each for each in nodes(pull.commits)]
    dates = [Revision(sha=one_line(each.oid), created_at=pulls.time(each.committed_date)) for each in commits]
    revisions = _revisions(pull, dates)
    messages = building.in_order(pushes.checked(each, revisions, dates) for each in _messages(pull, comments, where))
    repository = (pull.repository and pull.repository.database_id) or node_ids.repository(pull.id)
    state = pulls.state(pull.state, bool(pull.merged_at or pull.merged))
    ended = state in ("merged", "closed")
    identity = pull.id or (pull.number, pull.title, pull.created_at, [each.ref for each in messages[:2]])
    record = Discussion(
        kind=kind,
        key=where.key if where else page_key(identity),
        project=where.project if where else None,
        number=where.number if where else small(pull.number),
        url=where.url if where else None,
        title=one_line(pull.title),
        author=_person(pull.author),
        draft=pull.is_draft,
        created_at=pulls.time(pull.created_at),
        updated_at=pulls.time(pull.updated_at),
        state=state,
        closed_at=pulls.time(pull.merged_at or pull.closed_at) if ended else None,
        closed_by=_person(pull.merged_by or _closed_by(pull)) if ended else None,
        base_branch=one_line(pull.base_ref_name),
        merge_commit=_landed_commit(pull) if state == "merged" else None,
        labels=building.names(each.name for each in nodes(pull.labels)),
        files=building.names(each.path for each in nodes(pull.files)),
        commits=tuple(_commit(each) for each in nodes(pull.commits)),
        messages=messages,
        complete=tuple(_complete(pull)),
        platform_id=pulls.platform_id(kind, _database_id(pull)),
        repository_id=str(repository) if repository else None,
        state_reason=pulls.state_reason(pull.state_reason) if ended else None,
        revisions=revisions,
        links=_links(pull, state) if ended else (),
    )
    return [record]


def _events(pull: Pull, typename: str) -> list[TimelineItem]:
    return [each for each in nodes(pull.timeline_items) if each.typename == typename]


def _links(pull: Pull, state: State | None) -> tuple[Link, ...]:
    # Until it is merged, a pull request only means to fix these.
    fixed = nodes(pull.closing_issues_references) if state == "merged" else []
    closer = next((each.closer for each in reversed(_events(pull, "ClosedEvent"))), None)
    fixers = [closer.url, *(each.url for each in nodes(closer.associated_pull_requests))] if closer else []
    return (
        *pulls.links("fixes", (each.url for each in fixed)),
        *pulls.links("fixed_by", fixers if pulls.state_reason(pull.state_reason) == "completed" else ()),
        *pulls.links("duplicates", [pull.duplicate_of.url] if pull.duplicate_of else ()),
    )


def _landed_commit(pull: Pull) -> str | None:
    commits = present([*(each.commit for each in _events(pull, "MergedEvent")), pull.merge_commit])
    return one_line(commits[0].oid) if commits else None


def _revisions(pull: Pull, commits: list[Revision]) -> tuple[Revision, ...]:
    forced = [
        Revision(
            sha=one_line(each.after_commit.oid) if each.after_commit else None,
            created_at=pulls.time(each.created_at),
            forced=True,
        )
        for each in _events(pull, "HeadRefForcePushedEvent")
    ]
    until = pulls.time(pull.merged_at or pull.updated_at)
    return pushes.revisions(pulls.time(pull.created_at), forced, commits, one_line(pull.head_ref_oid), until)


def _database_id(node: Reference) -> int | None:
    return node.full_database_id or node.database_id or node_ids.number(node.id)


def _complete(pull: Pull) -> Iterator[MessageKind]:
    if is_whole(pull.comments) and all(map(_has_words, nodes(pull.comments))):
        yield "comment"
    # A query may ask for the reviews of one state or one author.
    is_filtered = isinstance(pull.reviews, Connection) and not pull.reviews.unfiltered
    if not is_filtered and is_whole(pull.reviews) and all(map(_has_words, nodes(pull.reviews))):
        yield "review"
    threads = nodes(pull.review_threads)
    if is_whole(pull.review_threads) and all(
        is_whole(thread.comments) and all(map(_has_words, nodes(thread.comments))) for thread in threads
    ):
        yield "inline"


def _has_words(comment: Comment) -> bool:
    """Whether the query asked for what was said, and not only who said it."""
    return comment.body is not None or comment.body_text is not None


def _comments(pull: Pull) -> Iterator[_Placed]:
    """Each comment with its thread and what it answers. Of two copies of one, the fuller comes last."""
    for item in nodes(pull.timeline_items):
        if item.typename in _TIMELINE_KINDS and (item.id or item.url) and _has_words(item):
            yield _Placed(_TIMELINE_KINDS[item.typename], item)
    yield from (_Placed("comment", comment) for comment in nodes(pull.comments))
    for review in nodes(pull.reviews if pull.reviews is not None else pull.latest_reviews):
        yield _Placed("review", review)
        if not pulls.is_pending(review.state):
            yield from (_Placed("inline", each, answered=each.reply_to) for each in nodes(review.comments))
    for thread in nodes(pull.review_threads):
        replies = nodes(thread.comments)
        for each in replies:
            yield _Placed("inline", each, thread, each.reply_to or (None if each is replies[0] else replies[0]))


def _messages(pull: Pull, comments: list[_Placed], where: pulls.Address | None) -> Iterator[Message]:
    if (body := _words(pull)) is not None:
        url = where.url if where else None
        author = _person(pull.author)
        yield pulls.message(
            "description",
            url=url,
            ref=url or pull.id,
            author=author,
            body=body,
            created_at=pull.created_at,
            association=pull.author_association,
        )
    # A reply may name its parent by id where the parent's own ref is its URL.
    refs = {each.id: _ref(kind, each, where) for kind, each, _, _ in comments if each.id}
    for kind, each, thread, answered in comments:
        if pulls.is_pending(each.state) or not (_has_words(each) or (kind == "review" and each.state)):
            continue
        is_about_file = pulls.is_about_file(each.subject_type or thread.subject_type)
        line = None if is_about_file else each.original_line or thread.original_line or each.line or thread.line
        outdated = each.outdated if thread.is_outdated is None else thread.is_outdated
        commit = each.commit if kind == "review" else each.original_commit
        yield pulls.message(
            kind,
            ref=_ref(kind, each, where),
            url=_url(kind, each, where),
            author=_person(each.author),
            body=_words(each),
            created_at=(each.submitted_at if isinstance(each, Review) else None) or each.created_at,
            updated_at=each.updated_at,
            parent=(refs.get(answered.id or "") or _ref(kind, answered, where)) if answered else None,
            code=pulls.code(each.path or thread.path, line, each.diff_hunk, thread.diff_side),
            resolved=thread.is_resolved,
            verdict=each.state if kind == "review" else None,
            association=each.author_association,
            sha=commit.oid if commit else None,
            outdated=None if is_about_file else outdated,
            hidden=pulls.hidden(each.minimized_reason) if each.is_minimized else None,
        )


def _words(node: Pull | Comment) -> str | None:
    return node.body if node.body is not None else node.body_text


def _ref(kind: MessageKind, node: Reference, where: pulls.Address | None) -> str | None:
    url = _url(kind, node, where)
    return (url if node.url else None) or node.id or url


def _url(kind: MessageKind, node: Reference, where: pulls.Address | None) -> str | None:
    return where.of_message(kind, _database_id(node), node.url) if where else node.url


def _repository_url(pull: Pull) -> str | None:
    if pull.repository is None or not (pull.repository.url or pull.repository.name_with_owner):
        return None
    return f"{pull.repository.url or f'https://github.com/{pull.repository.name_with_owner}'}/pull/{pull.number}"


def _closed_by(pull: Pull) -> Actor | None:
    closings = [each.actor for each in _events(pull, "ClosedEvent")]
    return closings[-1] if closings else None


def _person(actor: Actor | None) -> Person | None:
    if actor is None:
        return None
    return github_person(actor.login, actor.name, is_app=actor.typename == "Bot" or bool(actor.is_bot))


def _commit(node: PullCommit) -> Commit:
    commit = node.commit or node
    headline, body = commit.message_headline or "", commit.message_body or ""
    # GitHub breaks a long subject in two, with an ellipsis on each side.
    broken = headline.endswith("…") and body.startswith("…")
    joined = headline[:-1] + body[1:] if broken else f"{headline}\n\n{body}"
    return building.commit(commit.oid, commit.message or joined)
