"""Pull requests in the shapes of GitHub's REST API: whole backups, or one comment or review."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec import UNSET

from ingest.forges import building
from ingest.forges.accounts import github_person
from ingest.forges.github import node_ids, pulls, pushes
from ingest.forges.github.rest_shapes import (
    Backup,
    Comment,
    GitCommit,
    Pull,
    PullCommit,
    Signature,
    TimelineEvent,
    User,
)
from ingest.forges.shapes import Fields, decode, one_line, present
from ingest.items import BadInput
from ingest.records import Commit, Discussion, Message, MessageKind, Person, Revision

# Before then `merge_commit_sha` went on naming a trial merge, as it does on any unmerged pull request.
_TRIAL_MERGES_UNTIL = "2016-05"


@dataclass
class Gathered:
    """What an input holds of one pull request. A kind that it does not list is absent from `said`."""

    pull: Pull = field(default_factory=Pull)
    said: dict[MessageKind, list[Comment]] = field(default_factory=dict)
    complete: tuple[MessageKind, ...] = ()
    commits: list[Commit] = field(default_factory=list)
    commit_dates: list[Revision] = field(default_factory=list)
    events: list[TimelineEvent] = field(default_factory=list)
    resolved: bool | None = None

    def add_commit(self, sha: str | None, message: str | None, committer: Signature | None) -> None:
        self.commits.append(building.commit(sha, message))
        self.commit_dates.append(
            Revision(sha=one_line(sha), created_at=pulls.time(committer.date if committer else None))
        )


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
    revisions = _revisions(gathered, merged_at)
    messages = (pushes.checked(each, revisions, gathered.commit_dates) for each in _messages(gathered, where))
    repository = pull.base.repo.id if pull.base and pull.base.repo else node_ids.repository(pull.node_id)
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
        merge_commit=_landed_commit(pull, ending) if state == "merged" else None,
        labels=building.names(each if isinstance(each, str) else each.name for each in present(pull.labels)),
        files=building.names(each.filename for each in present(pull.files)),
        commits=tuple(gathered.commits),
        messages=building.in_order(messages),
        complete=gathered.complete,
        # The issue that stands for a pull request has an `id` of its own.
        platform_id=pulls.platform_id("pull_request", pull.id if pull.base else node_ids.number(pull.node_id)),
        repository_id=str(repository) if repository else None,
        revisions=revisions,
    )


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


def _from_backup(backup: Backup) -> Gathered:
    events = present(backup.events)
    gathered = Gathered(backup.pull, events=events)
    for event in events:
        if event.event == "committed":
            gathered.add_commit(event.sha, event.message, event.committer)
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
        commit = each.commit or GitCommit()
        gathered.add_commit(each.sha, commit.message, commit.committer)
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
        yield pulls.message(
            "description",
            url=where.url,
            author=_person(pull.user),
            body=body,
            created_at=pull.created_at,
            association=pull.author_association,
        )
    urls = {each.id: each.html_url for each in gathered.said.get("inline", ()) if each.id}
    for kind, comments in gathered.said.items():
        for each in comments:
            if pulls.is_pending(each.state):
                continue
            answered = each.in_reply_to_id
            # The hunk is as it was when the comment was written, and so is `original_line`.
            line = None if pulls.is_about_file(each.subject_type) else each.original_line or each.line or None
            yield pulls.message(
                kind,
                url=each.html_url or where.of_message(kind, each.id),
                author=_person(each.user or (each.actor if isinstance(each, TimelineEvent) else None)),
                body=each.body,
                created_at=each.submitted_at or each.created_at,
                updated_at=each.updated_at,
                parent=(urls.get(answered) or where.of_message("inline", answered)) if answered else None,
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
