"""Pull requests in the shapes of GitHub's REST API: whole backups, or one comment or review."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ingest.forges.accounts import github_person
from ingest.forges.github import pulls
from ingest.forges.github.rest_shapes import Backup, Comment, Pull, PullCommit, TimelineEvent, User
from ingest.forges.shapes import Fields, decode, one_line, present
from ingest.items import BadInput
from ingest.records import Commit, Discussion, Message, MessageKind, Person


@dataclass
class Gathered:
    """What an input holds of one pull request. A kind that it does not list is absent from `said`."""

    pull: Pull = field(default_factory=Pull)
    said: dict[MessageKind, list[Comment]] = field(default_factory=dict)
    complete: tuple[MessageKind, ...] = ()
    commits: list[Commit] = field(default_factory=list)
    events: list[TimelineEvent] = field(default_factory=list)
    resolved: bool | None = None


def parse(data: bytes) -> list[Discussion]:
    fields = decode(data, Fields)
    if "pull" in fields:
        gathered = _from_backup(decode(data, Backup))
    elif "number" in fields or "title" in fields:
        gathered = _from_pull(decode(data, Pull))
    else:
        comment = decode(data, Comment)
        gathered = Gathered(said={kind_of(comment): [comment]})
    return [discussion(gathered)]


def kind_of(comment: Comment) -> MessageKind:
    if comment.path or comment.diff_hunk:
        return "inline"
    return "review" if comment.state else "comment"


def discussion(gathered: Gathered) -> Discussion:
    pull = gathered.pull
    where = pulls.address(_urls(gathered))
    if where is None:
        raise BadInput("no URL says which pull request this is")
    merged_at = pull.merged_at or (pull.pull_request.merged_at if pull.pull_request else None)
    state = pulls.state(pull.state, bool(merged_at or pull.merged))
    ending = _ending(gathered.events, "merged" if state == "merged" else "closed")
    ended = state in ("merged", "closed")
    return Discussion(
        kind="pull_request",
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
        # On an unmerged pull request this field names a trial merge.
        merge_commit=one_line(pull.merge_commit_sha or ending.commit_id) if state == "merged" else None,
        labels=pulls.names(each if isinstance(each, str) else each.name for each in present(pull.labels)),
        files=pulls.names(each.filename for each in present(pull.files)),
        commits=tuple(gathered.commits),
        messages=pulls.in_order(_messages(gathered, where)),
        complete=gathered.complete,
    )


def _from_backup(backup: Backup) -> Gathered:
    events = present(backup.events)
    gathered = Gathered(backup.pull, events=events)
    gathered.commits = [pulls.commit(each.sha, each.message) for each in events if each.event == "committed"]
    timeline_inline = [one for each in events if each.event == "line-commented" for one in present(each.comments)]
    gathered.said = {
        "comment": [each for each in events if each.event == "commented"],
        "review": [each for each in events if each.event == "reviewed"],
        "inline": timeline_inline + present(backup.comments),
    }
    if _is_whole(backup.events, len(gathered.said["comment"]), backup.pull.comments):
        gathered.complete += ("comment", "review")
    if _is_whole(backup.comments, len(backup.comments or ()), backup.pull.review_comments):
        gathered.complete += ("inline",)
    return gathered


def _from_pull(pull: Pull) -> Gathered:
    gathered = Gathered(pull)
    commits: Sequence[PullCommit | None] | None = pull.commits if isinstance(pull.commits, list) else None
    for each in present(pull.commit_data or commits):
        gathered.commits.append(pulls.commit(each.sha, each.commit.message if each.commit else None))
    backed_up: dict[MessageKind, tuple[list[Comment | None] | None, object]] = {
        "comment": (pull.comment_regular_data, pull.comments),
        "review": (pull.review_data, pull.reviews),
        "inline": (pull.comment_data, pull.review_comments),
    }
    for kind, (listed, count_or_list) in backed_up.items():
        # Nothing says that a script's list is more than its first page.
        gathered.said[kind] = present(count_or_list if isinstance(count_or_list, list) else listed)
        if _is_whole(listed, len(listed or ()), count_or_list):
            gathered.complete += (kind,)
    return gathered


def _is_whole(listed: Sequence[object] | None, found: int, count: object) -> bool:
    if listed is None or any(each is None for each in listed):
        return False
    return not isinstance(count, int) or found >= count


def _urls(gathered: Gathered) -> Iterator[str | None]:
    pull = gathered.pull
    yield from (pull.html_url, pull.pull_request.html_url if pull.pull_request else None, pull.url)
    for comments in gathered.said.values():
        for comment in comments:
            yield from (comment.html_url, comment.pull_request_url)


def _ending(events: list[TimelineEvent], name: str) -> TimelineEvent:
    return next((each for each in reversed(events) if each.event == name), TimelineEvent())


def _person(user: User | None) -> Person | None:
    return github_person(user.login, user.name, is_app=user.type == "Bot") if user else None


def _messages(gathered: Gathered, where: pulls.Address) -> Iterator[Message]:
    pull = gathered.pull
    if pull.title is not None or not isinstance(pull.body, bool):
        body = pull.body if isinstance(pull.body, str) else None
        author = _person(pull.user)
        yield pulls.message("description", url=where.url, author=author, body=body, created_at=pull.created_at)
    urls = {each.id: each.html_url for each in gathered.said.get("inline", ()) if each.id}
    for kind, comments in gathered.said.items():
        for each in comments:
            if pulls.is_pending(each.state):
                continue
            answered = each.in_reply_to_id
            yield pulls.message(
                kind,
                url=each.html_url or where.of_message(kind, each.id),
                author=_person(each.user or (each.actor if isinstance(each, TimelineEvent) else None)),
                body=each.body,
                created_at=each.submitted_at or each.created_at,
                updated_at=each.updated_at,
                parent=(urls.get(answered) or where.of_message("inline", answered)) if answered else None,
                # The hunk is as it was when the comment was written, and so is `original_line`.
                code=pulls.code(each.path, each.original_line or each.line, each.diff_hunk),
                resolved=gathered.resolved,
                verdict=each.state,
            )
