"""The parts of GitLab's REST entities that we read."""

from ingest.forges.shapes import Shape


class User(Shape):
    username: str | None = None
    name: str | None = None
    web_url: str | None = None
    bot: bool | None = None


class Position(Shape):
    head_sha: str | None = None
    old_path: str | None = None
    new_path: str | None = None
    old_line: int | None = None
    new_line: int | None = None


class Note(Shape):
    id: int | None = None
    body: str | None = None
    author: User | None = None
    created_at: str | None = None
    updated_at: str | None = None
    system: bool | None = None
    internal: bool | None = None
    # What `internal` was called before 15.3.
    confidential: bool | None = None
    noteable_id: int | None = None
    noteable_iid: int | None = None
    noteable_type: str | None = None
    position: Position | None = None
    resolvable: bool | None = None
    resolved: bool | None = None


class NoteThread(Shape):
    """What GitLab calls a discussion: a note and its replies."""

    notes: list[Note]


class CommitInfo(Shape):
    id: str | None = None
    message: str | None = None


class FileDiff(Shape):
    old_path: str | None = None
    new_path: str | None = None
    diff: str | None = None


class Version(Shape):
    id: int
    head_commit_sha: str | None = None
    created_at: str | None = None
    commits: list[CommitInfo] | None = None
    diffs: list[FileDiff] | None = None


class Approver(Shape):
    user: User | None = None
    approved_at: str | None = None


class Approvals(Shape):
    approved_by: list[Approver] | None = None


class Label(Shape):
    name: str | None = None


class Related(Shape):
    """An issue that a merge request closes, or the reverse."""

    web_url: str | None = None
    state: str | None = None
    confidential: bool | None = None


class References(Shape):
    full: str | None = None


class Issuable(Shape):
    """A merge request or an issue."""

    id: int | None = None
    iid: int | None = None
    project_id: int | None = None
    web_url: str | None = None
    references: References | None = None
    title: str | None = None
    description: str | None = None
    state: str | None = None
    author: User | None = None
    labels: list[str | Label] | None = None
    confidential: bool | None = None
    created_at: str | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    closed_by: User | None = None
    merged_at: str | None = None
    merge_user: User | None = None
    merged_by: User | None = None
    draft: bool | None = None
    work_in_progress: bool | None = None
    target_branch: str | None = None
    sha: str | None = None
    merge_commit_sha: str | None = None
    squash_commit_sha: str | None = None
    # These are ours: the answers of the endpoints of these names, and whether `discussions` has every page.
    discussions: list[NoteThread] | None = None
    versions: list[Version] | None = None
    approvals: Approvals | None = None
    closes_issues: list[Related] | None = None
    closing_merge_requests: list[Related] | None = None
    is_complete: bool = False

    @property
    def notes(self) -> list[Note]:
        return [note for thread in self.discussions or () for note in thread.notes]

    @property
    def label_names(self) -> list[str]:
        return [name for each in self.labels or () if (name := each if isinstance(each, str) else each.name)]
