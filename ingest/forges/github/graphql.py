"""One pull request as GitHub's GraphQL API or `gh pr view --json` gives it, with any choice of fields."""

from collections.abc import Iterator
from typing import TypeVar

from ingest.forges import building
from ingest.forges.accounts import github_person
from ingest.forges.github import node_ids, pulls, pushes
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
from ingest.records import Commit, Discussion, Message, MessageKind, Person, Revision

T = TypeVar("T")
Said = tuple[MessageKind, Comment, Thread, Reference | None]

# `gh pr list` stops each list here, and says nothing.
_GH_PAGE = 100
_NO_THREAD = Thread()
_TIMELINE_KINDS: dict[str | None, MessageKind] = {"IssueComment": "comment", "PullRequestReview": "review"}


def parse(data: bytes) -> list[Discussion]:
    pull = decode(data, Pull)
    said = list(_said(pull))
    where = pulls.address([pull.url, pull.permalink, _repository_url(pull), *(each[1].url for each in said)])
    commits = [each.commit or each for each in _nodes(pull.commits)]
    dates = [Revision(sha=one_line(each.oid), created_at=pulls.time(each.committed_date)) for each in commits]
    revisions = _revisions(pull, dates)
    messages = building.in_order(pushes.checked(each, revisions, dates) for each in _messages(pull, said, where))
    repository = (pull.repository and pull.repository.database_id) or node_ids.repository(pull.id)
    state = pulls.state(pull.state, bool(pull.merged_at or pull.merged))
    ended = state in ("merged", "closed")
    identity = pull.id or (pull.number, pull.title, pull.created_at, [each.ref for each in messages[:2]])
    record = Discussion(
        kind="pull_request",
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
        closed_by=_person(pull.merged_by or _closer(pull)) if ended else None,
        base_branch=one_line(pull.base_ref_name),
        merge_commit=_landed_commit(pull) if state == "merged" else None,
        labels=building.names(each.name for each in _nodes(pull.labels)),
        files=building.names(each.path for each in _nodes(pull.files)),
        commits=tuple(_commit(each) for each in _nodes(pull.commits)),
        messages=messages,
        complete=tuple(_complete(pull)),
        platform_id=pulls.platform_id("pull_request", _database_id(pull)),
        repository_id=str(repository) if repository else None,
        revisions=revisions,
    )
    return [record]


def _events(pull: Pull, typename: str) -> list[TimelineItem]:
    return [each for each in _nodes(pull.timeline_items) if each.typename == typename]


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


def _listed(connection: Connection[T] | list[T | None] | None) -> list[T | None]:
    if not isinstance(connection, Connection):
        return connection or []
    return connection.nodes or [edge.node if edge else None for edge in connection.edges or ()]


def _nodes(connection: Connection[T] | list[T | None] | None) -> list[T]:
    return present(_listed(connection))


def _is_whole(connection: Connection[T] | list[T | None] | None) -> bool:
    listed = _listed(connection)
    if connection is None or any(each is None for each in listed):
        return False
    if isinstance(connection, list):
        return len(listed) != _GH_PAGE
    if connection.total_count is not None:
        return len(listed) >= connection.total_count and (connection.nodes, connection.edges) != (None, None)
    # The last of several pages has no next page either.
    info = connection.page_info
    return info is not None and info.has_next_page is False and info.has_previous_page is False


def _complete(pull: Pull) -> Iterator[MessageKind]:
    if _is_whole(pull.comments) and all(map(_has_words, _nodes(pull.comments))):
        yield "comment"
    if _is_whole(pull.reviews) and all(map(_has_words, _nodes(pull.reviews))):
        yield "review"
    threads = _nodes(pull.review_threads)
    if _is_whole(pull.review_threads) and all(
        _is_whole(thread.comments) and all(map(_has_words, _nodes(thread.comments))) for thread in threads
    ):
        yield "inline"


def _has_words(comment: Comment) -> bool:
    """Whether the query asked for what was said, and not only who said it."""
    return comment.body is not None or comment.body_text is not None


def _said(pull: Pull) -> Iterator[Said]:
    """Each comment with its thread and what it answers. Of two copies of one, the fuller comes last."""
    for item in _nodes(pull.timeline_items):
        if item.typename in _TIMELINE_KINDS and (item.id or item.url) and _has_words(item):
            yield _TIMELINE_KINDS[item.typename], item, _NO_THREAD, None
    for comment in _nodes(pull.comments):
        yield "comment", comment, _NO_THREAD, None
    for review in _nodes(pull.reviews if pull.reviews is not None else pull.latest_reviews):
        yield "review", review, _NO_THREAD, None
        if not pulls.is_pending(review.state):
            yield from (("inline", each, _NO_THREAD, each.reply_to) for each in _nodes(review.comments))
    for thread in _nodes(pull.review_threads):
        comments = _nodes(thread.comments)
        for comment in comments:
            yield (
                "inline",
                comment,
                thread,
                comment.reply_to or (None if comment is comments[0] else comments[0]),
            )


def _messages(pull: Pull, said: list[Said], where: pulls.Address | None) -> Iterator[Message]:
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
    refs = {each.id: _ref(kind, each, where) for kind, each, _, _ in said if each.id}
    for kind, each, thread, answered in said:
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
    return node.url or node.id or _url(kind, node, where)


def _url(kind: MessageKind, node: Reference, where: pulls.Address | None) -> str | None:
    if node.url or where is None:
        return node.url
    return where.of_message(kind, _database_id(node))


def _repository_url(pull: Pull) -> str | None:
    if pull.repository is None or not (pull.repository.url or pull.repository.name_with_owner):
        return None
    return f"{pull.repository.url or f'https://github.com/{pull.repository.name_with_owner}'}/pull/{pull.number}"


def _closer(pull: Pull) -> Actor | None:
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
