"""Pull requests and issues in the shapes of GitHub's REST API: whole backups, or one comment or review."""

import re
from collections.abc import Iterator

from msgspec import UNSET

from ingest.forges import building
from ingest.forges.accounts import github_person
from ingest.forges.github import keys, node_ids, pulls, pushes
from ingest.forges.github.rest_layouts import Gathered, gather
from ingest.forges.github.rest_shapes import (
    Comment,
    Pull,
    TimelineEvent,
    User,
)
from ingest.forges.shapes import one_line, present
from ingest.items import BadInput
from ingest.records import Discussion, Link, Message, Person, Revision

# Before then `merge_commit_sha` went on naming a trial merge, as it does on any unmerged pull request.
_TRIAL_MERGES_UNTIL = "2016-05"
_DUPLICATE_OF = re.compile(r"\s*+duplicate of (?:#(\d{1,9})\b|(\S++))", re.IGNORECASE | re.ASCII)


def parse(data: bytes) -> list[Discussion]:
    return [discussion(gather(data))]


def discussion(gathered: Gathered) -> Discussion:
    pull = gathered.pull
    where = pulls.address(_urls(gathered))
    if where is None:
        raise BadInput("no URL says which pull request or issue this is")
    merged_at = pull.merged_at or (pull.pull_request.merged_at if pull.pull_request else None)
    state = pulls.state(pull.state, bool(merged_at or pull.merged))
    ending = _ending(gathered.events, "merged" if state == "merged" else "closed")
    ended = state in ("merged", "closed")
    revisions = _revisions(gathered, merged_at)
    messages = (pushes.checked(each, revisions, gathered.commit_dates) for each in _messages(gathered, where))
    repository = pull.base.repo.id if pull.base and pull.base.repo else node_ids.repository(pull.node_id)
    return Discussion(
        kind=where.kind,
        key=where.key,
        project=where.project,
        number=where.number,
        url=where.url,
        title=one_line(pull.title),
        author=_person(pull.user),
        draft=pull.draft,
        created_at=pulls.time(pull.created_at),
        updated_at=pulls.time(pull.updated_at),
        state=state,
        closed_at=pulls.time(merged_at or pull.closed_at) if ended else None,
        closed_by=_person(pull.merged_by or ending.actor or pull.closed_by) if ended else None,
        base_branch=one_line(pull.base.ref) if pull.base else None,
        merge_commit=_landed_commit(pull, ending) if state == "merged" else None,
        labels=building.names(each if isinstance(each, str) else each.name for each in present(pull.labels)),
        files=building.names(each.filename for each in present(pull.files)),
        commits=tuple(gathered.commits),
        messages=building.in_order(messages),
        complete=gathered.complete,
        # The issue that stands for a pull request has an `id` of its own.
        platform_id=pulls.platform_id(where.kind, node_ids.number(pull.node_id) if pull.pull_request else pull.id),
        repository_id=str(repository) if repository else None,
        state_reason=pulls.state_reason(pull.state_reason) if ended and where.kind == "issue" else None,
        revisions=revisions,
        links=_duplicates(gathered, where) if ended else (),
    )


def _duplicates(gathered: Gathered, where: pulls.Address) -> tuple[Link, ...]:
    """The links to what an issue duplicates, which only the comment that marked it names."""
    marks = [each.event for each in gathered.events if each.event in ("marked_as_duplicate", "unmarked_as_duplicate")]
    if gathered.pull.state_reason != "duplicate" and marks[-1:] != ["marked_as_duplicate"]:
        return ()
    named = present(_DUPLICATE_OF.match(each.body or "") for each in gathered.comments.get("comment", ()))
    if not named:
        return ()
    number, url = named[-1].groups()
    return (Link("duplicates", keys.key(where.project, int(number))),) if number else pulls.links("duplicates", [url])


def _landed_commit(pull: Pull, merging: TimelineEvent) -> str | None:
    is_trial = (pulls.time(pull.merged_at) or _TRIAL_MERGES_UNTIL) < _TRIAL_MERGES_UNTIL
    return one_line(merging.commit_id or (None if is_trial else pull.merge_commit_sha))


def _revisions(gathered: Gathered, merged_at: str | None) -> tuple[Revision, ...]:
    pull = gathered.pull
    forced = [
        Revision(sha=one_line(each.commit_id), created_at=pulls.time(each.created_at), forced=True)
        for each in gathered.events
        if each.event == "head_ref_force_pushed"
    ]
    head = one_line(pull.head.sha) if pull.head else None
    until = pulls.time(merged_at or pull.updated_at)
    return pushes.revisions(pulls.time(pull.created_at), forced, gathered.commit_dates, head, until)


def _urls(gathered: Gathered) -> Iterator[str | None]:
    pull = gathered.pull
    yield from (pull.html_url, pull.pull_request.html_url if pull.pull_request else None, pull.url)
    for comments in gathered.comments.values():
        for comment in comments:
            yield from (comment.html_url, comment.pull_request_url, comment.issue_url)


def _ending(events: list[TimelineEvent], name: str) -> TimelineEvent:
    return next((each for each in reversed(events) if each.event == name), TimelineEvent())


def _person(user: User | None) -> Person | None:
    return github_person(user.login, user.name, is_app=user.type == "Bot") if user else None


def _messages(gathered: Gathered, where: pulls.Address) -> Iterator[Message]:
    pull = gathered.pull
    if pull.title is not None or not isinstance(pull.body, bool):
        body = pull.body if isinstance(pull.body, str) else None
        yield pulls.message(
            "description",
            url=where.url,
            author=_person(pull.user),
            body=body,
            created_at=pull.created_at,
            association=pull.author_association,
        )
    urls = {each.id: each.html_url for each in gathered.comments.get("inline", ()) if each.id}
    for kind, comments in gathered.comments.items():
        for each in comments:
            if pulls.is_pending(each.state):
                continue
            answered = each.in_reply_to_id
            # The hunk is as it was when the comment was written, and so is `original_line`.
            line = None if pulls.is_about_file(each.subject_type) else each.original_line or each.line or None
            yield pulls.message(
                kind,
                url=where.of_message(kind, each.id, each.html_url),
                author=_person(each.user or (each.actor if isinstance(each, TimelineEvent) else None)),
                body=each.body,
                created_at=each.submitted_at or each.created_at,
                updated_at=each.updated_at,
                parent=where.of_message("inline", answered, urls.get(answered)) if answered else None,
                code=pulls.code(each.path, line, each.diff_hunk, each.side),
                resolved=gathered.resolved,
                verdict=each.state,
                association=each.author_association,
                # An inline comment's `commit_id` moves on with each push.
                sha=each.commit_id if kind == "review" else each.original_commit_id,
                outdated=_is_outdated(each) if kind == "inline" else None,
                hidden=pulls.hidden(each.minimized.reason) if each.minimized else None,
            )


def _is_outdated(comment: Comment) -> bool | None:
    """Whether GitHub no longer finds the comment's line in the diff."""
    if pulls.is_about_file(comment.subject_type):
        return None
    if comment.line is not UNSET or comment.original_line:
        return not comment.line
    # Old dumps have only `position`. It was null for an outdated comment then, and is 1 now.
    if comment.original_position and comment.position != 1:
        return comment.position is None
    return None
