"""Which part of a source the user wants."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ingest.records import Discussion
from kb.derive import topics


@dataclass(frozen=True)
class Scope:
    """A date, topics and paths that narrow a source.

    A record is within it if it meets each of the three that is given; any one topic or path will do.
    """

    since: str | None = None
    topics: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()

    def is_recent(self, record: Discussion) -> bool:
        """Whether anything happened in it since the date. What has no date is given the benefit."""
        if not self.since:
            return True
        times = [record.updated_at, record.created_at, *(message.created_at for message in record.messages)]
        latest = max(filter(None, times), default=self.since)
        return latest >= self.since[: len(latest)]

    def covers(self, record: Discussion) -> bool:
        if self.is_selective and not self.wants(record.title, record.labels, _files(record)):
            return False
        return self.is_recent(record)

    @property
    def is_selective(self) -> bool:
        return bool(self.topics or self.paths)

    def wants(self, title: str | None, labels: Sequence[str], files: Sequence[str]) -> bool:
        on_topic = not self.topics or topics.matches(title, labels, files, self.topics)
        return on_topic and (not self.paths or any(_matches(file, glob) for file in files for glob in self.paths))


def without_redundant(scopes: Iterable[Scope]) -> tuple[Scope, ...]:
    """These scopes, less each that another contains, so that a daily `--since 7d` adds none."""
    distinct = list(dict.fromkeys(scopes))
    return tuple(one for one in distinct if not any(other != one and _contains(other, one) for other in distinct))


def _contains(outer: Scope, inner: Scope) -> bool:
    same_part = not outer.is_selective or (outer.topics, outer.paths) == (inner.topics, inner.paths)
    return same_part and (outer.since or "") <= (inner.since or "")


def widest(scopes: list[Scope]) -> Scope:
    """One scope that holds all of these, to hand to a service that can filter."""
    return Scope(
        since=min(scope.since or "" for scope in scopes) or None,
        topics=_all_or_none([scope.topics for scope in scopes]),
        paths=_all_or_none([scope.paths for scope in scopes]),
    )


def _all_or_none(groups: list[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for group in groups for item in group)) if all(groups) else ()


def _files(record: Discussion) -> list[str]:
    codes = [code for m in record.messages for code in (m.code, *(remark.code for remark in m.remarks))]
    return [*record.files, *(code.path for code in codes if code and code.path)]


def _matches(file: str, glob: str) -> bool:
    """A glob, a folder or a file's name, at any depth."""
    glob = glob.removeprefix("./").strip("/")
    return any(fnmatchcase(f"/{file}/", f"*/{pattern}/*") for pattern in (glob, glob.replace("**/", "")))
