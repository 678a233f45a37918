"""The parts of GitHub's REST objects that we read."""

from msgspec import UNSET, UnsetType

from ingest.forges.shapes import Shape


class User(Shape):
    login: str | None = None
    name: str | None = None
    type: str | None = None


class Label(Shape):
    name: str | None = None


class Repository(Shape):
    id: int | None = None


class Branch(Shape):
    ref: str | None = None
    sha: str | None = None
    repo: Repository | None = None


class File(Shape):
    filename: str | None = None


class Signature(Shape):
    date: str | None = None


class Minimized(Shape):
    reason: str | None = None


class GitCommit(Shape):
    committer: Signature | None = None
    message: str | None = None


class PullCommit(Shape):
    sha: str | None = None
    commit: GitCommit | None = None


class Comment(Shape):
    """A comment, an inline comment or a review."""

    id: int | None = None
    html_url: str | None = None
    pull_request_url: str | None = None
    issue_url: str | None = None
    user: User | None = None
    body: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    submitted_at: str | None = None
    state: str | None = None
    path: str | None = None
    diff_hunk: str | None = None
    line: int | UnsetType | None = UNSET
    original_line: int | None = None
    position: int | None = None
    original_position: int | None = None
    side: str | None = None
    subject_type: str | None = None
    commit_id: str | None = None
    original_commit_id: str | None = None
    author_association: str | None = None
    minimized: Minimized | None = None
    in_reply_to_id: int | None = None


class TimelineEvent(Comment):
    event: str | None = None
    actor: User | None = None
    sha: str | None = None
    message: str | None = None
    committer: Signature | None = None
    comments: list[Comment | None] | None = None


class PullLink(Shape):
    html_url: str | None = None
    merged_at: str | None = None


class Pull(Shape):
    """A pull request, an issue, or the issue that stands for a pull request."""

    id: int | None = None
    node_id: str | None = None
    author_association: str | None = None
    html_url: str | None = None
    url: str | None = None
    title: str | None = None
    # False where the key is absent, to tell "not given" from GitHub's null for "left blank".
    body: str | bool | None = False
    user: User | None = None
    state: str | None = None
    state_reason: str | None = None
    draft: bool | None = None
    created_at: str | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    closed_by: User | None = None
    merged: bool | None = None
    merged_at: str | None = None
    merged_by: User | None = None
    merge_commit_sha: str | None = None
    base: Branch | None = None
    head: Branch | None = None
    labels: list[Label | str | None] | None = None
    pull_request: PullLink | None = None
    # GitHub gives counts; scripts that gather a pull request put the lists in their place.
    comments: int | list[Comment | None] | None = None
    review_comments: int | list[Comment | None] | None = None
    commits: int | list[PullCommit | None] | None = None
    reviews: list[Comment | None] | None = None
    files: list[File | None] | None = None
    # As python-github-backup names them.
    comment_data: list[Comment | None] | None = None
    comment_regular_data: list[Comment | None] | None = None
    review_data: list[Comment | None] | None = None
    event_data: list[TimelineEvent | None] | None = None
    commit_data: list[PullCommit | None] | None = None


class Backup(Shape):
    """A file of github-metadata-backup."""

    pull: Pull | None = None
    issue: Pull | None = None
    events: list[TimelineEvent | None] | None = None
    comments: list[Comment | None] | None = None
