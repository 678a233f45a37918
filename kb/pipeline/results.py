"""What the methods that write return."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ingest.items import Failure, Ignored
from kb.store.names import storable


@dataclass
class NotUnderstood:
    """Inputs of one form that cannot be read. `cause` says what they look like and what to give instead."""

    cause: str
    count: int
    example: str


@dataclass
class Report:
    """What an ingest, a sync or a rebuild did.

    `added`, `updated`, `removed` and `already_there` count messages. `ignored` counts inputs that hold no review, and
    messages that are out of scope or forgotten; `not_understood` tells of those inputs among them that are in no form
    that is read. `embedded` counts the texts that were embedded, and `commits` those newly read from git. `notices` are
    things that are left to do.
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
    not_understood: list[NotUnderstood] = field(default_factory=list)

    @property
    def failed(self) -> int:
        return len(self.failures)

    def ignore(self, ignored: Ignored) -> None:
        """Count an input that was passed over."""
        self.ignored += 1
        if not ignored.understood:
            group = next((each for each in self.not_understood if each.cause == ignored.cause), None)
            if group:
                group.count += 1
            else:
                self.not_understood.append(NotUnderstood(ignored.cause, 1, storable(ignored.location)))

    def as_dict(self) -> dict[str, Any]:
        return {**asdict(self), "failed": self.failed}


@dataclass(frozen=True)
class Forgotten:
    """How many fewer the file holds, or after a dry run would hold.

    `names` are what the given name was taken to mean: a source, a key, or a person with their logins and addresses.
    `affected` are the keys of the discussions that go or change.
    """

    discussions: int = 0
    messages: int = 0
    commits: int = 0
    names: list[str] = field(default_factory=list)
    affected: list[str] = field(default_factory=list)
