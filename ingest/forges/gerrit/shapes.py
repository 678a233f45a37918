"""The parts of Gerrit's REST entities that we read."""

from msgspec import field

from ingest.forges.shapes import Shape


class Account(Shape):
    id: int | None = field(default=None, name="_account_id")
    name: str | None = None
    email: str | None = None
    username: str | None = None
    tags: list[str] | None = None


class Approval(Account):
    value: int | None = None
    date: str | None = None


class Label(Shape):
    all: list[Approval] | None = None


class ChangeMessage(Shape):
    id: str | None = None
    author: Account | None = None
    real_author: Account | None = None
    accounts_in_message: list[Account] | None = None
    date: str | None = None
    message: str | None = None
    tag: str | None = None
    patch_set: int | None = field(default=None, name="_revision_number")


class ContextLine(Shape):
    line_number: int
    context_line: str = ""


class Comment(Shape):
    id: str | None = None
    patch_set: int | None = None
    commit_id: str | None = None
    side: str | None = None
    line: int | None = None
    in_reply_to: str | None = None
    message: str | None = None
    updated: str | None = None
    author: Account | None = None
    tag: str | None = None
    robot_id: str | None = None
    unresolved: bool | None = None
    context_lines: list[ContextLine] | None = None


class CommitInfo(Shape):
    message: str | None = None


class PatchSet(Shape):
    number: int | None = field(default=None, name="_number")
    created: str | None = None
    commit: CommitInfo | None = None
    files: dict[str, Shape] | None = None


class Change(Shape):
    number: int | None = field(default=None, name="_number")
    project: str | None = None
    branch: str | None = None
    change_id: str | None = None
    subject: str | None = None
    status: str | None = None
    topic: str | None = None
    hashtags: list[str] | None = None
    created: str | None = None
    updated: str | None = None
    submitted: str | None = None
    submitter: Account | None = None
    owner: Account | None = None
    is_private: bool | None = None
    work_in_progress: bool | None = None
    revert_of: int | None = None
    cherry_pick_of_change: int | None = None
    labels: dict[str, Label] | None = None
    messages: list[ChangeMessage] | None = None
    current_revision: str | None = None
    revisions: dict[str, PatchSet] | None = None
    total_comment_count: int | None = None
    more_changes: bool | None = field(default=None, name="_more_changes")
    # These two are ours: the server's URL, and its answer to `/comments`.
    site: str | None = None
    comments: dict[str, list[Comment]] | None = None

    @property
    def current(self) -> PatchSet:
        return (self.revisions or {}).get(self.current_revision or "", PatchSet())
