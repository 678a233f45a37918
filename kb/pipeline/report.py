"""What a run did."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ingest.items import Failure


@dataclass
class Report:
    """`added`, `updated`, `removed` and `already_there` count messages.

    `ignored` counts inputs that hold no review, and messages that are out of scope or forgotten.
    `embedded` counts the texts that were embedded, and `commits` those newly read from git.
    `notices` are things that are left to do.
    """

    added: int = 0
    updated: int = 0
    already_there: int = 0
    ignored: int = 0
    embedded: int = 0
    commits: int = 0
    failures: list[Failure] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    removed: int = 0

    @property
    def failed(self) -> int:
        return len(self.failures)

    def as_dict(self) -> dict[str, Any]:
        return {**asdict(self), "failed": self.failed}
