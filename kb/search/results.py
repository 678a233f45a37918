"""What a search gives back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, overload

Mode = Literal["hybrid", "semantic", "keyword"]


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
    decision: str
    score: float


@dataclass(frozen=True, kw_only=True)
class Results(Sequence[Hit]):
    """One page of the `total` matches. `mode` is the one used, which may not be the one asked for."""

    hits: tuple[Hit, ...]
    total: int
    offset: int
    mode: Mode
    facets: dict[str, dict[str, int]] = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    @property
    def has_more(self) -> bool:
        return self.offset + len(self.hits) < self.total

    @property
    def counted(self) -> str:
        """What the facets' numbers are."""
        return f"Counts are of messages, among the {self.total:,} found."

    def as_dict(self) -> dict[str, Any]:
        """Ready for `json.dumps`."""
        return {**asdict(self), "hits": [asdict(hit) for hit in self.hits], "counted": self.counted}

    def __len__(self) -> int:
        return len(self.hits)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | Sequence[Hit]:
        return self.hits[index]
