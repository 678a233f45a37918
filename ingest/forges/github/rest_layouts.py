"""The ways in which backups and scripts lay out REST's objects, each brought to one form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ingest.forges import building
from ingest.forges.github import pulls
from ingest.forges.github.rest_shapes import Backup, Comment, GitCommit, Pull, Signature, TimelineEvent
from ingest.forges.shapes import Fields, decode, is_object, one_line, present
from ingest.records import Commit, MessageKind, Revision

# How github-metadata-backup starts a file, which is thus spared a pass to find its keys.
_BACKUP_START = re.compile(rb'\{\s*+"type":\s*+"\w++",\s*+"(?:pull|issue)":\s*+\{')


@dataclass
class Gathered:
    """What an input holds of one pull request or issue."""

    pull: Pull = field(default_factory=Pull)
    comments: dict[MessageKind, list[Comment]] = field(default_factory=dict)
    complete: tuple[MessageKind, ...] = ()
    commits: list[Commit] = field(default_factory=list)
    commit_dates: list[Revision] = field(default_factory=list)
    events: list[TimelineEvent] = field(default_factory=list)
    resolved: bool | None = None

    def add_commit(self, sha: str | None, message: str | None, committer: Signature | None) -> None:
        self.commits.append(building.commit(sha, message))
        date = pulls.time(committer.date) if committer else None
        self.commit_dates.append(Revision(sha=one_line(sha), created_at=date))


def gather(data: bytes) -> Gathered:
    """The parts of a whole backup, of a bare pull request or issue, or of one comment or review."""
    if _BACKUP_START.match(data):
        return _from_backup(decode(data, Backup))
    fields = decode(data, Fields)
    if is_object(fields.get("pull")) or is_object(fields.get("issue")):
        return _from_backup(decode(data, Backup))
    if "number" in fields or "title" in fields:
        return _from_pull(decode(data, Pull))
    comment = decode(data, Comment)
    return Gathered(comments={kind_of(comment): [comment]})


def kind_of(comment: Comment) -> MessageKind:
    if comment.path or comment.diff_hunk:
        return "inline"
    return "review" if comment.state else "comment"


def _from_backup(backup: Backup) -> Gathered:
    pull, events = backup.pull or backup.issue or Pull(), present(backup.events)
    gathered = Gathered(pull, events=events)
    for event in events:
        if event.event == "committed":
            gathered.add_commit(event.sha, event.message, event.committer)
    timeline_inline = [one for each in events if each.event == "line-commented" for one in present(each.comments)]
    gathered.comments = {
        "comment": [each for each in events if each.event == "commented"],
        "review": [each for each in events if each.event == "reviewed"],
        "inline": timeline_inline,
    }
    if not backup.pull:
        gathered.comments["comment"] += present(backup.comments)
    else:
        gathered.comments["inline"] += present(backup.comments)
    if _is_whole(backup.events, gathered.comments["comment"], pull.comments):
        gathered.complete += ("comment",)
        # Nothing counts reviews, so the timeline must have all of everything that is counted.
        if gathered.commits and len(gathered.commits) == pull.commits:
            gathered.complete += ("review",)
    if _is_whole(backup.comments, present(backup.comments), pull.review_comments):
        gathered.complete += ("inline",)
    return gathered


def _from_pull(pull: Pull) -> Gathered:
    gathered = Gathered(pull, events=present(pull.event_data))
    for each in present(pull.commit_data or (pull.commits if isinstance(pull.commits, list) else None)):
        commit = each.commit or GitCommit()
        gathered.add_commit(each.sha, commit.message, commit.committer)
    # python-github-backup's `comment_data` is a pull request's inline comments, and an issue's conversation.
    is_issue = pull.pull_request is not None or "/issues/" in (pull.html_url or pull.url or "")
    backed_up: dict[MessageKind, tuple[list[Comment | None] | None, object]] = {
        "comment": (pull.comment_data if is_issue else pull.comment_regular_data, pull.comments),
        "review": (pull.review_data, pull.reviews),
        "inline": (None if is_issue else pull.comment_data, pull.review_comments),
    }
    for kind, (listed, count_or_list) in backed_up.items():
        gathered.comments[kind] = present(count_or_list if isinstance(count_or_list, list) else listed)
        if _is_whole(listed, gathered.comments[kind], count_or_list):
            gathered.complete += (kind,)
    return gathered


def _is_whole(listed: Sequence[object] | None, found: list[Comment], count: object) -> bool:
    """Whether GitHub's own count shows that none is missing. Without one, a list may be a first page."""
    if listed is None or any(each is None for each in listed) or not isinstance(count, int):
        return False
    return len({each.id or each.html_url for each in found}) >= count
