"""The parts of GitHub's GraphQL objects that we read. `gh --json` has the same, with bare lists."""

from typing import Generic, TypeVar

from msgspec import field

from ingest.forges.shapes import Shape

T = TypeVar("T")


class Node(Shape, rename="camel"):
    pass


class PageInfo(Node):
    has_next_page: bool | None = None
    has_previous_page: bool | None = None


class Edge(Node, Generic[T]):
    node: T | None = None


class Connection(Node, Generic[T]):
    nodes: list[T | None] | None = None
    edges: list[Edge[T] | None] | None = None
    total_count: int | None = None
    page_info: PageInfo | None = None
    # Set by our client. In another's answer, `totalCount` and `pageInfo` may be those of a filtered list.
    unfiltered: bool = False


class Actor(Node):
    login: str | None = None
    name: str | None = None
    typename: str | None = field(default=None, name="__typename")
    is_bot: bool | None = field(default=None, name="is_bot")


class Label(Node):
    name: str | None = None


class File(Node):
    path: str | None = None


class Commit(Node):
    oid: str | None = None
    message: str | None = None
    message_headline: str | None = None
    message_body: str | None = None
    committed_date: str | None = None


class PullCommit(Commit):
    commit: Commit | None = None


class Reference(Node):
    id: str | None = None
    url: str | None = None
    database_id: int | None = None
    full_database_id: int | None = None


class Comment(Reference):
    author: Actor | None = None
    body: str | None = None
    body_text: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    path: str | None = None
    diff_hunk: str | None = None
    line: int | None = None
    original_line: int | None = None
    reply_to: Reference | None = None
    state: str | None = None
    subject_type: str | None = None
    outdated: bool | None = None
    commit: Commit | None = None
    original_commit: Commit | None = None
    author_association: str | None = None
    is_minimized: bool | None = None
    minimized_reason: str | None = None


class Review(Comment):
    submitted_at: str | None = None
    comments: Connection[Comment] | list[Comment | None] | None = None


class Thread(Node):
    is_resolved: bool | None = None
    is_outdated: bool | None = None
    diff_side: str | None = None
    subject_type: str | None = None
    path: str | None = None
    line: int | None = None
    original_line: int | None = None
    comments: Connection[Comment] | list[Comment | None] | None = None


class Closer(Node):
    """The pull request or the commit that closed an issue."""

    url: str | None = None
    associated_pull_requests: Connection[Reference] | None = None


class TimelineItem(Review):
    closer: Closer | None = None
    typename: str | None = field(default=None, name="__typename")
    actor: Actor | None = None
    after_commit: Commit | None = None


class Repository(Node):
    database_id: int | None = None
    url: str | None = None
    name_with_owner: str | None = None


class Pull(Reference):
    """A pull request or an issue."""

    state_reason: str | None = None
    duplicate_of: Reference | None = None
    closing_issues_references: Connection[Reference] | list[Reference | None] | None = None
    author_association: str | None = None
    head_ref_oid: str | None = None
    permalink: str | None = None
    number: int | None = None
    repository: Repository | None = None
    title: str | None = None
    body: str | None = None
    body_text: str | None = None
    author: Actor | None = None
    state: str | None = None
    is_draft: bool | None = None
    created_at: str | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    merged: bool | None = None
    merged_at: str | None = None
    merged_by: Actor | None = None
    merge_commit: Commit | None = None
    base_ref_name: str | None = None
    labels: Connection[Label] | list[Label | None] | None = None
    files: Connection[File] | list[File | None] | None = None
    commits: Connection[PullCommit] | list[PullCommit | None] | None = None
    comments: Connection[Comment] | list[Comment | None] | None = None
    reviews: Connection[Review] | list[Review | None] | None = None
    latest_reviews: Connection[Review] | list[Review | None] | None = None
    review_threads: Connection[Thread] | list[Thread | None] | None = None
    timeline_items: Connection[TimelineItem] | None = None
