"""What a search gives back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Generic, Literal, TypeVar, overload

from kb.model import Quote

Mode = Literal["hybrid", "semantic", "keyword"]
Sort = Literal["relevance", "newest", "oldest"]

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Hit:
    """A message. The snippet, the quote and the code are those of its remark that fits the query best."""

    ref: str
    discussion: str
    title: str | None
    url: str | None
    project: str | None
    author: str | None
    role: str
    kind: str
    created_at: str | None
    snippet: str
    # Where the query's words are in the snippet, as (start, end).
    marks: tuple[tuple[int, int], ...]
    quote: str | None
    thread: str | None
    path: str | None
    line: int | None
    function: str | None
    hunk: str | None
    topics: tuple[str, ...]
    inferred_topics: tuple[str, ...]
    decision: str
    outcome: str | None
    # Comparable within one search only.
    score: float


@dataclass(frozen=True, kw_only=True)
class Similar:
    """A discussion that is like another."""

    discussion: str
    title: str | None
    url: str | None
    author: str | None
    created_at: str | None
    topics: tuple[str, ...]
    inferred_topics: tuple[str, ...]
    decision: str
    score: float


@dataclass(frozen=True, kw_only=True)
class DiscussionHit:
    """A proposal, described by the version that landed, else by the latest."""

    key: str
    # The keys of all its versions, oldest first. `key` is one of them.
    versions: tuple[str, ...]
    title: str | None
    url: str | None
    project: str | None
    kind: str
    author: str | None
    created_at: str | None
    topics: tuple[str, ...]
    inferred_topics: tuple[str, ...]
    state: str
    decision: str
    decided_by: str | None
    decided_at: str | None
    # The sentence that says why it was dropped or reverted.
    reason: Quote | None
    # The remarks that answer the query best, from any version.
    hits: tuple[Hit, ...]
    # Comparable within one search only.
    score: float


@dataclass(frozen=True, kw_only=True)
class ResultPage(Sequence[T], Generic[T]):
    """One page of the `total` matches. `mode` and `sort` are those used, which may not be those asked for."""

    by: ClassVar[str]

    hits: tuple[T, ...]
    total: int
    offset: int
    mode: Mode
    sort: Sort
    # The query without its filters, and all the filters, typed or given, with values spelled as facets spell them.
    query: str
    filters: dict[str, list[str]]
    # The words, phrases and filters that a minus sign left out.
    excluded: tuple[str, ...]
    # Each count is the `total` of the search with that value chosen: beside the others for a topic, else instead.
    facets: dict[str, dict[str, int]] = field(default_factory=dict)
    facets_left_out: dict[str, int] = field(default_factory=dict)
    # Where nothing matches under the filters: the closest that they allow, and how many match without them.
    near_misses: tuple[T, ...] = ()
    total_unfiltered: int | None = None
    # All that the user should be told, as sentences; and the queries that they may have meant.
    notices: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()

    @property
    def has_more(self) -> bool:
        return self.offset + len(self.hits) < self.total

    @property
    def counted(self) -> str:
        """What the facets' numbers are."""
        return f"Counts are of {self.by}s, among the {self.total:,} found."

    def as_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        fields = asdict(self)
        return {"by": self.by, **fields, "hits": list(fields["hits"]), "counted": self.counted}

    def __len__(self) -> int:
        return len(self.hits)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        return self.hits[index]


class Results(ResultPage[Hit]):
    """A page of messages."""

    by = "message"


class DiscussionResults(ResultPage[DiscussionHit]):
    """A page of proposals."""

    by = "discussion"
